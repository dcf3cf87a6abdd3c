import { rulesFor } from '../policy/document.ts'
import { drawnCards, trustedCard } from '../prompts/drawn.ts'
import { dismissNotices } from '../prompts/notices.ts'
import { answer, rejection } from '../prompts/questions.ts'
import { type Entry, holdInFront, loadQueue, type Queue } from '../prompts/queue.ts'
import { closeWindow, openWindow, unlessQuitting, windowClosed } from '../prompts/windows.ts'
import { policyIfReadable } from '../settings/policy.ts'
import { coalesced } from '../store/changes.ts'
import { now } from '../store/clock.ts'
import { read } from '../store/database.ts'
import type { Review } from '../store/review.ts'
import { isUnlocked } from '../vault/lock.ts'
import { tellAftermath } from './aftermath.ts'
import { finish } from './approve.ts'
import { refuse, reject } from './endings.ts'
import { examine, redraw } from './examine.ts'
import { toRefusal } from './faults.ts'
import { tendInbox } from './inbox/upkeep.ts'
import { noticeClockChange, recordVoided, voidLapsed } from './lapses.ts'
import { wasRefusedLately } from './limits.ts'
import { present } from './present.ts'
import { owner } from './standing.ts'

// The stored reviews say what is to be done, so a worker that has just started carries on as any other would.

const working = new Set<string>()

const isBeingChecked = ({ state }: Review) => state === 'received' || state === 'bound' || state === 'simulated'
const isBeingSigned = ({ state }: Review) => state === 'approved' || state === 'signed'

function start(review: Review, work: (review: Review) => Promise<void>): void {
  if (working.has(review.id)) return
  working.add(review.id)
  void work(review)
    .catch(console.error)
    .finally(() => {
      working.delete(review.id)
      void schedule()
    })
}

/** A request that is refused within this time opens only its refusal. */
const patienceMs = 300
let patience: ReturnType<typeof setTimeout> | undefined

async function mayBeDeferred({ subject, requester }: Review): Promise<boolean> {
  const policy = subject.proposal || requester === owner ? null : await read(policyIfReadable)
  return policy !== null && rulesFor(policy, requester).approvers !== null
}

async function dueAt({ review, behind }: Entry): Promise<number> {
  if (review && isBeingSigned(review)) return Number.POSITIVE_INFINITY
  if (!review || !isBeingChecked(review)) return 0
  if (!behind && (await mayBeDeferred(review))) return Number.POSITIVE_INFINITY
  // Otherwise a site could take the focus with each slow refusal.
  return (await wasRefusedLately(review.requester)) && !behind
    ? Number.POSITIVE_INFINITY
    : review.createdAt + patienceMs
}

async function syncWindow({ entries }: Queue): Promise<void> {
  clearTimeout(patience)
  if (entries.length === 0) return closeWindow('queue')
  const wait = Math.min(...(await Promise.all(entries.map(dueAt)))) - now()
  if (wait <= 0) await openWindow('queue', '/review.html', true)
  else if (Number.isFinite(wait)) patience = setTimeout(schedule, wait)
}

/** Runs after every change, and does whatever the queue now calls for. */
export const schedule: () => Promise<void> = coalesced(async () => {
  await noticeClockChange().catch(console.error)
  await recordVoided()
  await tendInbox(schedule).catch(console.error)
  // Taken before the queue is read: work that ends meanwhile must not be started again from the older state.
  const busy = new Set(working)
  const queue = await loadQueue()
  for (const { review, behind } of queue.entries) {
    if (!review || behind || busy.has(review.id)) continue
    if (isBeingChecked(review)) start(review, examine)
    if (isBeingSigned(review)) start(review, finish)
    if (review.state === 'in_review' && !trustedCard(review)) start(review, redraw)
  }
  for (const id of drawnCards.keys()) if (!queue.entries.some((entry) => entry.id === id)) drawnCards.delete(id)
  await voidLapsed(
    queue.entries.flatMap(({ review }) => review ?? []),
    schedule,
  ).catch(console.error)
  const { current } = queue
  if (current) await holdInFront(current)
  const { review } = current ?? {}
  if (review?.state === 'allowed' && !current?.behind && (await isUnlocked())) {
    await present(review.id).catch((error) => refuse(review, toRefusal(error)))
  }
  await syncWindow(queue)
  await tellAftermath()
})

export const rejectEntry = ({ id, review }: Entry) => (review ? reject(review) : answer(id, rejection()))

/** Closing the window rejects the request that it showed, unless the owner had already approved it. */
export async function onWindowClosed(windowId: number): Promise<void> {
  await windowClosed(windowId, async (purpose) => {
    if (purpose !== 'queue') return dismissNotices(purpose)
    const { current } = await loadQueue()
    if (!current || (current.review && isBeingSigned(current.review))) return
    await unlessQuitting()
    await rejectEntry(current)
  })
  await schedule()
}
