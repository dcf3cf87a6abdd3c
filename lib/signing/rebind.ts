import type { Draft } from '../chain/bind/draft.ts'
import { outcomes, type Refusal } from '../core/action/refusal.ts'
import type { Writer } from '../storage/database.ts'
import { isWalletBound, type Review, type Subject } from '../storage/review.ts'
import type { Details } from '../storage/review-transitions.ts'
import {
  endReview,
  getReview,
  getReviewIn,
  recordEvent,
  reviewsOfIntent,
  writeOrRefuse,
} from '../storage/review-transitions.ts'
import { Lapsed } from './deadline.ts'
import { receive } from './intake.ts'

// What the wallet bound, it can bind again. The successor is a new review with a new hash, and passes every check.

export function unbound(subject: Subject, change?: Partial<Draft>): Subject {
  if (subject.kind === 'message') return { ...subject, message: undefined }
  return {
    ...subject,
    action: undefined,
    guard: undefined,
    approveBy: undefined,
    draft: subject.draft && { ...subject.draft, ...change },
  }
}

type Rebinding = { change?: Partial<Draft>; details?: Details }

/** Ends `review` with `cause`, unless it has ended, and gives its place and its waiting requests to a successor. */
export async function rebind(writer: Writer, review: Review, cause: Refusal, { change, details }: Rebinding = {}) {
  if (review.retry !== 'offered') await endReview(writer, review, cause.toJSON(), { details })
  const ended = await getReviewIn(writer, review.id, 'expired')
  const { id, requester, intentId, chainId, account, notes, subject, place } = ended
  const request = { requester, intentId, chainId, account, notes, callId: id, subject: unbound(subject, change) }
  const { id: successor } = await receive(writer, request, place)
  await recordEvent(writer, { ...ended, retry: { successor }, duty: undefined }, 'rebound', { successor })
}

const maxRebindings = 2

/** A binding of the wallet's own that went stale during its checks is made again, unless that keeps happening. */
export async function rebindIfStale({ id, subject }: Review, cause: Refusal, details: Details): Promise<boolean> {
  const fixesNonce = subject.kind === 'action' && subject.draft?.nonce !== undefined
  const wouldRecur = ['CANCELLED', 'STATE_CHANGED', 'LIMIT_REACHED'].includes(cause.reason) || cause instanceof Lapsed
  if (fixesNonce || outcomes[cause.reason] !== 'EXPIRE' || wouldRecur) return false
  return writeOrRefuse(async (writer) => {
    const review = await getReview(writer, id)
    const revisions = await reviewsOfIntent(writer, review.requester, review.intentId)
    const failures = revisions.filter(({ refusal, card }) => refusal && !card).length
    if (!isWalletBound(review) || failures >= maxRebindings) return false
    await rebind(writer, review, cause, { details })
    return true
  }).catch(() => false)
}
