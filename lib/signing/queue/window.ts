import { rulesFor } from '../../core/policy/document.ts'
import { setTimer } from '../../platform/alarms.ts'
import { now } from '../../platform/clock.ts'
import { isWindowOpen, openWindow, unlessQuitting, windowClosed } from '../../platform/windows.ts'
import { type Reader, read } from '../../storage/database.ts'
import { wasRefusedLately } from '../../storage/flood-limits.ts'
import { isIn, isWalletBound, owner, type Review } from '../../storage/review.ts'
import { policyIfReadable } from '../../storage/settings/policy.ts'
import { cancel, reject } from '../endings.ts'
import { dismissNotices } from './notices.ts'
import { answer, rejection } from './questions.ts'
import { loadQueue, type Queue, type QueueEntry, setAside } from './queue.ts'

// Opening a window takes as long as checking a request, so it opens while the checks run, if it is sure to be needed.

const isBeingChecked = (review: Review) => isIn(review, 'received', 'bound', 'simulated')
/** A review that waits for a device still needs the window, which carries it there. */
const isBeingSigned = ({ review, onDevice }: QueueEntry) => review && isIn(review, 'approved', 'signed') && !onDevice

/** How long the window waits for a request that may need none, such as a submitted action that has expired. */
const graceMs = 300

/** It may go to the inbox, or be one more refusal in a row, and neither of those may take the focus. */
async function mayNeedNoWindow(reader: Reader, { subject, requester }: Review): Promise<boolean> {
  const [policy, wasRefused] = await Promise.all([
    subject.proposal || requester === owner ? null : policyIfReadable(reader),
    wasRefusedLately(reader, requester),
  ])
  return wasRefused || (policy !== null && rulesFor(policy, requester).approvers !== null)
}

/** When an entry needs the window, in Unix milliseconds. */
async function dueAt(entry: QueueEntry): Promise<number> {
  const { place, review, behind } = entry
  const aside = (await setAside.get()).find((each) => each.place === place)
  if (aside && (behind || !aside.wasWaiting)) return Number.POSITIVE_INFINITY
  if (isBeingSigned(entry)) return Number.POSITIVE_INFINITY
  if (!review || !isBeingChecked(review)) return 0
  const { requester, createdAt, state } = review
  if (behind) return createdAt + graceMs
  if (await read((reader) => mayNeedNoWindow(reader, review))) return Number.POSITIVE_INFINITY
  const isSure = (isWalletBound(review) || state !== 'received') && !(await isWindowOpen(requester))
  return isSure ? 0 : createdAt + graceMs
}

/** Opens the queue's window if it is due, without waiting for it, and otherwise has `wake` called when it will be. */
export async function openWindowWhenDue({ entries }: Queue, wake: () => void): Promise<void> {
  const times = (await isWindowOpen('queue')) ? [] : await Promise.all(entries.map(dueAt))
  const at = Math.min(...times)
  const isDue = at <= now()
  if (isDue) openWindow('queue', '/review.html', true).catch(console.error)
  setTimer('window', isDue ? Number.POSITIVE_INFINITY : at, wake)
}

export const rejectEntry = ({ id, review }: QueueEntry) => (review ? reject(review) : answer(id, rejection()))

export const reviewPaused = 'You paused the review.'

export const canBePutBack = (entry: QueueEntry) =>
  Boolean(entry.review?.subject.proposal) && !isBeingSigned(entry) && !entry.onDevice

/** Puts every proposal that is not yet approved back in the inbox. The last goes first, so that none is checked in vain. */
export async function pauseReviews(): Promise<void> {
  for (const { review } of (await loadQueue()).entries.filter(canBePutBack).toReversed())
    if (review) await cancel(review, reviewPaused)
}

/**
 * Closing the window rejects the request that it showed, and any that it was carrying to a device, so that its requester is not left waiting. But a proposal
 * has the inbox to wait in, and the owner's own request stays until the owner has seen its card.
 */
async function closeQueue({ entries, current }: Queue): Promise<void> {
  const open = entries.filter((entry) => !isBeingSigned(entry))
  if (open.length === 0) return
  await unlessQuitting()
  const isUnseen = ({ requester, review }: QueueEntry) => requester === owner && !review?.shownAt
  const aside = open.filter((entry) => isUnseen(entry) && (entry.behind || entry === current))
  await setAside.set(aside.map(({ place, behind }) => ({ place, wasWaiting: Boolean(behind) })))
  // A review may have been bound again meanwhile, and its successor has its place.
  const latest = (await loadQueue()).entries.filter(({ place }) => open.some((entry) => entry.place === place))
  // The last goes first, or ending one would start the checks of the next.
  for (const entry of latest.toReversed()) {
    if (entry.review?.subject.proposal) await cancel(entry.review, 'You closed the window without answering.')
    else if (entry.onDevice || (entry.place === current?.place && !isUnseen(current))) await rejectEntry(entry)
  }
}

export function onWindowClosed(windowId: number): Promise<void> {
  return windowClosed(windowId, async (purpose) =>
    purpose === 'queue' ? closeQueue(await loadQueue()) : dismissNotices(purpose),
  )
}
