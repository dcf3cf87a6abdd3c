import type { Address } from 'viem'
import { browser } from 'wxt/browser'
import { openWorkbench } from '../bind/workbench.ts'
import { type Chain, isLocal } from '../chain/chain.ts'
import { openNetwork } from '../chain/network.ts'
import { listChains } from '../settings/chains.ts'
import { ownEvm } from '../simulate/evm/witness.ts'
import { coalesced } from '../store/changes.ts'
import { now } from '../store/clock.ts'
import { read, withDuty, write } from '../store/database.ts'
import type { Review } from '../store/review.ts'
import { abandon, amend, pendingOf } from './delivery.ts'
import { follow } from './follow.ts'

/** Milliseconds between looks. */
const pace = { local: { track: 250, watch: 2000 }, remote: { track: 2000, watch: 20_000 } }
/** Longer than Ethereum takes to make a block final. */
const watchMs = 20 * 60_000
/** Only the latest outcomes of a chain are looked at each time. The others get one last look when their watch ends. */
const maxWatched = 8

const lookedAt = new Map<string, number>()
const busy = new Set<number>()
let timer: ReturnType<typeof setTimeout> | undefined

/** What was given to an RPC can be mined for as long as its nonce is free. */
const mayStillBeMined = ({ delivery, failure }: Review) =>
  failure?.reason !== 'REPLACED' &&
  delivery?.transactions.some(({ progress }) => progress === 'offered' || progress === 'accepted')

const isWatchOver = (review: Review) => review.duty === 'watch' && now() > (review.delivery?.settledAt ?? 0) + watchMs

function intervalOf(chain: Chain, review: Review): number {
  if (isWatchOver(review)) return 60_000
  return pace[isLocal(chain) ? 'local' : 'remote'][review.duty === 'track' ? 'track' : 'watch']
}

function endWatch(id: string) {
  return amend(id, async (writer, review) => {
    if (!isWatchOver(review) || mayStillBeMined(review)) return
    lookedAt.delete(id)
    await writer.objectStore('reviews').put({ ...review, duty: undefined })
  })
}

async function lookAt(chain: Chain, due: Review[]): Promise<void> {
  busy.add(chain.id)
  for (const { id } of due) lookedAt.set(id, now())
  const shared = openWorkbench(openNetwork(chain), undefined, ownEvm)
  const looks = due.map(async (review) => {
    await follow(chain, review.id, review.duty === 'watch' ? shared : undefined).catch(console.error)
    if (isWatchOver(review) && !mayStillBeMined(review)) await endWatch(review.id).catch(console.error)
  })
  await Promise.all(looks)
  busy.delete(chain.id)
  void track()
}

/** Looks at all that is due, and keeps doing so while anything is signed and not yet final. */
export const track = coalesced(async () => {
  const [chains, tracked, watched] = await read((reader) =>
    Promise.all([listChains(reader), withDuty(reader, 'track'), withDuty(reader, 'watch')]),
  )
  const gone = [...tracked, ...watched].map(({ chainId }) => chainId).filter((id) => !chains.some((c) => c.id === id))
  if (gone.length > 0) await write((writer) => abandon(writer, gone))

  let nextAt = Number.POSITIVE_INFINITY
  for (const chain of chains.filter(({ id }) => !busy.has(id))) {
    const ofChain = (review: Review) => review.chainId === chain.id
    const latestFirst = watched.filter(ofChain).sort((a, b) => (b.signedAt ?? 0) - (a.signedAt ?? 0))
    const reviews = [
      ...tracked.filter(ofChain),
      ...latestFirst.filter((review, rank) => rank < maxWatched || isWatchOver(review)),
    ]
    const dueAt = (review: Review) => (lookedAt.get(review.id) ?? 0) + intervalOf(chain, review)
    const due = reviews.filter((review) => dueAt(review) <= now())
    if (due.length > 0) void lookAt(chain, due)
    else nextAt = Math.min(nextAt, ...reviews.map(dueAt))
  }
  clearTimeout(timer)
  if (Number.isFinite(nextAt)) timer = setTimeout(track, nextAt - now())
  await keepAlarm(tracked.length > 0 ? 0.5 : watched.length > 0 ? 2 : undefined)
})

/** Timers die with the worker, and an alarm wakes it. */
async function keepAlarm(periodInMinutes: number | undefined): Promise<void> {
  if ((await browser.alarms.get('track'))?.periodInMinutes === periodInMinutes) return
  await (periodInMinutes ? browser.alarms.create('track', { periodInMinutes }) : browser.alarms.clear('track'))
}

/** Looks at an account's pending transactions now, so that one just mined does not hold up the next. */
export async function refreshPending(chain: Chain, account: Address): Promise<void> {
  const pending = await read((reader) => pendingOf(reader, chain.id, account))
  await Promise.all(pending.map(({ id }) => follow(chain, id)))
}
