import type { Block } from '../chain/rpc/blocks.ts'
import type { Signable } from '../core/action/signable.ts'
import { now } from '../platform/clock.ts'
import { read, type Writer } from '../storage/database.ts'
import type { ReviewIn } from '../storage/review.ts'
import { type Details, getReviewIn, ReviewMovedOn, transition, writeOrRefuse } from '../storage/review-transitions.ts'
import { payloadOf } from './payload.ts'

// An approval is consumed once, durably, before any key is used. Only this file can make the value that says so.

/** Only the type is exported, and the private field keeps any other object from passing for one. */
class ConsumedApproval {
  readonly #payload: Signable
  readonly review: ReviewIn<'signed'>

  constructor(review: ReviewIn<'signed'>, payload: Signable) {
    this.review = review
    this.#payload = payload
  }

  get payload(): Signable {
    return this.#payload
  }
}

export type { ConsumedApproval }

/**
 * Moves an approved review to `signed`, in one transaction that has reached the disk when this returns.
 * `lastChecks` runs inside that transaction. It throws a refusal, or returns what the journal is told.
 */
export function consumeApproval(
  id: string,
  pinned: Block | undefined,
  lastChecks: (writer: Writer, review: ReviewIn<'approved'>) => Promise<Details>,
): Promise<ConsumedApproval> {
  return writeOrRefuse(async (writer) => {
    const review = await getReviewIn(writer, id, 'approved')
    const details = await lastChecks(writer, review)
    const payload = payloadOf(review, pinned)
    const { subject } = review
    const base = { ...review, state: 'signed' as const, signedAt: now() }
    const signed: ReviewIn<'signed'> =
      subject.kind === 'action'
        ? { ...base, subject, delivery: { transactions: [], holdsNonce: true, sendable: true } }
        : { ...base, subject }
    return new ConsumedApproval(await transition(writer, review, signed, details), payload)
  }, 'strict')
}

/** For a worker that was stopped after it had consumed an approval, and before it had stored the signature. */
export async function resumeApproval(id: string, pinned: Block | undefined): Promise<ConsumedApproval> {
  const review = await read((reader) => getReviewIn(reader, id, 'signed'))
  if (review.duty !== 'review') throw new ReviewMovedOn('The signature was made already, or was withheld.')
  return new ConsumedApproval(review, payloadOf(review, pinned))
}
