import { browser } from 'wxt/browser'
import { Refusal } from '../action/refusal.ts'
import { append, lastRow } from '../journal/journal.ts'
import { getReview, Overtaken, record } from '../journal/transitions.ts'
import { voided } from '../prompts/queue.ts'
import { advanceVersion } from '../settings/commit.ts'
import { acceptSystemTime, now, rememberTime, setBackBy } from '../store/clock.ts'
import { read, withDuty, write } from '../store/database.ts'
import { boundOf, isUndecided, isWalletBound, type Review } from '../store/review.ts'
import { sessionValue } from '../store/session.ts'
import { asSent, fail, unsendable } from '../track/delivery.ts'
import { end, refuse } from './endings.ts'
import { expireOverdue } from './inbox/endings.ts'
import { expiryOf, policyChangeOf } from './standing.ts'

// What ends a review with nobody touching it: time, a change of settings, a restart.

/** One that the wallet bound and has not shown is left alone: it is bound again when its turn comes. */
const canLapse = (review: Review) =>
  review.state === 'in_review' || (review.state === 'allowed' && !isWalletBound(review))

let timer: ReturnType<typeof setTimeout> | undefined
let alarmAt: number | undefined

/** Voids the reviews that have expired or outlived their policy, and has `wake` called when the next will. */
export async function voidLapsed(reviews: Review[], wake: () => void): Promise<void> {
  let nextAt = Number.POSITIVE_INFINITY
  for (const review of reviews.filter(canLapse)) {
    const bound = boundOf(review)
    const lapse = bound && (expiryOf(bound) ?? (await read((reader) => policyChangeOf(reader, bound))))
    if (lapse) await refuse(review, lapse)
    else if (bound) nextAt = Math.min(nextAt, bound.expires_at * 1000)
  }
  clearTimeout(timer)
  if (!Number.isFinite(nextAt)) return
  timer = setTimeout(wake, nextAt - now())
  if (alarmAt !== nextAt) await browser.alarms.create('expiry', { when: nextAt })
  alarmAt = nextAt
}

/** Less than this is a clock being corrected, and `now` simply waits for it to catch up. */
const toleratedSetBackMs = 120_000

/** After the clock was set back, times cannot be compared across the jump, so all that was bound before it is void. */
export async function noticeClockChange(): Promise<void> {
  const byMs = setBackBy()
  if (byMs <= toleratedSetBackMs) return
  await write(async (writer) => {
    await advanceVersion(writer, 'all')
    for (const each of [...(await withDuty(writer, 'track')), ...(await withDuty(writer, 'watch'))]) {
      if (each.delivery?.sendable) await record(writer, unsendable(asSent(each).review), 'halted')
    }
    await expireOverdue(writer)
    acceptSystemTime()
    await append(writer, { event: 'clock_set_back', by_ms: byMs })
  })
}

/** Journals the endings that the database could not take when they happened. */
export async function recordVoided(): Promise<void> {
  for (const [id, refusal] of Object.entries(await voided.get())) {
    try {
      await write(async (writer) => {
        const review = await getReview(writer, id)
        if (review.delivery) await fail(writer, asSent(review).review, 'DROPPED', refusal.message)
        else if (review.state === 'signed') await record(writer, { ...review, refusal, duty: undefined }, 'withheld')
        else await end(writer, review, refusal, true)
      })
    } catch (error) {
      if (!(error instanceof Overtaken)) return
    }
    await voided.update(({ [id]: _, ...others }) => others)
  }
}

const hasStarted = sessionValue('started', false)

/** Once the browser has restarted, no page waits for an answer: only a card that is still valid is kept. */
export async function resume(): Promise<void> {
  const [last, hadStarted] = await Promise.all([read(lastRow), hasStarted.get()])
  rememberTime(last?.at ?? 0)
  await noticeClockChange()
  if (hadStarted) return
  for (const review of (await read((reader) => withDuty(reader, 'review'))).filter(isUndecided)) {
    const bound = boundOf(review)
    if (!isWalletBound(review) || (bound && !review.retry && !expiryOf(bound))) continue
    const cause = (bound && expiryOf(bound)) ?? new Refusal('CANCELLED', 'The browser was closed.')
    await write((writer) => end(writer, review, cause.toJSON(), true))
  }
  await hasStarted.set(true)
}
