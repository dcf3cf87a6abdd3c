import type { Address } from 'viem'
import { openChainContext } from '../chain/bind/context.ts'
import { type Chain, isDevelopment } from '../chain/rpc/chain.ts'
import { openNetwork } from '../chain/rpc/network.ts'
import { ownEvm } from '../chain/simulate/evm/witness.ts'
import { repeatAlarm, setTimer } from '../platform/alarms.ts'
import { coalesced } from '../platform/changes.ts'
import { now } from '../platform/clock.ts'
import { read, withDuty, write } from '../storage/database.ts'
import type { Review } from '../storage/review.ts'
import { listChains } from '../storage/settings/chains.ts'
import { follow } from './follow.ts'
import { lastLooks } from './looks.ts'
import { askedAt, busyChains } from './memory.ts'
import { hurriedInterval, intervalAfter, shortestInterval, watchEndOf } from './pace.ts'
import { pauseFollowing } from './pause.ts'
import { listFollowed, mayStillBeMined, pendingOf, type Sent, updateDelivery } from './status.ts'

/** Only this many of a chain's latest outcomes are watched all along. The others are looked at when their watch ends. */
const maxWatched = 8

function endWatch(id: string) {
  return updateDelivery(id, async (writer, review) => {
    if (now() >= watchEndOf(review)) await writer.objectStore('reviews').put({ ...review, duty: undefined })
  })
}

async function pollChain(chain: Chain, due: Sent[]): Promise<void> {
  busyChains.add(chain.id)
  const open = () => openChainContext(openNetwork(chain, 'upkeep'), undefined, ownEvm)
  const shared = open()
  const polls = due.map(async (review) => {
    const at = now()
    await follow(review.duty === 'watch' ? shared : open(), review.id).catch(console.error)
    // A poll that failed before it could look must not be due again at once.
    const look = (await lastLooks.get())[review.id]
    if (!look || look.at < at || look.at > now())
      await lastLooks.update((all) => ({ ...all, [review.id]: { at } })).catch(console.error)
    // A development chain that has been shut down will never answer.
    const isConclusive = (look?.isAnswered && look.at >= at && !look.doubt) || isDevelopment(chain)
    if (at >= watchEndOf(review) && isConclusive) await endWatch(review.id).catch(console.error)
  })
  await Promise.all(polls)
  busyChains.delete(chain.id)
  void track()
}

type Looks = Awaited<ReturnType<typeof lastLooks.get>>

/** `others` are the chain's open and followed reviews. */
function dueAt(chain: Chain, review: Sent, others: Review[], looks: Looks): number {
  const { at, doubt } = looks[review.id] ?? {}
  if (at === undefined || at > now()) return 0
  if (doubt) return at + shortestInterval(chain) * doubt.looks
  const ofAccount = others.filter(({ id, account }) => account === review.account && id !== review.id)
  const isWaitedFor = review.duty === 'track' && ofAccount.some(({ duty }) => duty === 'review')
  // Another transaction of the account that has just settled may have used its nonce.
  const newsAt = Math.max(
    askedAt.get(review.account) ?? 0,
    ...ofAccount.map(({ delivery }) => delivery?.settledAt ?? 0),
  )
  const isHurried = isWaitedFor || ((mayStillBeMined(review) || at >= watchEndOf(review)) && newsAt >= at)
  const next = at + (isHurried ? hurriedInterval : intervalAfter)(chain, review, at)
  return at < watchEndOf(review) ? Math.min(next, watchEndOf(review)) : next
}

/** Polls everything that is due, and keeps doing so while anything is signed and may still change. */
export const track: () => Promise<void> = coalesced(async () => {
  const [chains, followed, open] = await read((reader) =>
    Promise.all([listChains(reader), listFollowed(reader), withDuty(reader, 'review')]),
  )
  const gone = followed.map(({ chainId }) => chainId).filter((id) => !chains.some((chain) => chain.id === id))
  if (gone.length > 0) await write((writer) => pauseFollowing(writer, gone))
  const looks = await lastLooks.get()
  const ended = Object.keys(looks).filter((id) => !followed.some((review) => review.id === id))
  if (ended.length > 0)
    await lastLooks.update((all) => Object.fromEntries(Object.entries(all).filter(([id]) => !ended.includes(id))))

  let nextAt = Number.POSITIVE_INFINITY
  for (const chain of chains.filter(({ id }) => !busyChains.has(id))) {
    const ofChain = ({ chainId }: Review) => chainId === chain.id
    const reviews = followed.filter(ofChain).sort((a, b) => b.signedAt - a.signedAt)
    const others = [...reviews, ...open.filter(ofChain)]
    const older = reviews.filter((review) => Number.isFinite(watchEndOf(review))).slice(maxWatched)
    const timeOf = (review: Sent) =>
      Math.max(dueAt(chain, review, others, looks), older.includes(review) ? watchEndOf(review) : 0)
    const due = reviews.filter((review) => timeOf(review) <= now())
    if (due.length > 0) void pollChain(chain, due)
    else nextAt = Math.min(nextAt, ...reviews.map(timeOf))
  }
  setTimer('track', nextAt, track)
  // The alarm starts a worker that the browser has stopped. That worker polls only what is due.
  const isSoon = busyChains.size > 0 || nextAt < now() + 150_000
  await repeatAlarm('track', isSoon ? 0.5 : Number.isFinite(nextAt) ? 2 : undefined)
})

/** Someone wants to know about the account's unmined transactions, so they are looked at sooner than they are due. */
export function hurry(account: Address): void {
  askedAt.set(account, now())
  void track()
}

/** Polls an account's pending transactions now, so that one just mined does not hold up the next. */
export async function refreshPending(chain: Chain, account: Address, also: string[] = []): Promise<void> {
  const pending = await read((reader) => pendingOf(reader, chain.id, account))
  const ids = new Set([...pending.map(({ id }) => id), ...also])
  await Promise.all([...ids].map((id) => follow(openChainContext(openNetwork(chain), undefined, ownEvm), id)))
}
