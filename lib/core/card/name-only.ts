import type { Evidence } from '../decode/limits.ts'
import { flatten, isUnknownCall, type Reading, type Voucher } from '../decode/reading.ts'
import type { Remark, Row } from './model.ts'
import { textRow } from './values.ts'

// What the card adds for a call of which only the function's name and types are known, or not even those.

type Standing = { vouchers: (Voucher | undefined)[]; who: string; remarks: Remark[] }

/** The weakest comes first. */
const standings: Standing[] = [
  {
    vouchers: ['selectorLookUp', 'dictionary', 'selector'],
    who: 'Nobody: the function’s name is a guess',
    remarks: [{ text: 'unverified: go by the effects', tone: 'caution' }],
  },
  { vouchers: ['verifiedAbi'], who: 'Its verified source, for names only', remarks: [] },
  { vouchers: ['owner'], who: 'You, for names only', remarks: [] },
]

function unnamedRows(selectors: string[]): Row[] {
  const row = (label: string, value: string, text: string): Row => ({
    ...textRow(label, value),
    role: 'voucher',
    remarks: [{ text, tone: 'plain' }],
  })
  return [
    row('Function', `unknown, ${selectors.join(', ')}`, 'its data is under “Every argument”'),
    row('Simulated', 'it approves and appoints nobody', 'not guaranteed'),
    row('Not seen', 'what it does within contracts', 'such as to a position kept under an id'),
  ]
}

/** What is not known of a call that nothing names, and who vouches for the least certain of the other calls. */
export function voucherRows(readings: Reading[]): Row[] {
  const selectors = new Set(readings.filter(isUnknownCall).map(({ method }) => method))
  return [...(selectors.size > 0 ? unnamedRows([...selectors]) : []), ...weakestVoucherRows(readings)]
}

function weakestVoucherRows(readings: Reading[]): Row[] {
  const all = readings.flatMap(flatten)
  for (const { vouchers, who, remarks } of standings) {
    const theirs = all.filter(({ voucher }) => vouchers.includes(voucher))
    if (theirs.length === 0) continue
    const names = new Set(theirs.map(({ method }) => method.slice(0, method.indexOf('('))))
    const which: Remark[] =
      theirs.length < all.length ? [{ text: `concerns ${[...names].join(', ')}`, tone: 'plain' }] : []
    return [{ ...textRow('Vouched by', who), role: 'voucher', remarks: [...remarks, ...which] }]
  }
  return []
}

/** A name says too little for a card without amounts to be clear, so the card says that there are none. */
export function noMovementRows({ account, readings, simulation }: Evidence): Row[] {
  const isNameOnly = readings.some((reading) => reading.voucher || isUnknownCall(reading))
  const moves = simulation.steps.some(({ movements }) => movements.some(({ holder }) => holder === account))
  return isNameOnly && !moves ? [textRow('Your assets', 'none move in the simulation')] : []
}
