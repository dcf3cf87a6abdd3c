import type { Address } from 'viem'
import type { Action, Bounds } from './action.ts'
import { type Asset, isFungible } from './asset.ts'
import { assetsMoved, changesOf, peakOutflow, type Simulation, sum } from './simulation.ts'

type Bounded = Bounds & Pick<Action, 'account'>

/** An outcome outside the bounds. `bound` is absent where the action lists none. */
export type Breach = {
  kind: 'send' | 'receive' | 'grant'
  asset: Asset
  party: Address
  actual: bigint
  bound?: bigint
}

export function findBreach(action: Bounded, simulation: Simulation): Breach | undefined {
  const { account, send_max, receive_min, grant_max } = action
  for (const asset of assetsMoved(simulation, account)) {
    const actual = peakOutflow(changesOf(simulation, asset, account))
    const bound = send_max.find((send) => send.asset === asset)?.amount
    if (actual > (bound ?? 0n)) return { kind: 'send', asset, party: account, actual, bound }
  }
  for (const { asset, recipient, amount } of receive_min) {
    const actual = sum(changesOf(simulation, asset, recipient))
    if (actual < amount) return { kind: 'receive', asset, party: recipient, actual, bound: amount }
  }
  for (const { asset, spender, amount } of simulation.steps.flatMap((step) => step.grants)) {
    const bound = grant_max.find((grant) => grant.asset === asset && grant.spender === spender)?.amount
    if (bound === undefined || amount > bound) return { kind: 'grant', asset, party: spender, actual: amount, bound }
  }
  return undefined
}

/** Amounts are in base units: this sentence goes to the requester and the journal as well as the owner. */
export function describeBreach({ kind, asset, party, actual, bound }: Breach): string {
  if (kind === 'receive') return `${party} gains ${actual} of ${asset}, but receive_min is ${bound} of ${asset}`
  const limit = bound === undefined ? 'does not list it' : `is ${bound} of ${asset}`
  if (kind === 'send') return `${actual} of ${asset} leaves the account, but send_max ${limit}`
  return `${party} is allowed ${actual} of ${asset}, but grant_max ${limit}`
}

const maxBps = 65535n

/** How far a bound is from the simulated amount, in basis points, rounded up. */
export function distanceBps(bound: bigint, simulated: bigint): number {
  const gap = bound > simulated ? bound - simulated : simulated - bound
  if (gap === 0n) return 0
  if (simulated <= 0n) return Number(maxBps)
  const bps = (10_000n * gap + simulated - 1n) / simulated
  return Number(bps < maxBps ? bps : maxBps)
}

/** The least `slippage_bps` that is true of these bounds. */
export function slippageOf({ account, send_max, receive_min }: Bounded, simulation: Simulation): number {
  const sends = send_max
    .filter(({ asset }) => isFungible(asset))
    .map(({ asset, amount }) => distanceBps(amount, peakOutflow(changesOf(simulation, asset, account))))
  const receipts = receive_min
    .filter(({ asset }) => isFungible(asset))
    .map(({ asset, amount, recipient }) => distanceBps(amount, sum(changesOf(simulation, asset, recipient))))
  return Math.max(0, ...sends, ...receipts)
}
