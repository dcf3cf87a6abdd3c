import type { Hex } from 'viem'
import type { SignedIntent } from '../core/action/fate.ts'
import { refusalError } from '../core/action/refusal.ts'
import { codes, RpcError } from '../core/action/rpc-error.ts'
import type { Failure } from '../core/action/states.ts'
import { outcomeOfIntent } from '../delivery/fate.ts'
import { signatureFor } from '../keys/signatures.ts'
import { until } from '../platform/changes.ts'
import { archivedSignatureOf } from '../storage/archived-reviews.ts'
import { type Reader, read } from '../storage/database.ts'
import { progressOf } from '../storage/proposal-progress.ts'
import type { Review } from '../storage/review.ts'
import { getLatestReview } from '../storage/review-transitions.ts'
import { rejection } from './queue/questions.ts'
import { unrecordedEndingOf } from './unrecorded.ts'

// What a requester that waits is told of its request.

/** The review that now answers a request. There is none while the request waits in the inbox. */
async function answeringReview(reader: Reader, id: string): Promise<Review | undefined> {
  const review = await getLatestReview(reader, id)
  const proposal = review.deferredTo && (await reader.objectStore('proposals').get(review.deferredTo))
  if (!proposal) return review
  const progress = await progressOf(reader, proposal)
  if (progress.stage === 'ended') throw proposal.refusal ? refusalError(proposal.refusal, proposal.hash) : rejection()
  return progress.stage === 'waiting' ? undefined : progress.review
}

const retryMs = 500

/** A review may still be signed while the database cannot be read, so its requester gets no error and keeps waiting. */
async function readPatiently(id: string): Promise<Review | undefined> {
  for (;;) {
    try {
      return await read((reader) => answeringReview(reader, id))
    } catch (error) {
      if (!(error instanceof DOMException)) throw error
      const refusal = await unrecordedEndingOf(id)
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

async function archivedIntent(requester: string, intentId: string): Promise<SignedIntent | undefined> {
  const { hash, outcome } = (await read((reader) => archivedSignatureOf(reader, requester, intentId))) ?? {}
  if (!hash || !outcome) return undefined
  const { fate, sent, made } = outcome
  return { review_hash: hash, carried_out: fate, transaction_hashes: fate === 'unknown' ? sent : made }
}

/** What became of an intent, if an action was signed under it. */
export async function signedIntent(requester: string, intentId: string): Promise<SignedIntent | undefined> {
  const outcome = await read((reader) => outcomeOfIntent(reader, requester, intentId))
  if (!outcome) return archivedIntent(requester, intentId)
  const { review, fate, made } = outcome
  const isOpen = fate === 'pending' || fate === 'unknown'
  return { review_hash: review.hash, carried_out: fate, transaction_hashes: isOpen ? hashesOf(review) : made }
}

/** Whether the journal records that a message's signature was given out. */
export const isReleased = ({ state, subject, duty, failure, refusal }: Review) =>
  state === 'signed' && subject.kind === 'message' && !duty && !failure && !refusal

function notSent(review: Review, { reason, message }: { reason: Failure; message: string }): RpcError {
  return new RpcError(codes.notSent, message, {
    reason,
    review_hash: review.hash,
    transaction_hashes: hashesOf(review),
  })
}

/** Resolves once a message is signed or an action's first transaction is sent, and throws if that will never be. */
export function outcomeOf(id: string): Promise<Review> {
  return until(async () => {
    const review = await readPatiently(id)
    if (!review) return undefined
    const { state, retry, failure, hash } = review
    if (state === 'rejected' || retry === 'declined') throw rejection()
    const refusal = (await unrecordedEndingOf(review.id)) ?? (retry === 'offered' ? undefined : review.refusal)
    if (refusal) throw refusalError(refusal, hash)
    const progress = review.delivery?.transactions[0]?.progress
    if (isReleased(review) || progress === 'accepted' || progress === 'mined') return review
    if (failure) throw notSent(review, failure)
    return undefined
  })
}

export async function signatureOf(review: Review): Promise<Hex> {
  const signature = await signatureFor(review.id)
  if (signature) return signature
  const message =
    'The message was signed, but the wallet keeps only its latest signatures, until the browser closes. Ask again.'
  throw notSent(review, { reason: 'DROPPED', message })
}
