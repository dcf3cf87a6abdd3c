import type { Bounds } from '../action/action.ts'
import { type Asset, isFungible } from '../action/asset.ts'
import { gapBps, isRounding, maxBps, roundingOf } from '../action/bounds.ts'
import { type BalanceCheck, checkOn } from '../action/guard/checks.ts'
import { changesOf, largest, sum } from '../action/simulation.ts'
import { type Evidence, isPriced, type Leg, legsOf, pricedSize, worstOf, worstOutflow } from '../decode/limits.ts'
import { flatten, limitsOf } from '../decode/reading.ts'
import { safesIn } from '../decode/safe-effects.ts'

// Slippage is how much worse than its simulation a request may turn out. Change, rounding and tax are not slippage.

/**
 * How far the guard lets the priced calls end below their simulation, together. It sees only the net change, so this
 * limits them only if no other call can make up for a bad price by moving whatever is there.
 */
function slippageUnder(check: BalanceCheck | undefined, legs: Leg[], leg: Leg): number {
  if (!check || legs.some(({ simulated, limit }) => simulated < 0n && limit === undefined)) return maxBps
  const size = pricedSize(legs.filter(({ simulated }) => simulated < 0n === leg.simulated < 0n))
  const slack = sum(legs.map(({ simulated }) => simulated)) - check.least - roundingOf(check.asset, size)
  return slack > 0n ? gapBps(size + slack, size) : 0
}

/** The widest gap between a call's price limit and its result. Net bounds hide it if a later call spends the output. */
export function priceSlippage(evidence: Evidence): number {
  const gaps = evidence.readings.flatMap(limitsOf).flatMap((named) => {
    if (named.kind === 'grant' || !isFungible(named.asset)) return []
    const holder = named.kind === 'send' ? evidence.account : named.recipient
    const legs = legsOf(evidence, named.asset, holder)
    const check = checkOn(evidence.checks, named.asset, holder)
    return legs.filter(isPriced).map((leg) => {
      const { simulated, limit = simulated } = leg
      if (limit >= simulated) return 0
      const asked = simulated < 0n ? gapBps(-limit, -simulated) : gapBps(limit, simulated)
      return Math.min(asked, slippageUnder(check, legs, leg))
    })
  })
  // Nothing measured bears these out, but a minimum of one base unit or none is no minimum in any token.
  const hasNoMinimum = evidence.readings
    .flatMap(flatten)
    // Another sender's call was not fitted to the simulation, so a guess about it is not borne out at all.
    .map(({ looseLimits = [], sentBy }) => looseLimits.filter(({ basis }) => !sentBy || basis !== 'guess'))
    .some((looseLimits) => looseLimits.some(({ kind, amount }) => kind === 'receive' && amount <= 1n))
  return Math.max(hasNoMinimum ? 10_000 : 0, ...gaps)
}

/** A contract such as Multicall3 may send the swap, and its proceeds are measured all the same. A Safe has its own run. */
export function forwardedSlippage({ readings, simulation }: Evidence): number {
  const safes = safesIn(readings)
  const gaps = readings.flatMap((reading, call) => {
    const receipts = flatten(reading)
      .flatMap(({ sentBy }) => (sentBy && !safes.includes(sentBy.sender) ? sentBy.limits : []))
      .filter((limit) => limit.kind === 'receive')
    return receipts.flatMap(({ asset, recipient, exact }) => {
      const same = receipts.filter((other) => other.asset === asset && other.recipient === recipient)
      const [least, gain = 0n] = [sum(same.map(({ amount }) => amount)), changesOf(simulation, asset, recipient)[call]]
      return exact || least >= gain ? [] : [gapBps(least, gain)]
    })
  })
  return Math.max(0, ...gaps)
}

/** The widest gap that the bounds leave beyond the simulation, or beyond an amount that the calldata names. */
export function boundSlippage({ send_max, receive_min }: Bounds, evidence: Evidence): number {
  const unpriced = (legs: Leg[]) => legs.map((leg) => (isPriced(leg) ? { ...leg, limit: undefined } : leg))
  function gap(asset: Asset, legs: Leg[], bound: bigint, expected: bigint): number {
    if (!isFungible(asset) || isRounding(asset, bound, expected)) return 0
    // If one call spends what another brings, a price moves the net amount by a share of the trade, not of the net.
    const isNetted = legs.some(({ simulated }) => simulated > 0n) && legs.some(({ simulated }) => simulated < 0n)
    const traded = legs.filter((leg) => isNetted && (leg.limit === undefined || isPriced(leg)))
    const size = largest([expected, sum(traded.map(({ simulated }) => largest([simulated, -simulated])))])
    return gapBps(size + bound - expected, size)
  }
  const sends = send_max.map(({ asset, amount }) => {
    const legs = legsOf(evidence, asset, evidence.account)
    const expected = worstOutflow(unpriced(legs))
    return amount > expected ? gap(asset, legs, amount, expected) : 0
  })
  const receipts = receive_min.map(({ asset, amount, recipient }) => {
    const legs = legsOf(evidence, asset, recipient)
    const expected = sum(unpriced(legs).map(worstOf))
    return amount < expected ? gap(asset, legs, amount, expected) : 0
  })
  return Math.max(0, ...sends, ...receipts)
}
