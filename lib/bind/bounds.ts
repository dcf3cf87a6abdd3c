import { type Address, zeroAddress } from 'viem'
import type { Bounds, Grant, Receive, Send } from '../action/action.ts'
import { type Asset, collectionOf, isFungible } from '../action/asset.ts'
import { assetsMoved, largest, peakOutflow, smaller, sum } from '../action/simulation.ts'
import type { Log } from '../chain/receipts.ts'
import { type Evidence, isSpentLater, type Leg, legsOf, limitsOfKind, worstOf, worstOutflow } from '../decode/limits.ts'
import { nftTransfers } from '../simulate/logs.ts'

const unique = <Item>(items: Item[]) => [...new Set(items)]

/** Room for the state to move, where some of the amount is only predicted. Rounded down, to stay within `bps`. */
function leeway(asset: Asset, legs: Leg[], simulated: bigint, bps: number): bigint {
  const predicted = legs.some(({ simulated, limit }) => limit === undefined && simulated !== 0n)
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

function receiptsOf(evidence: Evidence, recipient: Address, bps: number, minted: Set<Asset>): Receive[] {
  const named = limitsOfKind(evidence.readings, 'receive')
    .filter((limit) => limit.recipient === recipient)
    .map(({ asset }) => asset)
  // Someone else may mint first and take the id, so a mint is bound as so many of the collection.
  const moved = assetsMoved(evidence.simulation, recipient).map((asset) =>
    minted.has(asset) && !named.includes(asset) ? collectionOf(asset) : asset,
  )
  return unique([...named, ...moved]).flatMap((asset) => {
    const legs = legsOf(evidence, asset, recipient)
    const gain = sum(legs.map(({ simulated }) => simulated))
    const amount = smaller(sum(legs.map(worstOf)), gain - leeway(asset, legs, gain, bps))
    const isOwed = named.includes(asset) && recipient !== evidence.account
    const isBound = amount > 0n || (amount === 0n && (gain > 0n || isOwed))
    // What is left of a gain that is passed on varies many times more than the gain does.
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

/** The tightest bounds that the calldata can keep, and elsewhere the simulation's, at most `bps` away. */
export function deriveBounds(evidence: Evidence, holders: Address[], logs: Log[], bps: number): Bounds {
  const mints = logs.flatMap(nftTransfers).filter(({ from }) => from === zeroAddress)
  const minted = new Set(mints.map(({ asset }) => asset))
  return {
    send_max: sendsOf(evidence, bps),
    receive_min: unique(holders).flatMap((holder) => receiptsOf(evidence, holder, bps, minted)),
    grant_max: grantsOf(evidence),
  }
}
