import type { Address } from 'viem'
import type { Asset } from '../action/asset.ts'
import { type Simulation, sum } from '../action/simulation.ts'
import { isPayment, limitsOfKind } from '../decode/limits.ts'
import { flatten, type Reading } from '../decode/reading.ts'
import { ceilingOf, gainOf } from './lines.ts'
import type { Trade } from './model.ts'
import { type DisplayContext, isDebt } from './values.ts'

type Amount = { asset: Asset; amount: bigint }

const isPositive = ({ amount }: Amount) => amount > 0n

function tradeOf(display: DisplayContext, paid: Amount[], got: Amount[]): Trade[] {
  if (paid.length === 0 || got.length === 0 || [...paid, ...got].some(({ asset }) => isDebt(display, asset))) return []
  return [
    {
      paid: paid.map(({ asset, amount }) => ceilingOf(display, asset, amount)),
      got: got.map(({ asset, amount }) => gainOf(display, asset, amount)),
    },
  ]
}

/** What a bridge or an order pays for arrives elsewhere or later, and a refund is not its price. */
export const isSettledLater = (reading: Reading) =>
  flatten(reading).some(({ isBridge, placesOrder }) => isBridge || placesOrder)

/** Each call is a trade of its own, so that a payment in the same batch does not count as a swap's loss. */
export function simulatedTrades(display: DisplayContext, payer: Address, readings: Reading[], { steps }: Simulation) {
  return steps.flatMap(({ movements }, call) => {
    const reading = readings[call]
    if (!reading || isSettledLater(reading)) return []
    // A Safe's batch is one call, so the payments in it are set aside.
    const payments = limitsOfKind(
      flatten(reading).filter((each) => each.target && isPayment(each)),
      'send',
    )
    const paidOut = (asset: Asset) => sum(payments.filter((each) => each.asset === asset).map(({ amount }) => amount))
    const paid = movements
      .filter(({ holder }) => holder === payer)
      .map(({ asset, change }) => ({ asset, amount: -change - paidOut(asset) }))
    const payees = limitsOfKind([reading], 'receive').filter(({ asset }) => paid.every((each) => each.asset !== asset))
    const bought = movements
      .filter(({ holder, asset }) => payees.some((each) => each.recipient === holder && each.asset === asset))
      .map(({ asset, change }) => ({ asset, amount: change }))
    const got = [...paid.map(({ asset, amount }) => ({ asset, amount: -amount })), ...bought]
    return tradeOf(display, paid.filter(isPositive), got.filter(isPositive))
  })
}

/** An order may be filled at its limits, so those are its trade. */
export function orderedTrades(display: DisplayContext, reading: Reading): Trade[] {
  const paid = limitsOfKind([reading], 'send')
  const got = limitsOfKind([reading], 'receive').filter(({ asset }) => paid.every((each) => each.asset !== asset))
  return flatten(reading).some(({ isBridge }) => isBridge) ? [] : tradeOf(display, paid, got)
}
