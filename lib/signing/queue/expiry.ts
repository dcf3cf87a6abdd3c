import { Refusal } from '../../core/action/refusal.ts'
import { fail, listFollowed, unsendable } from '../../delivery/status.ts'
import { wakeAt } from '../../platform/alarms.ts'
import { acceptSystemTime, nowSeconds, rememberTime, setBackBy } from '../../platform/clock.ts'
import { sessionValue } from '../../platform/session.ts'
import { listWindowIds } from '../../platform/windows.ts'
import { type Reader, read, withDuty, write } from '../../storage/database.ts'
import { append } from '../../storage/journal/journal.ts'
import { lastRow } from '../../storage/journal/rows.ts'
import { endOverdueProposals } from '../../storage/proposal-transitions.ts'
import type { Review, ReviewIn } from '../../storage/review.ts'
import { cardEndOf, isBound, isIn, isUndecided, isWalletBound, owner } from '../../storage/review.ts'
import { endReview, recordEvent, reviewsOfIntent } from '../../storage/review-transitions.ts'
import { advanceVersion, policyVersion } from '../../storage/settings/commit.ts'
import { expiryOf, policyChangeOf } from '../checks/request.ts'
import { refuse } from '../endings.ts'
import { markUnrecorded } from '../unrecorded.ts'
import { awaitPagesAgain } from './questions.ts'
import type { QueueEntry } from './queue.ts'

// What ends a review while nobody touches it: time, a change of settings, or a restart of the browser.

/** Checks 5 and 7, for a review that waits. */
export async function stalenessOf(
  reader: Reader,
  { subject, chainId }: ReviewIn<'allowed' | 'in_review' | 'approved'>,
) {
  return expiryOf(subject, nowSeconds()) ?? policyChangeOf(subject, await policyVersion(reader, chainId))
}

/** Ends the waiting reviews that have expired or whose policy has changed, and has `wake` called at the next expiry. */
export async function expireStaleReviews(entries: QueueEntry[], wake: () => void): Promise<void> {
  let nextAt = Number.POSITIVE_INFINITY
  for (const { review, onDevice } of entries) {
    if (!review || !isIn(review, 'allowed', 'in_review', 'approved')) continue
    // One that the wallet bound and has not shown is left alone, since it is bound again when its turn comes.
    if (review.state === 'allowed' ? isWalletBound(review) : review.state === 'approved' && !onDevice) continue
    const staleness = await read((reader) => stalenessOf(reader, review))
    if (staleness) await refuse(review, staleness)
    else nextAt = Math.min(nextAt, cardEndOf(review.subject) * 1000)
  }
  await wakeAt('expiry', nextAt, wake)
}

/** A smaller step back is a clock being corrected, and `now` simply waits for it to catch up. */
const toleratedSetBackMs = 120_000

/** Times cannot be compared across a clock that was set back, so everything that was bound before it is voided. */
export async function noticeClockChange(): Promise<void> {
  const byMs = setBackBy()
  if (byMs <= toleratedSetBackMs) return
  await write(async (writer) => {
    await advanceVersion(writer, 'all')
    for (const review of await listFollowed(writer)) {
      if (review.delivery.sendable) await recordEvent(writer, unsendable(review), 'halted')
    }
    await endOverdueProposals(writer)
    acceptSystemTime()
    await append(writer, { event: 'clock_set_back', by_ms: byMs })
  })
}

const hasStarted = sessionValue('started', false)

/**
 * A page that outlives the extension is told that its request failed, so that request must never be signed. After a
 * restart of the browser, which none of its windows outlives, no page was told anything.
 */
async function wasToldOfFailure(review: Review, openWindowIds: number[]): Promise<boolean> {
  if (review.subject.proposal) return false
  // A review that was bound again has the windows of the one that its page asked for.
  const revisions = await read((reader) => reviewsOfIntent(reader, review.requester, review.intentId))
  const { windowIds } = [review, ...revisions].find((each) => each.windowIds) ?? {}
  return windowIds?.some((id) => openWindowIds.includes(id)) ?? false
}

/** Of the reviews that the wallet binds, it keeps those that are bound and valid, and the owner's that are still unseen. */
function endingAfterRestart(review: Review): Refusal | undefined {
  const { requester, subject, retry, shownAt } = review
  if (!isWalletBound(review) || (requester === owner && !shownAt && !subject.proposal)) return undefined
  const expiry = isBound(subject) ? expiryOf(subject, nowSeconds()) : undefined
  if (isBound(subject) && !retry && !expiry) return undefined
  return expiry ?? new Refusal('CANCELLED', 'The browser was closed, or Countersign was reloaded.')
}

async function recover(review: Review, openWindowIds: number[]): Promise<void> {
  const isUnsent = review.state === 'signed' && review.delivery !== undefined
  if (!isUnsent && !isUndecided(review)) return
  const reloaded = (await wasToldOfFailure(review, openWindowIds))
    ? new Refusal('CANCELLED', 'Countersign was reloaded, and the site was told that this had failed.')
    : undefined
  const cause = (isUnsent ? reloaded : (reloaded ?? endingAfterRestart(review)))?.toJSON()
  if (!cause) return
  await write<unknown>((writer) =>
    isUnsent ? fail(writer, review, 'DROPPED', cause.message) : endReview(writer, review, cause),
  ).catch(() => markUnrecorded(review.id, cause))
}

/** Runs when a worker starts. Session storage is empty if the browser has restarted, or the extension was reloaded. */
export async function recoverAfterStart(): Promise<void> {
  const [last, hadStarted] = await Promise.all([read(lastRow), hasStarted.get(), awaitPagesAgain()])
  rememberTime(last?.at ?? 0)
  await noticeClockChange()
  if (hadStarted) return
  const openWindowIds = await listWindowIds()
  const active = await read((reader) => Promise.all([withDuty(reader, 'review'), withDuty(reader, 'track')]))
  for (const review of active.flat()) await recover(review, openWindowIds)
  await hasStarted.set(true)
}
