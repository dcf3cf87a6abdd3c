import type { Bounds } from '../../core/action/action.ts'
import { type Asset, isFungible } from '../../core/action/asset.ts'
import { gapBps, isRounding, maxLeewayBps } from '../../core/action/bounds.ts'
import { peakOutflow, smaller, sum } from '../../core/action/simulation.ts'
import { type Evidence, isPriced, type Leg, legsOf, pricedSize } from '../../core/decode/limits.ts'
import { flatten } from '../../core/decode/reading.ts'

// Under the guard a bound holds on chain, so it can be tighter than the limit in the calldata.

const isIdentified = ({ reading }: Leg) => flatten(reading).every(({ target, isIdentified }) => !target || isIdentified)

/** The distance from the simulated amount that the bound is brought to, in basis points, if it is too far away. */
function roomFor(legs: Leg[], bound: bigint, simulated: bigint, maxSlippageBps: number): number | undefined {
  const [gap, leeway] = [gapBps(bound, simulated), Math.min(maxLeewayBps, maxSlippageBps)]
  const limited = legs.filter(({ limit }) => limit !== undefined)
  // A payment whose change comes back: only a known contract is sure to return it.
  if (!limited.some(isPriced)) return gap > leeway && !limited.every(isIdentified) ? leeway : undefined
  if (gap <= maxSlippageBps) return undefined
  // Someone who chose a wide limit gets all that the policy allows. A limit that is none at all was nobody's choice.
  return gap >= 9_900 ? leeway : maxSlippageBps
}

export function tightened(bounds: Bounds, evidence: Evidence, maxSlippageBps: number): Bounds {
  function tighten(asset: Asset, legs: Leg[], bound: bigint, simulated: bigint): bigint {
    if (!isFungible(asset) || simulated <= 0n || isRounding(asset, bound, simulated)) return bound
    // A fixed amount beside a swap, such as a transfer of the same token, must not widen the swap's room.
    const areOthersFixed = legs.every((leg) => leg.limit !== undefined || leg.simulated === 0n)
    const size = (areOthersFixed && smaller(pricedSize(legs), simulated)) || simulated
    const bps = roomFor(legs, size + bound - simulated, size, maxSlippageBps)
    if (bps === undefined) return bound
    return simulated + (size * BigInt(bound > simulated ? bps : -bps)) / 10_000n
  }
  const changesIn = (legs: Leg[]) => legs.map(({ simulated }) => simulated)
  return {
    ...bounds,
    send_max: bounds.send_max.map(({ asset, amount }) => {
      const legs = legsOf(evidence, asset, evidence.account)
      return { asset, amount: tighten(asset, legs, amount, peakOutflow(changesIn(legs))) }
    }),
    receive_min: bounds.receive_min.map(({ asset, amount, recipient }) => {
      const legs = legsOf(evidence, asset, recipient)
      return { asset, amount: tighten(asset, legs, amount, sum(changesIn(legs))), recipient }
    }),
  }
}
