import { type Address, encodeFunctionData, parseAbi } from 'viem'
import type { Action, Call, Send } from '../../core/action/action.ts'
import { type Asset, contractOf, toAsset } from '../../core/action/asset.ts'
import { isRounding, roundingOf } from '../../core/action/bounds.ts'
import type { BalanceCheck } from '../../core/action/guard/checks.ts'
import { sum } from '../../core/action/simulation.ts'
import type { ChainContext } from '../bind/context.ts'
import { witnessCalls } from '../bind/draft.ts'
import { type Block, timeAfter } from '../rpc/blocks.ts'
import { wordOf } from '../rpc/tokens.ts'
import { movementsIn } from '../simulate/logs.ts'
import { readHighest } from '../simulate/read-many.ts'
import type { CallResult } from '../simulate/witness.ts'
import type { Searcher } from './leads.ts'
import { queryFor } from './state.ts'

// Finds the tokens that an exact check of a balance would wrong. No standard says which they are, so they are watched.

export type Traits = { rounding: Asset[]; whole: Asset[]; unreadable: Asset[] }

/** One witness's results, without fees or gas limits. The wallet's own EVM comes first, since it traces and costs no call. */
export async function trial(
  { panel }: ChainContext,
  block: Block,
  account: Address,
  calls: Pick<Call, 'target' | 'value' | 'calldata'>[],
) {
  const run = { block, time: timeAfter(block), calls: witnessCalls(account, calls), overrides: {}, isTraced: true }
  for (const witness of panel.simulators.toSorted((a, b) => Number(!a.isOwn) - Number(!b.isOwn))) {
    const answer = await witness.run(run)
    if (answer.kind === 'answered') return answer.results
  }
  return []
}

const sizeOf = (change: bigint) => (change < 0n ? -change : change)

const balanceIn = (result?: CallResult) => (result?.status ? wordOf(result.returnData) : undefined)

/** An ordinary token stores each balance, perhaps packed with something else. One that keeps shares works it out. */
function isWorkedOut(result?: CallResult): boolean {
  const digits = balanceIn(result)?.toString(16) ?? '0'
  const words = result?.trace?.frames.flatMap(({ reads }) => [...reads.values()])
  return digits !== '0' && words !== undefined && !words.some((word) => word.toString(16).includes(digits))
}

const sharesAbi = parseAbi(['function scaledBalanceOf(address) view', 'function sharesOf(address) view'])

/** Those of the tokens that say that they keep shares, as Aave's and Lido's do. */
export async function keepingShares(searcher: Searcher, tokens: Address[]): Promise<Asset[]> {
  const getters = sharesAbi.map((item) => encodeFunctionData({ abi: [item], args: [searcher.account] }))
  const queriesOf = (to: Address) => getters.map((data) => ({ to, data }))
  const answerTo = await readHighest(searcher, "the account's shares", tokens.flatMap(queriesOf))
  return tokens
    .filter((to) => queriesOf(to).some((query) => wordOf(answerTo(query)) !== undefined))
    .map((to) => toAsset('erc20', to))
}

/** `checks` are those of the action's bounds, before any trait is known. `held` are the account's balances among them. */
export async function traitsOf(
  context: ChainContext,
  block: Block,
  { account, calls }: Action,
  checks: BalanceCheck[],
): Promise<Traits & { held: Send[] }> {
  const ofTokens = checks.filter(({ asset }) => asset !== 'native')
  const reads = ofTokens.map(({ asset, holder }) => {
    const { to, data } = queryFor(holder, asset)
    return { target: to, value: 0n, calldata: data }
  })
  const results = reads.length > 0 ? await trial(context, block, account, [...reads, ...calls, ...reads]) : []
  const logs = results.flatMap((result) => result.logs)
  const seen = (results.length > 0 ? ofTokens : []).map((check, index) => {
    const [before, after] = [results[index], results[index + reads.length + calls.length]]
    return { ...check, before, after, amount: balanceIn(before) }
  })
  const inexact = seen.filter(({ asset, least }) => roundingOf(asset, sizeOf(least)) > 0n)
  const untraced = inexact.filter(({ before }) => !before?.trace).flatMap(({ asset }) => contractOf(asset) ?? [])
  const declared = await keepingShares({ network: context.network, block, account }, untraced)
  const rounding = inexact.filter(({ asset, holder, before, after, amount = 0n }) => {
    const moves = logs.filter(({ address }) => address === contractOf(asset)).flatMap((log) => movementsIn(asset, log))
    const logged = sum(moves.filter((move) => move.holder === holder).map(({ change }) => change))
    const measured = (balanceIn(after) ?? 0n) - amount
    const isOff = measured !== logged && isRounding(asset, sizeOf(measured), sizeOf(logged))
    return isOff || declared.includes(asset) || isWorkedOut(before) || isWorkedOut(after)
  })
  const assetsOf = (some: typeof seen) => [...new Set(some.map(({ asset }) => asset))]
  return {
    rounding: assetsOf(rounding),
    whole: assetsOf(
      rounding.filter(({ asset, least, amount = 0n }) => least < 0n && roundingOf(asset, -least) - least >= amount),
    ),
    unreadable: assetsOf(seen.filter(({ amount, least }) => amount === undefined && least >= 0n)),
    held: seen.filter(({ holder }) => holder === account).map(({ asset, amount = 0n }) => ({ asset, amount })),
  }
}
