import { parseUnits } from 'viem'
import { formatAmount } from '../../core/card/values.ts'

// The arithmetic and the wording of dollar values. It does no I/O, so pages import it.

/** Dollars are counted in units of 10^-18, so that the price of a very cheap token keeps its digits. */
export const dollarDecimals = 18
export const oneDollar = 10n ** BigInt(dollarDecimals)

export type Price = {
  /** What one whole token is worth, in the units above. It is in decimal digits, because it travels as JSON. */
  usd: string
  /** Such as "Chainlink ETH / USD". */
  feed: string
  /** When the feed last changed, in Unix seconds. */
  updatedAt: number
}

/**
 * The value of an exact amount as the wallet writes it, such as "1,000.25". There is none without a price, or for
 * anything but a plain number, such as "Unlimited".
 */
export function dollarValue(number: string, price: Price | undefined): bigint | undefined {
  if (!price || !/^\d+(,\d{3})*(\.\d+)?$/.test(number)) return undefined
  const decimals = number.split('.')[1]?.length ?? 0
  return (parseUnits(number.replaceAll(',', ''), decimals) * BigInt(price.usd)) / 10n ** BigInt(decimals)
}

export const sumOf = (values: (bigint | undefined)[]) => values.reduce<bigint>((sum, value) => sum + (value ?? 0n), 0n)

const cent = oneDollar / 100n
const trillion = 10n ** 12n * oneDollar

function withCents(value: bigint): string {
  const cents = (value + cent / 2n) / cent
  return `$${formatAmount(cents / 100n)}.${String(cents % 100n).padStart(2, '0')}`
}

/** To the nearest cent, but never rounded to zero, and never longer than 21 characters. */
export function formatDollars(value: bigint): string {
  if (value < 0n) return `-${formatDollars(-value)}`
  if (value > 0n && value < cent) return '<$0.01'
  if (value >= 1000n * trillion) return '>$999 trillion'
  return value >= trillion ? `${withCents(value / 10n ** 12n)} trillion` : withCents(value)
}

const compact = new Intl.NumberFormat('en', {
  style: 'currency',
  currency: 'USD',
  notation: 'compact',
  maximumSignificantDigits: 3,
})

/** Such as "$12.3K", where there is little room. */
export const formatRoughly = (value: bigint) =>
  value < 100n * oneDollar || value >= 1000n * trillion ? formatDollars(value) : compact.format(value / oneDollar)

/** A price of under a dollar keeps four significant digits. */
export function formatPrice({ usd }: Price): string {
  const value = BigInt(usd)
  if (value >= oneDollar) return formatDollars(value)
  const kept = usd.slice(0, 4).padEnd(usd.length, '0')
  return `$${formatAmount(BigInt(kept), dollarDecimals).padEnd(4, '0')}`
}

/** A feed may trail the market by up to 2% before it updates, and a swap has two, so a smaller loss proves nothing. */
export const swapLossBps = 500
/** From here on, no ordinary fee or price impact explains the loss. */
export const severeSwapLossBps = 2000

/** `paid`, `received` and `lost` are dollar values, and `bps` is the share of `paid` that is lost. */
export type SwapLoss = { paid: bigint; received: bigint; lost: bigint; bps: number; isSevere: boolean }

/**
 * The loss of a swap, if it is at least 5% and a dollar. It takes the `dollarValue` of each amount that leaves and
 * arrives. An arrival with no price could be worth anything, so nothing is then said. A payment with none can only
 * add to the loss.
 */
export function swapLoss(leaves: (bigint | undefined)[], arrives: (bigint | undefined)[]): SwapLoss | undefined {
  if (arrives.length === 0 || arrives.includes(undefined)) return undefined
  const [paid, received] = [sumOf(leaves), sumOf(arrives)]
  const lost = paid - received
  if (lost < oneDollar) return undefined
  const bps = Number((lost * 10_000n) / paid)
  return bps < swapLossBps ? undefined : { paid, received, lost, bps, isSevere: bps >= severeSwapLossBps }
}
