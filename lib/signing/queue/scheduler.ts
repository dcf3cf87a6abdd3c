import { hurry } from '../../delivery/tracker.ts'
import { isUnlocked } from '../../keys/lock.ts'
import { wakeAt } from '../../platform/alarms.ts'
import { now } from '../../platform/clock.ts'
import { closeWindow, isWindowOpen } from '../../platform/windows.ts'
import { isIn } from '../../storage/review.ts'
import { endIfOvertaken, refuse } from '../endings.ts'
import { toRefusal } from '../facts.ts'
import { forgetHandover, handovers } from '../handover.ts'
import { drawnCards, running } from '../memory.ts'
import { nextStep } from '../pipeline.ts'
import { journalUnrecorded } from '../unrecorded.ts'
import { expireStaleReviews, noticeClockChange } from './expiry.ts'
import { checkPool, pooledWaits, stopWaiting } from './pooled.ts'
import { present } from './present.ts'
import { holdInFront, loadQueue, type QueueEntry } from './queue.ts'
import { openWindowWhenDue } from './window.ts'

function start(id: string, step: () => Promise<void>, wake: () => void): void {
  if (running.has(id)) return
  running.add(id)
  void step()
    .catch(console.error)
    .finally(() => {
      running.delete(id)
      wake()
    })
}

/** Asks the RPCs again for each request that waits for another wallet's transaction, when its time has come. */
async function watchPools(entries: QueueEntry[], wake: () => void): Promise<void> {
  let nextAt = Number.POSITIVE_INFINITY
  for (const { id, review, behind: { pooled } = {} } of entries) {
    if (!review || !pooled) continue
    if (pooled.checkAt <= now()) start(id, () => checkPool(review, pooled), wake)
    else nextAt = Math.min(nextAt, pooled.checkAt)
  }
  await wakeAt('pools', nextAt, wake)
  for (const id of Object.keys(await pooledWaits.get())) {
    if (!running.has(id) && !entries.some((entry) => entry.id === id)) await stopWaiting(id)
  }
}

/**
 * Does whatever the stored reviews now call for. It runs after every change, one pass at a time, and `wake` asks for
 * another pass. It keeps no plan of its own, so a worker that has just started carries on as any other would.
 */
export async function advanceQueue(wake: () => void): Promise<void> {
  await noticeClockChange().catch(console.error)
  await journalUnrecorded()
  // These are read before the queue. A step that ends meanwhile must not be started again from the older state, and a
  // window that opens meanwhile is for a request that this pass does not see.
  const wasRunning = new Set(running)
  const hadWindow = await isWindowOpen('queue')
  const handedOver = Object.keys(await handovers.get())
  const queue = await loadQueue()
  const { entries, current } = queue
  await openWindowWhenDue(queue, wake)
  for (const { id, review, behind, onDevice } of entries) {
    const step = review && !behind && !onDevice && !wasRunning.has(id) && nextStep(review)
    if (step) start(id, step, wake)
    if (behind?.earlier?.delivery) hurry(behind.earlier.account)
  }
  for (const id of drawnCards.keys()) if (!entries.some((entry) => entry.id === id)) drawnCards.delete(id)
  const reviews = entries.flatMap(({ review }) => review ?? [])
  // What a device signed for a review that has ended must never be used.
  for (const id of handedOver) {
    if (!reviews.some((each) => each.id === id && isIn(each, 'approved', 'signed'))) await forgetHandover(id)
  }
  await expireStaleReviews(entries, wake).catch(console.error)
  for (const review of reviews) await endIfOvertaken(review).catch(console.error)
  await watchPools(entries, wake)
  holdInFront(queue)
  const { review } = current ?? {}
  if (review?.state === 'allowed' && !current?.behind && (await isUnlocked())) {
    await present(review).catch((error) => refuse(review, toRefusal(error)))
  }
  // A step that is still ending may have a refusal to show in the window.
  if (hadWindow && entries.length === 0 && wasRunning.size === 0) await closeWindow('queue')
}
