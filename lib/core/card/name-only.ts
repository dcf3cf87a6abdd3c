import type { Evidence } from '../decode/limits.ts'
import { flatten, type Reading, type Voucher } from '../decode/reading.ts'
import type { Remark, Row } from './model.ts'
import { textRow } from './values.ts'

// What the card adds for a call of which only the function's name and types are known.

const nobody = 'Nobody: the name is a guess'

/** The weakest comes first. */
const vouchers: [Voucher, string][] = [
  ['selectorLookUp', nobody],
  ['dictionary', nobody],
  ['selector', nobody],
  ['verifiedAbi', 'Its verified source, for names only'],
  ['owner', 'You, for names only'],
]

/** Who vouches for the least certain of the calls, inner ones included. */
export function voucherRows(readings: Reading[]): Row[] {
  const all = readings.flatMap(flatten)
  const [, who] = vouchers.find(([voucher]) => all.some((reading) => reading.voucher === voucher)) ?? []
  if (!who) return []
  const theirs = all.filter(({ voucher }) => vouchers.some(([each, words]) => each === voucher && words === who))
  const names = new Set(theirs.map(({ method }) => method.slice(0, method.indexOf('('))))
  const remarks: Remark[] = [
    ...(who === nobody ? [{ text: 'unverified: go by the effects', tone: 'caution' as const }] : []),
    ...(theirs.length < all.length ? [{ text: `concerns ${[...names].join(', ')}`, tone: 'plain' as const }] : []),
  ]
  return [{ ...textRow('Vouched by', who), role: 'voucher', remarks }]
}

/** A name says too little for a card without amounts to be clear, so the card says that there are none. */
export function noMovementRows({ account, readings, simulation }: Evidence): Row[] {
  const isNameOnly = readings.some(({ voucher }) => voucher)
  const moves = simulation.steps.some(({ movements }) => movements.some(({ holder }) => holder === account))
  return isNameOnly && !moves ? [textRow('Your assets', 'none move in the simulation')] : []
}
