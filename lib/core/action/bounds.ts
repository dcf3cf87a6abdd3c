import type { Address } from 'viem'
import type { Action, Bounds, Send } from './action.ts'
import { amountOf } from './amount-notation.ts'
import { type Asset, isFungible } from './asset.ts'
import { assetsMoved, changesOf, largest, peakOutflow, type Simulation, smaller, sum } from './simulation.ts'

/** `debt_max` is no field of an action. It follows from the hashed simulation, by `debtCapsOf`. */
export type Bounded = Bounds & Pick<Action, 'account'> & { debt_max?: Send[] }

/** An outcome outside the bounds. `bound` is absent where the action lists none. */
export type Breach = {
  kind: 'send' | 'receive' | 'grant' | 'debt'
  asset: Asset
  party: Address
  actual: bigint
  bound?: bigint
}

/** A token that keeps shares, as stETH and Aave's do, rounds each balance. Four base units cover that. */
const roundingUnits = 4n

/** What rounding can move an amount by. It is never over a basis point, so a token with few decimals gets none. */
export const roundingOf = (asset: Asset, amount: bigint) =>
  asset.startsWith('erc20:') ? smaller(roundingUnits, amount / 10_000n) : 0n

export const isRounding = (asset: Asset, a: bigint, b: bigint) => (a > b ? a - b : b - a) <= roundingOf(asset, b)

/** `tolerance` gives what an outcome may be beyond a bound by. A later run may round otherwise than the first did. */
export function findBreach(action: Bounded, simulation: Simulation, tolerance = roundingOf): Breach | undefined {
  const { account, send_max, receive_min, grant_max, debt_max = [] } = action
  for (const asset of assetsMoved(simulation, account)) {
    const actual = peakOutflow(changesOf(simulation, asset, account))
    const bound = send_max.find((send) => send.asset === asset)?.amount
    const most = bound === undefined ? 0n : bound + tolerance(asset, bound)
    if (actual > most) return { kind: 'send', asset, party: account, actual, bound }
  }
  for (const { asset, recipient, amount } of receive_min) {
    const actual = sum(changesOf(simulation, asset, recipient))
    if (actual < amount - tolerance(asset, amount))
      return { kind: 'receive', asset, party: recipient, actual, bound: amount }
  }
  for (const { asset, amount } of debt_max) {
    const actual = sum(changesOf(simulation, asset, account))
    if (actual > amount + tolerance(asset, amount))
      return { kind: 'debt', asset, party: account, actual, bound: amount }
  }
  for (const { asset, spender, amount } of simulation.steps.flatMap((step) => step.grants)) {
    const bound = grant_max.find((grant) => grant.asset === asset && grant.spender === spender)?.amount
    if (bound === undefined || amount > bound) return { kind: 'grant', asset, party: spender, actual: amount, bound }
  }
  return undefined
}

/** Amounts are in base units, because the requester and the journal get this sentence as well as the owner. */
export function describeBreach({ kind, asset, party, actual, bound }: Breach): string {
  const amount = amountOf(actual, asset)
  const limit = bound === undefined ? 'does not list it' : `is ${amountOf(bound, asset)}`
  if (kind === 'receive') return `${party} gains ${amount}, but receive_min ${limit}`
  if (kind === 'debt') return `the account's debt rises by ${amount}, but its cap ${limit}`
  if (kind === 'send') return `${amount} leaves the account, but send_max ${limit}`
  return `${party} is allowed ${amount}, but grant_max ${limit}`
}

/** The most that the wallet lets an amount move by, where the calldata sets no limit on it. */
export const maxLeewayBps = 50

/** The most that each debt may rise by: what the approved simulation shows, and the wallet's leeway. */
export function debtCapsOf(debts: Asset[], account: Address, simulation: Simulation): Send[] {
  return debts.map((asset) => {
    const gain = largest([sum(changesOf(simulation, asset, account))])
    return { asset, amount: gain + (gain * BigInt(maxLeewayBps)) / 10_000n }
  })
}

/** The most that `slippage_bps` can hold, which also stands for any wider gap. */
export const maxBps = 65535

/** How far a bound is from the simulated amount, in basis points, rounded up. */
export function distanceBps(bound: bigint, simulated: bigint): number {
  const gap = bound > simulated ? bound - simulated : simulated - bound
  if (gap === 0n) return 0
  if (simulated <= 0n) return maxBps
  return Number(smaller((10_000n * gap + simulated - 1n) / simulated, BigInt(maxBps)))
}

/** A dapp rounds its limit to a whole base unit, which must not turn its 0.5% into more than a policy's 0.5%. */
export function gapBps(limit: bigint, simulated: bigint): number {
  const unit = simulated < 10_000n || limit === simulated ? 0n : 1n
  return distanceBps(limit < simulated ? limit + unit : limit - unit, simulated)
}

/** The smallest `slippage_bps` that covers the gap between each bound and its simulated amount. */
export function slippageOf({ account, send_max, receive_min }: Bounded, simulation: Simulation): number {
  const sends = send_max
    .filter(({ asset }) => isFungible(asset))
    .map(({ asset, amount }) => distanceBps(amount, peakOutflow(changesOf(simulation, asset, account))))
  const receipts = receive_min
    .filter(({ asset }) => isFungible(asset))
    .map(({ asset, amount, recipient }) => distanceBps(amount, sum(changesOf(simulation, asset, recipient))))
  return Math.max(0, ...sends, ...receipts)
}
