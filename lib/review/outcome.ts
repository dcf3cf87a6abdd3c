import type { Hex } from 'viem'
import { refusalError } from '../action/refusal.ts'
import { codes, RpcError } from '../action/rpc-error.ts'
import { getReview } from '../journal/transitions.ts'
import { rejection } from '../prompts/questions.ts'
import { voided } from '../prompts/queue.ts'
import { until } from '../store/changes.ts'
import { type Reader, read } from '../store/database.ts'
import type { Review } from '../store/review.ts'

/** A request outlives a review that is bound again. */
export async function latestOf(reader: Reader, id: string): Promise<Review> {
  const review = await getReview(reader, id)
  return typeof review.retry === 'object' ? latestOf(reader, review.retry.successor) : review
}

/** The transactions that were sent or still may be. */
export function hashesOf({ delivery }: Review): Hex[] {
  const live = delivery?.transactions.filter(({ progress }) => progress !== 'unsent' || delivery.sendable)
  return live?.map(({ hash }) => hash) ?? []
}

/** The owner's speed-up or cancellation that was mined in a review's place. */
export async function replacementOf(reader: Reader, { outbidBy = [] }: Review) {
  const rivals = await Promise.all(outbidBy.map((id) => getReview(reader, id)))
  const review = rivals.find(({ delivery }) => delivery?.transactions[0]?.receipt)
  return review && { review, cancels: review.subject.kind === 'action' && review.subject.replaces?.cancels === true }
}

/** Resolves once a message is signed or an action's first transaction is sent, and throws if that will never be. */
export function outcomeOf(id: string): Promise<Review> {
  return until(async () => {
    const review = await read((reader) => latestOf(reader, id))
    const { state, retry, failure, hash } = review
    if (state === 'rejected' || retry === 'declined') throw rejection()
    const refusal = (await voided.get())[review.id] ?? (retry === 'offered' ? undefined : review.refusal)
    if (refusal) throw refusalError(refusal, hash)
    const progress = review.delivery?.transactions[0]?.progress
    if (review.signature || progress === 'accepted' || progress === 'mined') return review
    if (!failure) return undefined
    const data = { reason: failure.reason, review_hash: hash, transaction_hashes: hashesOf(review) }
    throw new RpcError(codes.notSent, failure.message, data)
  })
}
