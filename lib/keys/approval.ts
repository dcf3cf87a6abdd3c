import type { Hex } from 'viem'
import type { Block } from '../chain/rpc/blocks.ts'
import type { Action } from '../core/action/action.ts'
import { planExecution } from '../core/action/execution.ts'
import type { TypedData } from '../core/action/hash.ts'
import type { Transaction } from '../core/action/plan.ts'
import { Refusal } from '../core/action/refusal.ts'
import { now } from '../platform/clock.ts'
import { read, type Writer } from '../storage/database.ts'
import { executionIn, matchesHash, type ReviewIn } from '../storage/review.ts'
import { type Details, getReviewIn, ReviewMovedOn, transition, writeOrRefuse } from '../storage/review-transitions.ts'

// An approval is consumed once, durably, before any key is used. Only this file can make the value that says so.

/** A whole payload and never a digest, so that a signer with a screen can show what it signs. */
export type Signable =
  | { kind: 'transactions'; transactions: Transaction[] }
  | { kind: 'typedData'; typedData: TypedData }
  | { kind: 'text'; bytes: Hex }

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
 * Whether the transaction's type depends on the pinned block's header. Check 14 passes a tip that differs from the fee
 * cap only where there is a base fee, so such an action is EIP-1559 by its hashed fields alone.
 */
export const needsHeader = (action: Action) => action.max_fee_per_gas === action.max_priority_fee_per_gas

/** The payload follows from the review hash alone. `pinned` is the block that an action names, and must have its hash. */
function payloadOf({ subject, hash, caps }: ReviewIn<'approved' | 'signed'>, pinned: Block | undefined): Signable {
  if (!matchesHash(subject, hash)) throw new Refusal('HASH_MISMATCH', 'The request changed after it was approved.')
  if (subject.kind === 'message') {
    const { payload } = subject
    return payload.scheme === 'eip191'
      ? { kind: 'text', bytes: payload.bytes }
      : { kind: 'typedData', typedData: payload.typedData }
  }
  const { action } = subject
  // The plan depends only on whether there is a base fee, and not on its amount.
  const header = needsHeader(action) ? pinned : { hash: action.state_block_hash, baseFee: 0n }
  if (header?.hash !== action.state_block_hash) {
    throw new Refusal('STATE_STALE', `The pinned block ${action.state_block} has changed. Bind the action again.`)
  }
  return { kind: 'transactions', transactions: planExecution(action, executionIn({ subject, caps }), header) }
}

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
