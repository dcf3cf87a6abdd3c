import { outcomes } from '../action/refusal.ts'
import { invalidParams } from '../action/rpc-error.ts'
import { voided } from '../prompts/queue.ts'
import { hashesOf, replacementOf } from '../review/outcome.ts'
import { read } from '../store/database.ts'
import type { Review } from '../store/review.ts'

export async function reviewStatus(review: Review) {
  const { reason } = (await voided.get())[review.id] ?? {}
  if (reason) return { state: outcomes[reason] === 'BLOCK' ? 'blocked' : 'expired', reason, transaction_hashes: [] }
  const { state, failure, refusal, reconciliation } = review
  const difference = reconciliation?.verdict === 'outside' ? 'OUTSIDE_BOUNDS' : undefined
  const mined = await read((reader) => replacementOf(reader, review))
  const replaced_by = mined && {
    kind: mined.cancels ? 'cancel' : 'speed_up',
    transaction_hash: hashesOf(mined.review)[0],
  }
  return {
    replaced_by,
    state,
    reason: (failure ?? refusal)?.reason ?? difference,
    rule: refusal?.rule,
    transaction_hashes: hashesOf(review),
  }
}

export const alreadySigned = () =>
  invalidParams('params[0]: was already signed. Only the owner can try to cancel a sent transaction')
