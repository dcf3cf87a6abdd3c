import type { Address } from 'viem'
import { type Reader, read } from '../storage/database.ts'
import type { Review } from '../storage/review.ts'
import { listBook } from '../storage/settings/book.ts'
import { listChains } from '../storage/settings/chains.ts'
import { isWatched, listAccounts } from '../storage/vault.ts'
import { type ActivityItem, type Cursor, itemOf, type NameOf, signedBefore, wordsOf } from './activity.ts'
import { isFound } from './activity-search.ts'
import { loggedEntries } from './history/entries.ts'

const pageSize = 20

/** With `isFolded`, the page is of the dust, and otherwise of everything else. */
export type PageRequest = { account: Address; before?: Cursor; search?: string; isFolded?: boolean }

const newestFirst = (a: Cursor, b: Cursor) => b.signedAt - a.signedAt || Number(b.id > a.id) - Number(b.id < a.id)

async function loadNames(reader: Reader): Promise<NameOf> {
  const [book, accounts] = await Promise.all([listBook(reader), listAccounts(reader)])
  const booked = new Map(book.map(({ chain_id, address, name }) => [chain_id + address, name]))
  return (chainId, address) =>
    accounts.find((each) => each.address === address && !isWatched(each))?.name ?? booked.get(chainId + address)
}

/** One page of what the account signed and of what logs have shown, on every chain, newest first. It asks no RPC. */
export async function listActivity({ account, before, search = '', isFolded = false }: PageRequest) {
  const chains = await read(listChains)
  const wantsAll = search.trim() === ''
  const entries = (await Promise.all(chains.map((chain) => loggedEntries(chain, account)))).flat()
  const logged = entries.filter(
    ({ isSignedHere, signedAt, words }) => !isSignedHere && (wantsAll || isFound(search, signedAt, words())),
  )
  function withReceived(item: ActivityItem): ActivityItem {
    const mined = entries.find(({ hash, isSignedHere, isDust }) => isSignedHere && !isDust && hash === item.hash)
    return mined ? { ...item, received: mined.item().flows.filter(({ flow }) => flow === 'in') } : item
  }

  const signed = await read(async (reader) => {
    if (isFolded) return []
    const nameOf = await loadNames(reader)
    const isWanted = async (review: Review) =>
      wantsAll || isFound(search, review.signedAt ?? 0, await wordsOf(reader, review, chains, nameOf))
    const reviews = await signedBefore(reader, account, pageSize + 1, before, isWanted)
    return Promise.all(reviews.map((review) => itemOf(reader, review, chains, nameOf)))
  })
  const due = logged.filter((entry) => entry.isDust === isFolded && (!before || newestFirst(before, entry) < 0))
  const all = [...signed, ...due].sort(newestFirst)
  const items = all.slice(0, pageSize).map((each) => ('item' in each ? each.item() : withReceived(each)))
  const last = all.length > pageSize ? items.at(-1) : undefined
  return {
    items,
    next: last && { signedAt: last.signedAt, id: last.id },
    folded: logged.filter(({ isDust }) => isDust).length,
  }
}
