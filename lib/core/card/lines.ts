import { type Asset, tokenOf } from '../action/asset.ts'
import type { AmountLine, Figure, Line, PartyLine, Row } from './model.ts'
import { amountValue, ceilingValue, type DisplayContext } from './values.ts'

// A card's rows are exact and complete. Its lines say the main ones again, as the owner reads them at a glance.

/** Moves rows from the first view to “Details”. */
export const inDetails = (...rows: Row[]): Row[] => rows.map((row) => ({ ...row, lines: [] }))

/** Moves rows to “Details”, and shows these lines in their place, as one block. */
export const shownAs = (lines: Line[], ...rows: Row[]): Row[] =>
  rows.map((row, index) => ({ ...row, lines: index === 0 ? lines : [] }))

const figure =
  (rounding: Figure['rounding'], value: typeof amountValue) =>
  (display: DisplayContext, asset: Asset, amount: bigint, qualifier?: string): Figure => ({
    amount: value(display, asset, amount),
    // A service's own units stand for no asset of this chain.
    asset: display.units?.[asset] ? undefined : tokenOf(asset),
    qualifier,
    rounding,
  })

export const costOf = figure('up', amountValue)
export const ceilingOf = figure('up', ceilingValue)
export const gainOf = figure('down', amountValue)

type AmountExtras = Pick<AmountLine, 'flow' | 'bound' | 'remarks' | 'time'>

export function amountLine(label: string, figure: Figure, extras: AmountExtras = {}): AmountLine {
  return { kind: 'amount', label, figure, ...extras }
}

/** `row` is one that holds an address. */
export function partyLines(label: string, { value, remarks }: Row): PartyLine[] {
  return value.type === 'address' ? [{ kind: 'party', label, party: value, remarks }] : []
}
