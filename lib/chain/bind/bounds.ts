import { type Address, zeroAddress } from 'viem'
import type { Bounds, Grant, Receive, Send } from '../../core/action/action.ts'
import { type Asset, collectionOf, isFungible } from '../../core/action/asset.ts'
import { assetsMoved, largest, peakOutflow, smaller, sum } from '../../core/action/simulation.ts'
import {
  type Evidence,
  isPriced,
  isSpentLater,
  type Leg,
  legsOf,
  limitsOfKind,
  worstOf,
  worstOutflow,
} from '../../core/decode/limits.ts'
import type { Log } from '../rpc/receipts.ts'
import { nftTransfers } from '../simulate/logs.ts'

const unique = <Item>(items: Item[]) => [...new Set(items)]

/** The tolerance for an amount that the calldata does not fully limit. It is rounded down, to stay within `bps`. */
function leeway(asset: Asset, legs: Leg[], simulated: bigint, bps: number): bigint {
  // A router checks its minimum before a token's tax, so a result below it is limited by nothing.
  const isUnlimited = (leg: Leg) => leg.limit === undefined || (isPriced(leg) && leg.simulated < leg.limit)
  const predicted = legs.some((leg) => isUnlimited(leg) && leg.simulated !== 0n)
  return predicted && isFungible(asset) ? (simulated * BigInt(bps)) / 10_000n : 0n
}

function sendsOf(evidence: Evidence, bps: number): Send[] {
  const { account, readings, simulation } = evidence
  const assets = unique([
    ...limitsOfKind(readings, 'send').map(({ asset }) => asset),
    ...assetsMoved(simulation, account),
  ])
  return assets.flatMap((asset) => {
    const legs = legsOf(evidence, asset, account)
    const peak = peakOutflow(legs.map(({ simulated }) => simulated))
    const amount = largest([worstOutflow(legs), peak + leeway(asset, legs, peak, bps)])
    return amount > 0n ? [{ asset, amount }] : []
  })
}

function receivesOf(evidence: Evidence, recipient: Address, bps: number, minted: Set<Asset>): Receive[] {
  const named = limitsOfKind(evidence.readings, 'receive')
    .filter((limit) => limit.recipient === recipient)
    .map(({ asset }) => asset)
  // Someone else may mint first and take the token id, so a mint is bounded by a count of the collection's items.
  const moved = assetsMoved(evidence.simulation, recipient).map((asset) =>
    minted.has(asset) && !named.includes(asset) ? collectionOf(asset) : asset,
  )
  return unique([...named, ...moved]).flatMap((asset) => {
    const legs = legsOf(evidence, asset, recipient)
    const gain = sum(legs.map(({ simulated }) => simulated))
    const amount = smaller(sum(legs.map(worstOf)), gain - leeway(asset, legs, gain, bps))
    const isOwed = named.includes(asset) && recipient !== evidence.account
    const isBound = amount > 0n || (amount === 0n && (gain > 0n || isOwed))
    // If later calls spend a gain, the remainder varies far more than the gain itself, so it gets no bound.
    const isRemainder =
      recipient === evidence.account &&
      amount !== gain &&
      legs.every((leg, call) => leg.simulated <= 0n || isSpentLater(legs, call))
    return isBound && !isRemainder ? [{ asset, amount, recipient }] : []
  })
}

function grantsOf({ readings, simulation }: Evidence): Grant[] {
  const highest = new Map<string, Grant>()
  const grants = [...limitsOfKind(readings, 'grant'), ...simulation.steps.flatMap((step) => step.grants)]
  for (const { asset, spender, amount } of grants) {
    if (amount > (highest.get(asset + spender)?.amount ?? 0n)) highest.set(asset + spender, { asset, spender, amount })
  }
  return [...highest.values()]
}

/** Takes each bound from the calldata where that sets a limit, and otherwise from the simulation, within `bps`. */
export function deriveBounds(evidence: Evidence, holders: Address[], logs: Log[], bps: number): Bounds {
  const mints = logs.flatMap(nftTransfers).filter(({ from }) => from === zeroAddress)
  const minted = new Set(mints.map(({ asset }) => asset))
  return {
    send_max: sendsOf(evidence, bps),
    receive_min: unique(holders).flatMap((holder) => receivesOf(evidence, holder, bps, minted)),
    grant_max: grantsOf(evidence),
  }
}
