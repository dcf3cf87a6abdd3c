import { decodeCalls } from '../chain/bind/context.ts'
import type { Draft } from '../chain/bind/draft.ts'
import { type Reason, Refusal } from '../core/action/refusal.ts'
import { invalidParams } from '../core/action/rpc-error.ts'
import { parseAmount } from '../core/action/user-input.ts'
import type { FeeLevel } from '../core/card/model.ts'
import { unitOf } from '../core/card/values.ts'
import { isLowerable, lowerAllowance } from '../core/decode/allowance.ts'
import { limitsOfKind } from '../core/decode/limits.ts'
import { read } from '../storage/database.ts'
import { isWalletBound, type RequestScope, type Review } from '../storage/review.ts'
import { getReview, writeOrRefuse } from '../storage/review-transitions.ts'
import { bindReview } from './binding.ts'
import { lookUpNames } from './card.ts'
import { fetchHead, openReviewContext } from './context.ts'
import { toRefusal, unwrap } from './facts.ts'
import { inspect } from './pipeline.ts'
import { rebind, unbound } from './rebind.ts'
import { inOwnersWords } from './units.ts'

// What the owner can do to a card besides answering it. A successor that is refused ends the whole request, so each of
// these is tried in a dry run first. If that fails, the owner gets an error and the card stays.

function requireRebindable(review: Review, change?: Partial<Draft>): Review {
  if (!isWalletBound(review)) throw invalidParams('The requester bound this action, so only it can change it.')
  if (review.subject.proposal && change) throw invalidParams('A proposal cannot be edited.')
  if (review.state !== 'in_review' && review.retry !== 'offered') throw invalidParams('This review has ended.')
  return review
}

export async function dryRun(
  review: RequestScope & Pick<Review, 'subject' | 'notes'>,
  change?: Partial<Draft>,
): Promise<void> {
  const context = await openReviewContext(review)
  await inspect(context, await bindReview(context, { ...review, subject: unbound(review.subject, change) }), 'dryRun')
}

/** These say nothing against the request, and may be gone at the next try. */
const outages: Reason[] = ['SIMULATION_UNAVAILABLE', 'PROVIDER_CONFLICT', 'POLICY_UNAVAILABLE', 'STATE_STALE']

/** "Review again", or with `change` an edit of a card that is open. */
export async function reviewAgain(id: string, change?: Partial<Draft>): Promise<void> {
  const review = requireRebindable(await read((reader) => getReview(reader, id)), change)
  const refusal = await dryRun(review, change).then(() => undefined, toRefusal)
  if (refusal && (change || outages.includes(refusal.reason))) {
    const cause = await inOwnersWords(review.chainId, refusal.message)
    const isOutage = outages.includes(refusal.reason)
    throw invalidParams(
      isOutage ? `${cause} Try again in a moment.` : `With this change the request would not go through. ${cause}`,
    )
  }
  await writeOrRefuse(async (writer) => {
    const stored = requireRebindable(await getReview(writer, id), change)
    await rebind(writer, stored, new Refusal('SUPERSEDED', 'The owner had it bound again.'), { change })
  })
}

export const changeFee = (id: string, feeLevel: FeeLevel) => reviewAgain(id, { feeLevel, fees: undefined })

/** `typed` is in the units that the card shows. */
export async function lowerAllowanceOf(id: string, index: number, typed: string): Promise<void> {
  const review = await read((reader) => getReview(reader, id))
  const calls = (review.subject.kind === 'action' && review.subject.draft?.calls) || []
  const call = calls[index]
  const context = await openReviewContext(review)
  const [reading] = call
    ? await decodeCalls(unwrap(context.chain), await fetchHead(context), review.account, [call])
    : []
  const [grant] = reading && isLowerable(reading) ? limitsOfKind([reading], 'grant') : []
  if (!call || !grant) throw invalidParams('This call has no allowance that can be lowered.')

  const { decimals = 0 } = unitOf(await lookUpNames(context, [grant.asset], []), grant.asset)
  const { asked = call.calldata } = call
  const calldata = lowerAllowance(asked, parseAmount(typed, decimals))
  if (!calldata) throw invalidParams('An allowance can only be lowered here, and that is more than was asked for.')
  // The requester's gas limit was for its own calldata, so the wallet chooses a new one.
  await reviewAgain(id, { calls: calls.with(index, { ...call, calldata, asked, gas_limit: undefined }) })
}
