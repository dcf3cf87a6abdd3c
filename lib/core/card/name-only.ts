import type { Evidence } from '../decode/limits.ts'
import { flatten, type Reading, type Voucher } from '../decode/reading.ts'
import type { Remark, Row } from './model.ts'
import { textRow } from './values.ts'

// What the card adds for a call of which only the function's name and types are known.

type Standing = { who: string; remark: Remark }

const nobody: Standing = {
  who: 'Nobody',
  remark: { text: 'the name is an unverified guess, so go by the simulated effects', tone: 'caution' },
}
const namesOnly: Remark = { text: 'for the names only, and not for what the function does', tone: 'plain' }

/** The weakest comes first. */
const standings: [Voucher, Standing][] = [
  ['selectorLookUp', nobody],
  ['dictionary', nobody],
  ['selector', nobody],
  ['verifiedAbi', { who: "The contract's verified source", remark: namesOnly }],
  ['owner', { who: 'You', remark: namesOnly }],
]

/** Who vouches for the least certain of the calls, inner ones included. */
export function voucherRows(readings: Reading[]): Row[] {
  const all = readings.flatMap(flatten)
  const [, standing] = standings.find(([voucher]) => all.some((reading) => reading.voucher === voucher)) ?? []
  if (!standing) return []
  const theirs = all.filter(({ voucher }) => standings.some(([each, its]) => each === voucher && its === standing))
  const names = new Set(theirs.map(({ method }) => method.slice(0, method.indexOf('('))))
  const which: Remark[] =
    theirs.length < all.length ? [{ text: `concerns ${[...names].join(', ')}`, tone: 'plain' }] : []
  return [{ ...textRow('Vouched for by', standing.who), role: 'voucher', remarks: [standing.remark, ...which] }]
}

/** A name says too little for a card without amounts to be clear, so the card says that there are none. */
export function noMovementRows({ account, readings, simulation }: Evidence): Row[] {
  const isNameOnly = readings.some(({ voucher }) => voucher)
  const moves = simulation.steps.some(({ movements }) => movements.some(({ holder }) => holder === account))
  return isNameOnly && !moves ? [textRow('Your assets', 'none move in the simulation')] : []
}
