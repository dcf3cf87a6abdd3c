import { canMove, type State } from '../action/states.ts'
import type { Reader, Writer } from '../store/database.ts'
import { kindOf, type Review } from '../store/review.ts'
import { append } from './journal.ts'

/** The review moved on while this work was under way, so the work is void. It is no fault. */
export class Overtaken extends Error {}

export type Details = Record<string, unknown>

export async function getReview(reader: Reader, id: string): Promise<Review> {
  const review = await reader.objectStore('reviews').get(id)
  if (!review) throw new Overtaken(`There is no review ${id}.`)
  return review
}

/** Journals something that happened to a review, and stores the review as it then is. */
export async function record(writer: Writer, review: Review, event: string, details: Details = {}): Promise<Review> {
  const { id, requester, intentId, hash, state } = review
  const about = { review: id, kind: kindOf(review), requester, intent_id: intentId, review_hash: hash }
  await append(writer, { event, ...about, ...(event === 'transition' && { state }), ...details })
  await writer.objectStore('reviews').put(review)
  return review
}

/** The only way that a review's state changes. `review` must have been read in this transaction. */
export function move(writer: Writer, review: Review, to: State, patch: Partial<Review> = {}, details: Details = {}) {
  if (!canMove(kindOf(review), review.state, to)) throw new Overtaken(`${review.state} does not lead to ${to}.`)
  return record(writer, { ...review, ...patch, state: to }, 'transition', { from: review.state, ...details })
}
