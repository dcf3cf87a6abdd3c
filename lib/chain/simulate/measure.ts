import type { Address } from 'viem'
import type { Bounds, Grant } from '../../core/action/action.ts'
import { type Asset, assetParts, permit2Address, toAsset } from '../../core/action/asset.ts'
import { type Movement, type Step, sortByAsset } from '../../core/action/simulation.ts'
import type { Log } from '../rpc/receipts.ts'
import { erc20, wordOf } from '../rpc/tokens.ts'
import { type AllowanceReader, allowanceReader, isRaised, loggedCandidates } from './allowances.ts'
import { nftTransfers, possibleTokens } from './logs.ts'
import { accountQuery, type Query, queryKey, type Snapshot } from './probe.ts'

/** The account, recipients, assets and allowances to measure, in addition to any that the logs reveal. */
export type Watchlist = Bounds & { account: Address }

export type MeasurementPlan = {
  account: Address
  holders: Address[]
  balances: { asset: Asset; holder: Address; query: Query }[]
  allowances: AllowanceReader[]
}

/** Asks for a token balance or, without `token`, for the native balance. */
export const balanceQuery = (holder: Address, token?: Address): Query =>
  token ? { to: token, data: erc20.balanceOf(holder) } : accountQuery(holder)

export function planMeasurement(
  { account, send_max, receive_min, grant_max }: Watchlist,
  logs: Log[],
): MeasurementPlan {
  const holders = [...new Set([account, ...receive_min.map(({ recipient }) => recipient)])]
  const bounded = [...send_max, ...receive_min, ...grant_max]
    .map(({ asset }) => assetParts(asset))
    .flatMap((parts) => (parts.standard === 'erc20' ? [parts.contract] : []))
  const tokens = [...new Set([...bounded, ...possibleTokens(logs, holders)])]
  const balances = holders.flatMap((holder) => [
    { asset: 'native' as const, holder, query: balanceQuery(holder) },
    ...tokens.map((token) => ({ asset: toAsset('erc20', token), holder, query: balanceQuery(holder, token) })),
  ])
  const candidates = [...grant_max, ...loggedCandidates(logs, account)]
  return {
    account,
    holders,
    balances,
    allowances: candidates.flatMap((candidate) => allowanceReader(account, candidate) ?? []),
  }
}

export function queriesOf({ balances, allowances }: MeasurementPlan): Query[] {
  const queries = [...balances.map(({ query }) => query), ...allowances.flatMap((allowance) => allowance.queries)]
  return [...new Map(queries.map((query) => [queryKey(query), query])).values()]
}

const answerTo = (snapshot: Snapshot, query: Query) => snapshot.get(queryKey(query)) ?? '0x'

/** A failed balanceOf counts as a zero balance, so that a token cannot hide a loss by making balanceOf revert. */
export const balanceIn = (snapshot: Snapshot, query: Query) => wordOf(answerTo(snapshot, query)) ?? 0n

/** `payer` paid the fee, and is the measured account unless it is given. */
type CallObservation = { before: Snapshot; after: Snapshot; logs: Log[]; fee: bigint; payer?: Address }

function movementsOf(
  { account, holders, balances }: MeasurementPlan,
  { before, after, logs, fee, payer = account }: CallObservation,
): Movement[] {
  const totals = new Map<string, Movement>()
  function add(asset: Asset, holder: Address, change: bigint) {
    if (!holders.includes(holder)) return
    totals.set(asset + holder, { asset, holder, change: change + (totals.get(asset + holder)?.change ?? 0n) })
  }
  for (const { asset, holder, query } of balances)
    add(asset, holder, balanceIn(after, query) - balanceIn(before, query))
  add('native', payer, fee)
  for (const { asset, from, to, amount } of logs.flatMap(nftTransfers)) {
    add(asset, from, -amount)
    add(asset, to, amount)
  }
  return [...totals.values()].filter(({ change }) => change !== 0n)
}

function grantsOf({ allowances }: MeasurementPlan, { before, after }: CallObservation): Grant[] {
  const raised = new Map<string, Grant>()
  for (const { queries, read } of allowances) {
    const at = (snapshot: Snapshot) => read(queries.map((query) => answerTo(snapshot, query)))
    const allowance = at(after)
    const { asset, spender, amount } = allowance
    // Two contracts can claim to be Permit2 for one token. The larger allowance is the one to show.
    const isLargest = amount > (raised.get(asset + spender)?.amount ?? 0n)
    if (isRaised(at(before), allowance) && isLargest) raised.set(asset + spender, { asset, spender, amount })
  }
  return [...raised.values()]
}

/** The token allowances that fall in one call, and by how much. The simulation hash does not cover them. */
export function measureDraws({ allowances }: MeasurementPlan, before: Snapshot, after: Snapshot): Grant[] {
  const fallen = new Map<string, Grant>()
  for (const { queries, read } of allowances) {
    const at = (snapshot: Snapshot) => read(queries.map((query) => answerTo(snapshot, query)))
    const { asset, spender, amount } = at(before)
    // Any contract can log as Permit2 does, and a read that fails says nothing of what is left.
    const isReal = asset.startsWith('erc20:') || queries.every(({ to }) => to === permit2Address)
    const isRead = queries.every((query) => wordOf(answerTo(after, query)) !== undefined)
    const fall = amount - at(after).amount
    if (isReal && isRead && fall > 0n) fallen.set(asset + spender, { asset, spender, amount: fall })
  }
  return [...fallen.values()]
}

/** Works out one call's movements and grants from the snapshots before and after it. */
export function measureStep(plan: MeasurementPlan, observed: CallObservation): Step {
  return {
    movements: sortByAsset(movementsOf(plan, observed), ({ holder }) => holder),
    grants: sortByAsset(grantsOf(plan, observed), ({ spender }) => spender),
  }
}
