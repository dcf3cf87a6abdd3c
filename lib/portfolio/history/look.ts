import type { Address } from 'viem'
import { isAmsterdam } from '../../chain/rpc/amsterdam.ts'
import { type Chain, systemAddress } from '../../chain/rpc/chain.ts'
import { memoize } from '../../chain/rpc/memoize.ts'
import { permit2Address } from '../../core/action/asset.ts'
import { announceChange } from '../../platform/changes.ts'
import { read } from '../../storage/database.ts'
import type { CacheScope } from '../../storage/portfolio-cache.ts'
import { signerKindOf } from '../../storage/vault.ts'
import { readBalances } from '../balances.ts'
import { type ChainView, openView } from '../chain-view.ts'
import { withSenders, withSignedMarked, withTimesAndTokens } from './details.ts'
import { type Knowledge, loadKnowledge } from './dust.ts'
import { withinLimits, withReadings } from './keep.ts'
import { firstBlock, newestRun, type Reach, reachOf } from './reach.ts'
import { afterReorgs, markAt } from './reorgs.ts'
import { scan, unsettledBlocks } from './scan.ts'
import { joined } from './spans.ts'
import { emptyHistory, type History, histories } from './store.ts'

// One look at an account's logs: a bounded number of calls that brings its history up to date, or further back.

/** A reorg that goes deeper than this below the last look makes the history start again. */
const baseDepth = 128

async function favouritesOf(view: ChainView, { account, directory, added }: Knowledge): Promise<Address[]> {
  const { tokens } = await readBalances({ ...view, directory }, account, added)
  const native: Address[] = isAmsterdam(view.block) ? [systemAddress] : []
  return [...native, ...tokens.map(({ token }) => token), permit2Address]
}

/** `isSure`: the last look's head is known to stand. Otherwise it is kept, so that the next look checks it. */
async function withMarks(history: History, { network, block }: ChainView, isSure: boolean): Promise<History> {
  const { number, hash, timestamp } = block
  const from = newestRun(history)?.[0]
  const needsBase = isSure && number > baseDepth && (history.base?.number ?? -baseDepth) < number - 2 * baseDepth
  const [base, oldest] = await Promise.all([
    needsBase ? markAt(network, number - baseDepth) : undefined,
    from && from !== history.oldest?.number ? markAt(network, from) : undefined,
  ])
  const head = isSure ? { number, hash, timestamp } : history.head
  return { ...history, head, base: base ?? history.base, oldest: oldest ?? history.oldest }
}

async function lookOnce(chain: Chain, scope: CacheScope, goesFurther: boolean): Promise<Reach> {
  const [view, known, stored] = await Promise.all([openView(chain), loadKnowledge(scope), histories.get(scope)])
  const { history: before, isSure } = await afterReorgs(view, stored ?? emptyHistory())
  const head = view.block.number
  // Unless the owner asks for more, a look only closes the gaps that have opened since the earlier ones.
  const oldestRead = joined(before.spans, before.narrow.spans).at(-1)?.[0]
  const { spans, narrow, stride, skipped } = before
  const { coverage, readings } = await scan(
    view.network,
    { spans, narrow, stride, skipped },
    {
      account: scope.account,
      range: [goesFurther ? firstBlock : (oldestRead ?? firstBlock), head],
      favourites: memoize(() => favouritesOf(view, known)),
    },
  )
  // A look that did not try to go further has not found out whether it could.
  const obstacle = coverage.obstacle ?? (!goesFurther && before.obstacle?.isFinal ? before.obstacle : undefined)
  let history: History = { ...before, ...coverage, obstacle, logsNative: isAmsterdam(view.block) }
  if (readings.length > 0) {
    history = await withSignedMarked(withReadings(history, readings, known, head - unsettledBlocks), scope)
    history = withinLimits(await withSenders(history, view, known), known)
    history = await withMarks(await withTimesAndTokens(history, view, known), view, isSure)
  }
  // The account may have been removed meanwhile, and its history with it.
  if (await read((reader) => signerKindOf(reader, scope.account))) await histories.put(scope, history)
  announceChange()
  return reachOf(history)
}

/** The look under way for each chain and account. Two at once would ask twice, and one would undo the other. */
const running = new Map<string, Promise<Reach>>()

export async function look(chain: Chain, account: Address, goesFurther = false): Promise<Reach> {
  const key = `${chain.id} ${account}`
  for (let other = running.get(key); other; other = running.get(key)) {
    if (!goesFurther) return other
    await Promise.allSettled([other])
  }
  const looking = lookOnce(chain, { chainId: chain.id, account }, goesFurther).finally(() => running.delete(key))
  running.set(key, looking)
  return looking
}
