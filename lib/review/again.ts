import { outcomes, Refusal } from '../action/refusal.ts'
import { invalidParams } from '../action/rpc-error.ts'
import type { Draft } from '../bind/draft.ts'
import { type Details, getReview, record } from '../journal/transitions.ts'
import type { Writer } from '../store/database.ts'
import { isWalletBound, mandateOf, type Review, type Subject } from '../store/review.ts'
import { end } from './endings.ts'
import { journalled } from './faults.ts'
import { receive } from './intake.ts'

// What the wallet bound, it can bind again. The successor is a new review with a new hash, and passes every check.

function unbound(subject: Subject, change: Partial<Draft>): Subject {
  if (subject.kind === 'message') return { ...subject, message: undefined }
  return { ...subject, action: undefined, draft: subject.draft && { ...subject.draft, ...change } }
}

/** Ends `review` with `cause`, if it has not ended, and passes its place and its waiting requests on. */
export async function succeed(
  writer: Writer,
  review: Review,
  cause: Refusal,
  change: Partial<Draft> = {},
  trace: Details = {},
) {
  const ended = review.retry === 'offered' ? review : await end(writer, review, cause.toJSON(), true, trace)
  const { id, requester, intentId, chainId, account, notes, subject, place } = ended
  const asking = { requester, intentId, chainId, account, notes, request: id, subject: unbound(subject, change) }
  const { id: successor } = await receive(writer, asking, place)
  await record(writer, { ...ended, retry: { successor }, duty: undefined }, 'rebound', { successor })
}

const maxRebindings = 2

/** A binding of the wallet's own that went stale during its checks is made again, unless that keeps happening. */
export async function rebind({ id, subject }: Review, cause: Refusal, trace: Details): Promise<boolean> {
  const fixesNonce = subject.kind === 'action' && subject.draft?.nonce !== undefined
  const wouldRecur = cause.reason === 'CANCELLED' || cause.reason === 'STATE_CHANGED'
  if (fixesNonce || outcomes[cause.reason] !== 'EXPIRE' || wouldRecur) return false
  return journalled(async (writer) => {
    const review = await getReview(writer, id)
    const revisions = await writer.objectStore('reviews').index('intent').getAll([review.requester, review.intentId])
    const failures = revisions.filter(({ refusal, card }) => refusal && !card).length
    if (!isWalletBound(review) || failures >= maxRebindings) return false
    await succeed(writer, review, cause, {}, trace)
    return true
  })
}

/** "Review again", or an edit of a card that is open. */
export function reviewAgain(id: string, change: Partial<Draft> = {}): Promise<void> {
  return journalled(async (writer) => {
    const review = await getReview(writer, id)
    if (!isWalletBound(review)) throw invalidParams('The requester bound this action, so only it can change it.')
    if (mandateOf(review) && Object.keys(change).length > 0) throw invalidParams('A proposal cannot be edited.')
    if (review.state !== 'in_review' && review.retry !== 'offered') throw invalidParams('This review has ended.')
    await succeed(writer, review, new Refusal('SUPERSEDED', 'The owner had it bound again.'), change)
  })
}
