import { drawnCards, trustedCard } from '../prompts/drawn.ts'
import { dismissNotices } from '../prompts/notices.ts'
import { answer, rejection } from '../prompts/questions.ts'
import { type Entry, holdInFront, loadQueue } from '../prompts/queue.ts'
import { closeWindow, isWindowOpen, unlessQuitting, windowClosed } from '../prompts/windows.ts'
import { coalesced } from '../store/changes.ts'
import type { Review } from '../store/review.ts'
import { isUnlocked } from '../vault/lock.ts'
import { tellAftermath } from './aftermath.ts'
import { finish } from './approve.ts'
import { refuse, reject } from './endings.ts'
import { examine, redraw } from './examine.ts'
import { toRefusal } from './faults.ts'
import { tendInbox } from './inbox/upkeep.ts'
import { noticeClockChange, recordVoided, voidLapsed } from './lapses.ts'
import { present } from './present.ts'
import { isBeingChecked, isBeingSigned, openWhenDue } from './window.ts'

// The stored reviews say what is to be done, so a worker that has just started carries on as any other would.

const working = new Set<string>()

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

/** Runs after every change, and does whatever the queue now calls for. */
export const schedule: () => Promise<void> = coalesced(async () => {
  await noticeClockChange().catch(console.error)
  await recordVoided()
  // Taken before the queue is read: work that ends meanwhile must not be started again from the older state.
  const busy = new Set(working)
  // So is this: a window that opens meanwhile is for a request that this pass does not see.
  const hadWindow = await isWindowOpen('queue')
  const queue = await loadQueue()
  await openWhenDue(queue, schedule)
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
  // Work that is still ending may have a refusal to show in it.
  if (hadWindow && queue.entries.length === 0 && busy.size === 0) await closeWindow('queue')
  await tendInbox(schedule).catch(console.error)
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
