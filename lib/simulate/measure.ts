import { type Address, encodeFunctionData, erc20Abi } from 'viem'
import type { Bounds, Grant } from '../action/action.ts'
import { type Asset, assetParts, toAsset } from '../action/asset.ts'
import { type Movement, type Step, sortByAsset } from '../action/simulation.ts'
import type { Log } from '../chain/receipts.ts'
import { wordOf } from '../chain/tokens.ts'
import { type Gauge, gaugeOf, isRaised, loggedCandidates } from './allowances.ts'
import { nftTransfers, possibleTokens } from './logs.ts'
import { keyOf, type Query, type Snapshot } from './probe.ts'

/** Whose balances to measure, and what to measure besides what the logs point to. */
export type Interest = Bounds & { account: Address }

export type Plan = {
  account: Address
  holders: Address[]
  balances: { asset: Asset; holder: Address; query: Query }[]
  gauges: Gauge[]
}

export const nativeBalance = (holder: Address): Query => ({ to: holder, data: '0x' })

function tokenBalance(token: Address, holder: Address): Query {
  return { to: token, data: encodeFunctionData({ abi: erc20Abi, functionName: 'balanceOf', args: [holder] }) }
}

export function planOf({ account, send_max, receive_min, grant_max }: Interest, logs: Log[]): Plan {
  const holders = [...new Set([account, ...receive_min.map(({ recipient }) => recipient)])]
  const bounded = [...send_max, ...receive_min, ...grant_max]
    .map(({ asset }) => assetParts(asset))
    .flatMap((parts) => (parts.standard === 'erc20' ? [parts.contract] : []))
  const tokens = [...new Set([...bounded, ...possibleTokens(logs, holders)])]
  const balances = holders.flatMap((holder) => [
    { asset: 'native' as const, holder, query: nativeBalance(holder) },
    ...tokens.map((token) => ({ asset: toAsset('erc20', token), holder, query: tokenBalance(token, holder) })),
  ])
  const candidates = [...grant_max, ...loggedCandidates(logs, account)]
  return { account, holders, balances, gauges: candidates.flatMap((candidate) => gaugeOf(account, candidate) ?? []) }
}

export function queriesOf({ balances, gauges }: Plan): Query[] {
  const queries = [...balances.map(({ query }) => query), ...gauges.flatMap((gauge) => gauge.queries)]
  return [...new Map(queries.map((query) => [keyOf(query), query])).values()]
}

const answerTo = (snapshot: Snapshot, query: Query) => snapshot.get(keyOf(query)) ?? '0x'

/** A token that stops answering holds nothing, so a balance cannot be lost unseen by breaking balanceOf. */
export const balanceIn = (snapshot: Snapshot, query: Query) => wordOf(answerTo(snapshot, query)) ?? 0n

type Observed = { before: Snapshot; after: Snapshot; logs: Log[]; fee: bigint }

function movementsOf({ account, holders, balances }: Plan, { before, after, logs, fee }: Observed): Movement[] {
  const totals = new Map<string, Movement>()
  function add(asset: Asset, holder: Address, change: bigint) {
    if (!holders.includes(holder)) return
    totals.set(asset + holder, { asset, holder, change: change + (totals.get(asset + holder)?.change ?? 0n) })
  }
  for (const { asset, holder, query } of balances)
    add(asset, holder, balanceIn(after, query) - balanceIn(before, query))
  add('native', account, fee)
  for (const { asset, from, to, amount } of logs.flatMap(nftTransfers)) {
    add(asset, from, -amount)
    add(asset, to, amount)
  }
  return [...totals.values()].filter(({ change }) => change !== 0n)
}

function grantsOf({ gauges }: Plan, { before, after }: Observed): Grant[] {
  const raised = new Map<string, Grant>()
  for (const { queries, read } of gauges) {
    const at = (snapshot: Snapshot) => read(queries.map((query) => answerTo(snapshot, query)))
    const allowance = at(after)
    const { asset, spender, amount } = allowance
    // Two contracts can claim to be Permit2 for one token. The larger allowance is the one to show.
    const isLargest = amount > (raised.get(asset + spender)?.amount ?? 0n)
    if (isRaised(at(before), allowance) && isLargest) raised.set(asset + spender, { asset, spender, amount })
  }
  return [...raised.values()]
}

/** What one call did, from readings on either side of it. */
export function measureStep(plan: Plan, observed: Observed): Step {
  return {
    movements: sortByAsset(movementsOf(plan, observed), ({ holder }) => holder),
    grants: sortByAsset(grantsOf(plan, observed), ({ spender }) => spender),
  }
}
