import type { Address } from 'viem'
import { type Asset, isFungible } from '../action/asset.ts'
import { amountLine, partyLines, shownAs } from './lines.ts'
import type { Line, Remark, Row } from './model.ts'
import { type CardContext, subjectOf } from './parties.ts'

// The lines that say whom a request pays, and whether anything comes back for it.

type Sends = { asset: Asset }[]
type Receipts = { asset: Asset; recipient: Address }[]

const isTrade = (sends: Sends, receipts: Receipts) =>
  sends.length > 0 && receipts.some(({ asset }) => sends.every((send) => send.asset !== asset))

/** One pays if something else is got for it, and otherwise sends. */
export function sendLabel(context: CardContext, sends: Sends, receipts: Receipts): string {
  const verb = sends.every(({ asset }) => isFungible(asset)) ? 'pay' : 'give'
  return `${subjectOf(context)} ${isTrade(sends, receipts) ? verb : 'send'}`
}

/** A trade whose proceeds all go to others would otherwise look much like an honest one. `rows` are its payments. */
export function withEmptyHands(context: CardContext, payer: Address, sends: Sends, receipts: Receipts, rows: Row[]) {
  const isOwn = (address: Address) => address === payer || context.directory.get(address)?.source === 'account'
  const getsSomething =
    receipts.some(({ recipient }) => isOwn(recipient)) || rows.some(({ lines }) => lines?.some(isGain))
  if (!isTrade(sends, receipts) || getsSomething) return rows
  const nothing = { amount: { type: 'amount', number: 'nothing', unit: '' }, rounding: 'down' } as const
  return withLines(rows, [amountLine(`${subjectOf(context)} get`, nothing, { flow: 'in' })])
}

const isGain = (line: Line) => line.kind === 'amount' && line.flow === 'in'

/** Adds lines to the last block of these rows. */
export function withLines(rows: Row[], more: Line[]): Row[] {
  const last = rows.findLast(({ lines }) => lines?.length)
  return rows.map((row) => (row === last ? { ...row, lines: [...(row.lines ?? []), ...more] } : row))
}

/** `isPaid` is false if nothing is seen to reach the payee now, as with an order's proceeds or a deposit in its name. */
type Payee = { isPaid: boolean; isOwn?: boolean; isOneOfMany?: boolean; remarks?: Remark[] }

/** A payee stands with what it gains, so that no amount can seem to be another's. */
export function payeeLines(party: Row, gains: Line[], { isPaid, isOwn, isOneOfMany, remarks = [] }: Payee): Line[] {
  const [to] = partyLines(party.role ? (isPaid ? 'To' : 'For') : party.label, party)
  if (!to) return gains
  if (isOwn) return [...gains, to]
  const [only] = gains.length === 1 ? gains : []
  const said = [...(to.remarks ?? []), ...remarks]
  const doubts = only?.remarks?.filter(({ tone }) => tone !== 'good') ?? []
  // A bound that nobody holds is not worth a second line in a list of payees.
  if (!isOneOfMany || only?.kind !== 'amount' || (only.bound && doubts.length === 0))
    return [{ ...to, remarks: said }, ...gains]
  const share = only.figure.qualifier ? only.figure : { ...only.figure, rounding: 'up' as const }
  return [{ ...to, share, remarks: [...said, ...doubts] }]
}

export function payeeRows(party: Row, gains: Row[], payee: Payee): Row[] {
  const lines = payeeLines(
    party,
    gains.flatMap((row) => row.lines ?? []),
    payee,
  )
  return shownAs(lines, ...(party.role ? [...gains, party] : [party, ...gains]))
}
