import type { Address, Hex } from 'viem'
import { askFirst } from '../../chain/rpc/network.ts'
import { readReply } from '../../chain/rpc/reply.ts'
import { erc20, plausibleDecimals, readSymbol, wordOf } from '../../chain/rpc/tokens.ts'
import { readHighest } from '../../chain/simulate/read-many.ts'
import { contractOf } from '../../core/action/asset.ts'
import { anyCaseAddress } from '../../core/action/primitives.ts'
import { unlessRefused } from '../../core/action/refusal.ts'
import { z } from '../../core/action/zod.ts'
import { read, startingWith } from '../../storage/database.ts'
import type { CacheScope } from '../../storage/portfolio-cache.ts'
import type { ChainView } from '../chain-view.ts'
import { inTurns } from '../groups.ts'
import { isVouchedFor, judgeOf, type Knowledge } from './dust.ts'
import { byContract } from './keep.ts'
import { markAt } from './reorgs.ts'
import { unsettledBlocks } from './scan.ts'
import type { History } from './store.ts'

// What a log does not say. A look asks for a few of each, and leaves the rest to the next.

const maxSenders = 6
const maxTimes = 4
/** Their symbols and decimals fit in two calls. */
const maxTokens = 44

const firstOf = <Item>(items: Item[], count: number) => [...new Set(items)].slice(0, count)

/** Activity has a row for these already. A speed-up made in another wallet is told of in the original's row. */
async function hashesSignedHere({ chainId, account }: CacheScope): Promise<Set<Hex | undefined>> {
  const reviews = await read((reader) => reader.objectStore('reviews').index('signed').getAll(startingWith(account)))
  const deliveries = reviews.flatMap((review) => (review.chainId === chainId && review.delivery) || [])
  return new Set(
    deliveries.flatMap(({ transactions, lostTo }) => [
      ...transactions.map(({ hash }) => hash),
      lostTo?.isSameCall ? lostTo.hash : undefined,
    ]),
  )
}

export async function withSignedMarked(history: History, scope: CacheScope): Promise<History> {
  if (history.transfers.every(({ isSignedHere }) => isSignedHere !== undefined)) return history
  const hashes = await hashesSignedHere(scope)
  const transfers = history.transfers.map((each) => ({
    ...each,
    isSignedHere: each.isSignedHere || hashes.has(each.transaction),
  }))
  return { ...history, transfers }
}

const senderSchema = z.object({ from: anyCaseAddress }).nullable()

/** An unlisted contract's log is believed if the account itself sent the transaction, so those are asked about. */
export async function withSenders(history: History, { network, block }: ChainView, known: Knowledge): Promise<History> {
  const { dustOf, isBelieved } = judgeOf(history, known)
  const doubted = [
    ...history.approvals.filter(({ asset }) => !isBelieved(asset)),
    ...history.transfers.filter((each) => dustOf(each) === 'claim' || dustOf(each) === 'unasked'),
  ].filter(({ sender }) => sender === undefined)
  const blockOf = new Map(inTurns(doubted, byContract).map((entry) => [entry.transaction, entry.block]))
  const senders = new Map<Hex, Address | null>()
  async function ask([hash, minedIn]: [Hex, number]) {
    const reply = readReply(await askFirst(network, 'eth_getTransactionByHash', [hash]), senderSchema)
    // A backend may not have a new transaction yet. An old one that it lacks has left its index for good.
    if (reply.status !== 'ok' || (!reply.value && minedIn > block.number - unsettledBlocks)) return
    senders.set(hash, reply.value?.from ?? null)
  }
  await Promise.all([...blockOf].slice(0, maxSenders).map(ask))
  const filled = <Entry extends { transaction: Hex }>(entry: Entry) =>
    senders.has(entry.transaction) ? { ...entry, sender: senders.get(entry.transaction) } : entry
  return { ...history, transfers: history.transfers.map(filled), approvals: history.approvals.map(filled) }
}

export async function withTimesAndTokens(history: History, view: ChainView, known: Knowledge): Promise<History> {
  const { dustOf } = judgeOf(history, known)
  const listed = history.transfers
  const real = listed.filter((each) => !dustOf(each))
  const untimed = real.flatMap(({ block, time, isSignedHere }) => (time || isSignedHere ? [] : block))
  const unnamed = [...real, ...listed.filter(({ asset }) => isVouchedFor(known, asset)), ...listed]
    .flatMap(({ asset }) => contractOf(asset) ?? [])
    .filter((contract) => !known.directory.get(contract)?.token && !history.tokens[contract])
  const contracts = firstOf(unnamed, maxTokens)
  const queries = contracts.flatMap((to) => [erc20.symbol, erc20.decimals].map((data) => ({ to, data })))
  const [marks, answerTo] = await Promise.all([
    Promise.all(firstOf(untimed, maxTimes).map((number) => markAt(view.network, number))),
    unlessRefused(readHighest(view, 'the symbols of tokens', queries)),
  ])
  const times = new Map(marks.map((mark) => [mark?.number, mark?.timestamp]))
  const tokens = { ...history.tokens }
  for (const to of contracts) {
    if (!answerTo) break
    const decimals = plausibleDecimals(wordOf(answerTo({ to, data: erc20.decimals })))
    tokens[to] = { symbol: readSymbol(answerTo({ to, data: erc20.symbol })), decimals }
  }
  const transfers = history.transfers.map((each) => ({ ...each, time: each.time ?? times.get(each.block) }))
  return { ...history, transfers, tokens }
}
