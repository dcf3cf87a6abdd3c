import type { Hex } from 'viem'
import { refusalError } from '../action/refusal.ts'
import { codes, RpcError } from '../action/rpc-error.ts'
import { getReview } from '../journal/transitions.ts'
import { rejection } from '../prompts/questions.ts'
import { voided } from '../prompts/queue.ts'
import { until } from '../store/changes.ts'
import { type Reader, read } from '../store/database.ts'
import type { Review } from '../store/review.ts'
import { progressOf } from './inbox/progress.ts'
import { latestOf } from './successors.ts'

/** The review that now answers for a request. There is none while it waits in the inbox. */
async function answererOf(reader: Reader, id: string): Promise<Review | undefined> {
  const review = await latestOf(reader, id)
  const filed = review.deferredTo && (await reader.objectStore('proposals').get(review.deferredTo))
  if (!filed) return review
  const progress = await progressOf(reader, filed)
  if (progress.stage === 'ended') throw filed.refusal ? refusalError(filed.refusal, filed.hash) : rejection()
  return progress.stage === 'waiting' ? undefined : progress.review
}

const retryMs = 500

/** A database that cannot be read says nothing of a review, which may still be signed. So its requester waits on. */
async function readAnswerer(id: string): Promise<Review | undefined> {
  for (;;) {
    try {
      return await read((reader) => answererOf(reader, id))
    } catch (error) {
      if (!(error instanceof DOMException)) throw error
      const refusal = (await voided.get())[id]
      if (refusal) throw refusalError(refusal)
      await new Promise((resolve) => setTimeout(resolve, retryMs))
    }
  }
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
    const review = await readAnswerer(id)
    if (!review) return undefined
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
