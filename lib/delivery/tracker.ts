import type { Address } from 'viem'
import { openChainContext } from '../chain/bind/context.ts'
import { type Chain, isLocal } from '../chain/rpc/chain.ts'
import { openNetwork } from '../chain/rpc/network.ts'
import { ownEvm } from '../chain/simulate/evm/witness.ts'
import { repeatAlarm, setTimer } from '../platform/alarms.ts'
import { coalesced } from '../platform/changes.ts'
import { now } from '../platform/clock.ts'
import { read, withDuty, write } from '../storage/database.ts'
import type { Review } from '../storage/review.ts'
import { listChains } from '../storage/settings/chains.ts'
import { follow } from './follow.ts'
import { busyChains, polledAt } from './memory.ts'
import { pauseFollowing } from './pause.ts'
import { mayStillBeMined, pendingOf, updateDelivery } from './status.ts'

/** Milliseconds between polls. */
const pace = { local: { track: 250, watch: 2000 }, remote: { track: 2000, watch: 20_000 } }
/** How long an outcome is watched for a reorg, which is longer than Ethereum takes to make a block final. */
const watchMs = 20 * 60_000
/** Only this many of a chain's latest outcomes are polled each time. The others are polled once, when their watch ends. */
const maxWatched = 8

const isWatchOver = (review: Review) => review.duty === 'watch' && now() > (review.delivery?.settledAt ?? 0) + watchMs

function intervalOf(chain: Chain, review: Review): number {
  if (isWatchOver(review)) return 60_000
  return pace[isLocal(chain) ? 'local' : 'remote'][review.duty === 'track' ? 'track' : 'watch']
}

function endWatch(id: string) {
  return updateDelivery(id, async (writer, review) => {
    if (!isWatchOver(review) || mayStillBeMined(review)) return
    polledAt.delete(id)
    await writer.objectStore('reviews').put({ ...review, duty: undefined })
  })
}

async function pollChain(chain: Chain, due: Review[]): Promise<void> {
  busyChains.add(chain.id)
  for (const { id } of due) polledAt.set(id, now())
  const shared = openChainContext(openNetwork(chain), undefined, ownEvm)
  const polls = due.map(async (review) => {
    await follow(chain, review.id, review.duty === 'watch' ? shared : undefined).catch(console.error)
    if (isWatchOver(review) && !mayStillBeMined(review)) await endWatch(review.id).catch(console.error)
  })
  await Promise.all(polls)
  busyChains.delete(chain.id)
  void track()
}

/** Polls everything that is due, and keeps doing so while anything is signed and not yet final. */
export const track: () => Promise<void> = coalesced(async () => {
  const [chains, tracked, watched] = await read((reader) =>
    Promise.all([listChains(reader), withDuty(reader, 'track'), withDuty(reader, 'watch')]),
  )
  const gone = [...tracked, ...watched].map(({ chainId }) => chainId).filter((id) => !chains.some((c) => c.id === id))
  if (gone.length > 0) await write((writer) => pauseFollowing(writer, gone))

  let nextAt = Number.POSITIVE_INFINITY
  for (const chain of chains.filter(({ id }) => !busyChains.has(id))) {
    const ofChain = (review: Review) => review.chainId === chain.id
    const latestFirst = watched.filter(ofChain).sort((a, b) => (b.signedAt ?? 0) - (a.signedAt ?? 0))
    const reviews = [
      ...tracked.filter(ofChain),
      ...latestFirst.filter((review, rank) => rank < maxWatched || isWatchOver(review)),
    ]
    const dueAt = (review: Review) => (polledAt.get(review.id) ?? 0) + intervalOf(chain, review)
    const due = reviews.filter((review) => dueAt(review) <= now())
    if (due.length > 0) void pollChain(chain, due)
    else nextAt = Math.min(nextAt, ...reviews.map(dueAt))
  }
  setTimer('track', nextAt, track)
  await repeatAlarm('track', tracked.length > 0 ? 0.5 : watched.length > 0 ? 2 : undefined)
})

/** Polls an account's pending transactions now, so that one just mined does not hold up the next. */
export async function refreshPending(chain: Chain, account: Address): Promise<void> {
  const pending = await read((reader) => pendingOf(reader, chain.id, account))
  await Promise.all(pending.map(({ id }) => follow(chain, id)))
}
