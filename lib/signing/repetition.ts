import type { Block } from '../chain/rpc/blocks.ts'
import type { Action, Bounds } from '../core/action/action.ts'
import type { GuardTerms } from '../core/action/guard/terms.ts'
import { smaller } from '../core/action/simulation.ts'
import { asSent } from '../delivery/status.ts'
import { read } from '../storage/database.ts'
import { executionIn, type Replaced } from '../storage/review.ts'
import { getReview } from '../storage/review-transitions.ts'
import type { ReviewContext } from './context.ts'
import { leastTerms } from './guard/terms.ts'

// A replacement is spared the policy and the approvers, so it is bound as the original was, and not by today's prices.

/** It is empty unless the replacement speeds up a guarded transaction. */
export type Repetition = { bounds?: Bounds; terms?: GuardTerms }

export async function repetitionOf({ review, cancels }: Replaced): Promise<Repetition> {
  const original = asSent(await read((reader) => getReview(reader, review)))
  if (cancels || executionIn(original).kind !== 'guarded') return {}
  const { send_max, receive_min, grant_max } = original.subject.action
  // A balance that capped a check may have grown since, and the check must not grow with it.
  const capped = send_max.map(({ asset, amount }) => ({
    asset,
    amount: smaller(amount, original.caps?.find((cap) => cap.asset === asset)?.amount ?? amount),
  }))
  return { bounds: { send_max: capped, receive_min, grant_max }, terms: original.subject.guard }
}

/** The original's terms by today's clock. What was sent as it is, is sent so again, even if the guard has come on. */
export async function termsToRepeat(
  context: ReviewContext,
  { terms }: Repetition,
  { calls }: Action,
  block: Block,
): Promise<GuardTerms> {
  const least = await leastTerms(context, block)
  const plain = calls.map(({ target, method }) => ({ target, method }))
  return terms ? { ...terms, clock_offset: least.clock_offset } : { ...least, plain }
}
