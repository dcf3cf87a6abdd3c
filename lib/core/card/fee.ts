import type { Action } from '../action/action.ts'
import { smaller, sum } from '../action/simulation.ts'
import { type GuardShown, guardFeeRemark } from './guard.ts'
import { amountLine, costOf } from './lines.ts'
import type { Remark, Row } from './model.ts'
import type { CardContext } from './parties.ts'
import { amountValue, type DisplayContext } from './values.ts'

export type FeeFacts = {
  action: Action
  guard?: GuardShown
  market: { price: bigint; baseFee?: bigint; floor?: bigint }
  /** What the transactions used in the simulation. It is absent where that is not all that the chain will charge for. */
  gasUsed?: bigint
  /** What a rollup charges beyond gas. */
  dataFee: bigint
  /** The parts of `dataFee`, for each transaction. */
  rollupFees?: { operator: bigint }[]
}

/** `expected` is left out where it is no lower than the most. */
export function networkFeeRow(display: DisplayContext, most: bigint, qualifier = 'at most', expected = most): Row {
  const limit = costOf(display, 'native', most, qualifier)
  const label = 'Network fee'
  const line =
    expected < most
      ? amountLine(label, costOf(display, 'native', expected, 'about'), { bound: limit })
      : amountLine(label, limit)
  return {
    label,
    role: 'fee',
    value: { ...limit.amount, number: `${qualifier} ${limit.amount.number}` },
    lines: [line],
  }
}

/** `maxGasFee` is the most that the transactions' gas can cost. */
export function feeRow(context: CardContext, facts: FeeFacts, maxGasFee: bigint): Row {
  const { action, guard, market, gasUsed, dataFee, rollupFees = [] } = facts
  const { max_fee_per_gas: cap, max_priority_fee_per_gas: tip } = action
  const price = smaller(cap, (market.baseFee ?? 0n) + tip)
  const operatorFee = sum(rollupFees.map(({ operator }) => operator))
  const remark = (fee: bigint, name: string, note: string): Remark[] => {
    const { number, unit } = amountValue(context, 'native', fee)
    return fee > 0n ? [{ text: `includes ${name} of ${number} ${unit}, ${note}`, tone: 'plain' }] : []
  }
  const remarks = [
    ...remark(dataFee - operatorFee, 'an L1 data fee', 'an estimate'),
    ...remark(operatorFee, 'an operator fee', 'if all gas is used'),
    ...(guard?.extraGas === undefined ? [] : [guardFeeRemark(context, guard.extraGas, price)]),
  ]
  const expected = gasUsed === undefined ? undefined : gasUsed * price + dataFee
  const row = networkFeeRow(context, maxGasFee + dataFee, dataFee === 0n ? 'at most' : 'up to about', expected)
  return { ...row, ...(remarks.length > 0 && { remarks }) }
}
