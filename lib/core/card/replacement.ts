import type { Hex } from 'viem'
import type { Card, Row } from './model.ts'
import { type Currency, formatAmount } from './values.ts'

// What a card adds when its transaction takes a pending one's nonce, and does not simply repeat or cancel it.

const withCaution = (card: Card, text: string): Card => ({
  ...card,
  warnings: [...card.warnings, { text, tone: 'caution' }],
})

/** `title` is absent for another wallet's transaction. */
export function withDisplaced(
  card: Card,
  { title, hash, discards }: { title?: string; hash?: Hex; discards?: number },
) {
  const remarks = [{ text: title ?? 'sent from another wallet', tone: 'plain' as const }]
  const rows: Row[] = hash ? [{ label: 'Replaces', role: 'replaces', value: { type: 'hex', hex: hash }, remarks }] : []
  const which =
    title === undefined ? 'a pending transaction that was sent from another wallet' : 'a pending transaction'
  const rest = discards ? ' The rest of its batch is discarded either way.' : ''
  const text = `This replaces ${which}. Only one of the two can be mined, and it may be either.${rest}`
  return withCaution({ ...card, rows: [...card.rows, ...rows] }, text)
}

/** An account's foreign delegation cannot be restated, so its cancellation is an empty call, which uses one nonce. */
export const withOpenAuthorization = (card: Card) =>
  withCaution(
    card,
    'Its authorisation is public. Anyone can still apply it, until the transaction after this one is mined.',
  )

export function withLoweredAmount(card: Card, lowersBy: bigint, { symbol, decimals }: Currency): Card {
  const text = `This sends ${formatAmount(lowersBy, decimals)} ${symbol} less than the pending one, to leave room for the higher fee.`
  return withCaution(card, text)
}
