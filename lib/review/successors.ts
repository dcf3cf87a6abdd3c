import { getReview } from '../journal/transitions.ts'
import type { Reader } from '../store/database.ts'
import type { Review } from '../store/review.ts'

/** A request outlives a review that is bound again. */
export async function latestOf(reader: Reader, id: string): Promise<Review> {
  const review = await getReview(reader, id)
  return typeof review.retry === 'object' ? latestOf(reader, review.retry.successor) : review
}
