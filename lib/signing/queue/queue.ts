import { announceChange } from '../../platform/changes.ts'
import { sessionValue } from '../../platform/session.ts'
import { read, withDuty } from '../../storage/database.ts'
import { type Review, replacedReviewOf } from '../../storage/review.ts'
import { type Handover, handovers, isAwaitingDevice } from '../handover.ts'
import { unrecordedEndings } from '../unrecorded.ts'
import { type PooledWait, pooledWaits } from './pooled.ts'
import { type OpenQuestion, openQuestions } from './questions.ts'

// The queue is the open reviews and the open questions, in the order of their places. The window shows one at a time.

export type QueueEntry = { id: string; requester: string; place: number } & (
  | { asked: OpenQuestion; review?: undefined; behind?: undefined; onDevice?: undefined }
  | { asked?: undefined; review: Review; behind?: Obstacle; onDevice?: Handover }
)

/** What must be mined, or end, before an action is bound: an earlier one of its account, or another wallet's. */
export type Obstacle = { earlier: Review; pooled?: undefined } | { earlier?: undefined; pooled: PooledWait }

/** What the window is showing, by place, so that a card that is bound again stays in front. The owner `chose` it or not. */
type Front = { place: number; chosen: boolean } | null

export type Queue = { entries: QueueEntry[]; current?: QueueEntry; front: Front }

const front = sessionValue<Front>('front', null)

/** The wallet binds an action only when its nonce is known, so it waits for the account's earlier ones. */
function earlierAction(review: Review, queued: Review[], tracked: Review[]): Review | undefined {
  const { subject, chainId, account, place } = review
  if (subject.kind !== 'action' || !subject.draft || replacedReviewOf(review) || review.shownAt) return undefined
  const sharesNonces = (other: Review) =>
    other.subject.kind === 'action' && other.chainId === chainId && other.account === account
  return (
    [...tracked, ...queued].findLast((other) => sharesNonces(other) && other.delivery?.holdsNonce) ??
    queued.find((other) => sharesNonces(other) && other.place < place)
  )
}

export async function loadQueue(): Promise<Queue> {
  const [[open, tracked], questions, ended, shown, waits, handed] = await Promise.all([
    read((reader) => Promise.all([withDuty(reader, 'review'), withDuty(reader, 'track')])),
    openQuestions(),
    unrecordedEndings.get(),
    front.get(),
    pooledWaits.get(),
    handovers.get(),
  ])
  const queued = open.filter(({ id }) => !ended[id]).sort((a, b) => a.place - b.place)
  tracked.sort((a, b) => (a.signedAt ?? 0) - (b.signedAt ?? 0))
  const named = ({ id, requester, place }: Review | OpenQuestion) => ({ id, requester, place })
  function obstacleOf(review: Review): Obstacle | undefined {
    const [earlier, pooled] = [earlierAction(review, queued, tracked), waits[review.id]]
    return earlier ? { earlier } : pooled && { pooled }
  }
  const onDeviceOf = ({ id, state }: Review) =>
    state === 'approved' && isAwaitingDevice(handed[id]) ? handed[id] : undefined
  const entries: QueueEntry[] = [
    ...queued.map((review) => ({ ...named(review), review, behind: obstacleOf(review), onDevice: onDeviceOf(review) })),
    ...questions.map((asked) => ({ ...named(asked), asked })),
  ].sort((a, b) => a.place - b.place)
  const last = entries.find(({ place }) => place === shown?.place)
  const kept = shown?.chosen || !last?.behind ? last : undefined
  return { entries, current: kept ?? entries.find(({ behind }) => !behind) ?? last ?? entries[0], front: shown }
}

/** What "Reject all" takes along with an entry: its requester's entries, and the other questions of its tab. */
export function siblingsOf(entries: QueueEntry[], { requester, asked }: QueueEntry): QueueEntry[] {
  return entries.filter(
    (each) => each.requester === requester || (asked?.tab !== undefined && each.asked?.tab === asked.tab),
  )
}

/** Keeps the current entry in front, so that one that becomes ready does not replace a card that is being read. */
export function holdInFront({ current, front: seen }: Queue): void {
  if (!current || current.behind || current.place === seen?.place) return
  // The owner may have chosen another since the queue was read. Storage is slow while a window opens, so this does not wait.
  front.update((latest) => (latest === seen ? { place: current.place, chosen: false } : latest)).catch(console.error)
}

/** The owner's own requests that the window was closed on. One that `wasWaiting` opens it again when its turn comes. */
export const setAside = sessionValue<{ place: number; wasWaiting: boolean }[]>('set aside', [])

export async function bringToFront(place: number, chosen = true): Promise<void> {
  await Promise.all([
    front.set({ place, chosen }),
    setAside.update((all) => all.filter((each) => each.place !== place)),
  ])
  announceChange()
}

/** Shows what the owner has just asked for. If that must wait, it hides nothing that the owner could answer now. */
export async function showNewEntry(place: number): Promise<void> {
  const { entries, current } = await loadQueue()
  const { behind } = entries.find((entry) => entry.place === place) ?? {}
  if (!behind) return bringToFront(place)
  const ready = entries.filter((entry) => !entry.behind)
  const first =
    ready.find(({ id }) => id === behind.earlier?.id) ?? ready.find((entry) => entry === current) ?? ready[0]
  await bringToFront(first?.place ?? place, false)
}
