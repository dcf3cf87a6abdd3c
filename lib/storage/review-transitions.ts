import type { Hex } from 'viem'
import { outcomes, type Reason, Refusal, type RefusalJson } from '../core/action/refusal.ts'
import { RpcError } from '../core/action/rpc-error.ts'
import { canMove, type State } from '../core/action/states.ts'
import { type Reader, type WriteMode, type Writer, write } from './database.ts'
import { countBytes } from './flood-limits.ts'
import { groupOf } from './journal/groups.ts'
import { append } from './journal/journal.ts'
import { isIn, isWalletBound, kindOf, type Review, type ReviewIn, type Unsigned } from './review.ts'
import { policyVersion } from './settings/commit.ts'

// A review changes only here, and each change is journalled in the transaction that stores it.

/** The review moved on while some work on it was under way. That work is dropped, and nothing has gone wrong. */
export class ReviewMovedOn extends Error {}

/** The fields that a journal entry has besides its event. */
export type Details = Record<string, unknown>

/** A write that a review depends on. If the database fails it, the request is refused. */
export async function writeOrRefuse<Result>(work: (writer: Writer) => Promise<Result>, mode: WriteMode = 'relaxed') {
  try {
    return await write(work, mode)
  } catch (error) {
    if (error instanceof Refusal || error instanceof RpcError || error instanceof ReviewMovedOn) throw error
    console.error(error)
    throw new Refusal('JOURNAL_UNAVAILABLE', 'The journal cannot be written, and nothing is signed without a record.')
  }
}

export async function getReview(reader: Reader, id: string): Promise<Review> {
  const review = await reader.objectStore('reviews').get(id)
  if (!review) throw new ReviewMovedOn(`There is no review ${id}.`)
  return review
}

export async function getReviewIn<States extends State>(reader: Reader, id: string, ...states: States[]) {
  const review = await getReview(reader, id)
  if (!isIn(review, ...states)) throw new ReviewMovedOn(`The review ${id} is ${review.state}.`)
  return review as ReviewIn<States>
}

/** Follows a review that was bound again to the successor that now answers its request. */
export async function getLatestReview(reader: Reader, id: string): Promise<Review> {
  const review = await getReview(reader, id)
  return typeof review.retry === 'object' ? getLatestReview(reader, review.retry.successor) : review
}

export const reviewsOfIntent = async (reader: Reader, requester: string, intentId: string) =>
  reader.objectStore('reviews').index('intent').getAll([requester, intentId])

export const reviewsOfHash = async (reader: Reader, requester: string, hash: Hex) =>
  reader.objectStore('reviews').index('hash').getAll([requester, hash])

/** Journals an event, and stores the review as it is after that event. */
export async function recordEvent<Of extends Review>(writer: Writer, review: Of, event: string, details: Details = {}) {
  const { id, requester, intentId, hash, state } = review
  const about = { review: id, kind: kindOf(review), requester, intent_id: intentId, review_hash: hash }
  await append(writer, { event, ...about, ...(event === 'transition' && { state }), ...details })
  await writer.objectStore('reviews').put(review)
  return review
}

/** The only way in which a review's state changes. `from` must have been read in this transaction. */
export function transition<To extends Review>(writer: Writer, from: Review, to: To, details: Details = {}) {
  if (!canMove(kindOf(from), from.state, to.state))
    throw new ReviewMovedOn(`${from.state} does not lead to ${to.state}.`)
  return recordEvent(writer, to, 'transition', { from: from.state, ...details })
}

/** The requester or the owner caused these two, so there is nothing to tell the owner and nothing to retry. */
export const isWithdrawal = (reason: Reason) => reason === 'SUPERSEDED' || reason === 'CANCELLED'

/** What the journal is told of a refusal. The policy version is the one in force, unless it cannot be read. */
export async function refusalDetails(reader: Reader, chainId: number, refusal: RefusalJson): Promise<Details> {
  const policy_version = await policyVersion(reader, chainId).catch(() => undefined)
  const offers = { unread: undefined, unknownAddresses: undefined, exception: undefined }
  return { outcome: outcomes[refusal.reason], ...refusal, ...offers, policy_version }
}

type Ending = { mayOfferRetry?: boolean; deferredTo?: string; details?: Details }

/**
 * Ends a review without a signature, by a refusal or by the owner's Reject. With `mayOfferRetry`, a card that the
 * wallet bound and that has gone stale stays in the queue and offers "Review again". Ending it again closes that offer.
 */
export async function endReview(
  writer: Writer,
  review: Review,
  cause: RefusalJson | 'rejected',
  { mayOfferRetry = false, deferredTo, details }: Ending = {},
): Promise<Review> {
  // `transition` throws if the review has been signed or has ended.
  const unsigned: Unsigned = review
  if (cause === 'rejected') {
    if (review.retry === 'offered')
      return recordEvent(writer, { ...review, retry: 'declined', duty: undefined }, 'declined')
    return transition(writer, review, { ...unsigned, state: 'rejected', duty: undefined, unanswered: undefined })
  }
  const entry = { ...(await refusalDetails(writer, review.chainId, cause)), ...details }
  const hasLapsed = cause.reason === 'EXPIRED' && review.subject.lapsesAt !== undefined
  const isFinal = !mayOfferRetry || isWithdrawal(cause.reason) || hasLapsed
  if (isFinal && review.retry === 'offered') {
    return recordEvent(writer, { ...review, refusal: cause, retry: undefined, duty: undefined }, 'withdrawn', entry)
  }
  const offersRetry = !isFinal && isWalletBound(review) && review.shownAt
  const next = offersRetry ? { retry: 'offered' as const } : { duty: undefined }
  const ended: Review =
    outcomes[cause.reason] === 'BLOCK'
      ? { ...unsigned, state: 'blocked', refusal: cause, duty: undefined }
      : { ...unsigned, state: 'expired', refusal: cause, deferredTo, ...next }
  await transition(writer, review, ended, entry)
  await countBytes(writer, review.requester, (await groupOf(writer, review.id))?.bytes ?? 0)
  return ended
}
