import type { Hex } from 'viem'
import type { Action } from '../core/action/action.ts'
import { planExecution } from '../core/action/execution.ts'
import { Refusal } from '../core/action/refusal.ts'
import type { Signable } from '../core/action/signable.ts'
import { type BoundSubject, type CardFields, executionIn, matchesHash } from '../storage/review.ts'

/**
 * Whether the transaction's type depends on the pinned block's header. Check 14 passes a tip that differs from the fee
 * cap only where there is a base fee, so such an action is EIP-1559 by its hashed fields alone.
 */
export const needsHeader = (action: Action) => action.max_fee_per_gas === action.max_priority_fee_per_gas

export type Header = { hash: Hex; baseFee: bigint | undefined }

type Hashed = { subject: BoundSubject; hash: Hex } & Pick<CardFields, 'caps'>

/** The payload follows from the review hash alone. `pinned` is the block that an action names, and must have its hash. */
export function payloadOf({ subject, hash, caps }: Hashed, pinned: Header | undefined): Signable {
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
