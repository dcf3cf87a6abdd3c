import { maxProposalSeconds, proposalOf } from '../core/action/proposal.ts'
import { Refusal } from '../core/action/refusal.ts'
import { RpcError } from '../core/action/rpc-error.ts'
import { smaller } from '../core/action/simulation.ts'
import { summaryOf } from '../core/card/proposal.ts'
import { deadlinesOf } from '../core/decode/reading.ts'
import type { ApprovalRequest } from '../core/policy/approval-request.ts'
import { feeCapOn } from '../core/policy/comparison.ts'
import type { Stake } from '../core/policy/safeguards.ts'
import { nowSeconds } from '../platform/clock.ts'
import { notifyOfProposal } from '../platform/toolbar.ts'
import type { Writer } from '../storage/database.ts'
import { requireInboxRoom } from '../storage/flood-limits.ts'
import { countLive, getLiveProposal, getProposalBody, listLive } from '../storage/proposal-progress.ts'
import { awaitApproversIfNeeded, putInInbox } from '../storage/proposal-transitions.ts'
import { type Review, replacedReviewOf } from '../storage/review.ts'
import { endReview, getReview, writeOrRefuse } from '../storage/review-transitions.ts'
import { drawEffects } from './card.ts'
import type { ReviewContext } from './context.ts'
import { refuse } from './endings.ts'
import { feeOf, rulesOf, stakeOf } from './exposure.ts'
import type { Facts } from './facts.ts'
import { mustBeAtomic } from './guard/atomic.ts'

// A request that the wallet bound, and that the policy wants approvers for, becomes a proposal and waits for them.

/** Gas may cost more by the time that the approvers have signed, so the proposal allows this many times today's fee. */
const feeRoom = 3n

/** The request's own next deadline, unless the longest wait that the inbox allows ends sooner. */
function deadlineOf(own: bigint[]): number {
  const now = BigInt(nowSeconds())
  return Number(own.filter((each) => each > now).reduce(smaller, now + BigInt(maxProposalSeconds)))
}

function approvalRequestOf(facts: Facts): ApprovalRequest {
  const { effects, scope } = facts
  if (effects.kind === 'policyChange') throw new Error("An approver's own signature needs no approvers.")
  if (effects.kind === 'message') {
    const { message, payload, reading } = effects
    return { message: { ...message, expires_at: deadlineOf(reading.deadline ? [reading.deadline] : []) }, payload }
  }
  const [roomy, cap] = [feeRoom * feeOf(effects), feeCapOn(rulesOf(facts).max_fee, scope.chainId)]
  const max_fee = cap === undefined ? roomy : smaller(roomy, BigInt(cap))
  return { proposal: proposalOf(effects.action, { max_fee, deadline: deadlineOf(deadlinesOf(effects.readings)) }) }
}

/** A page that was reloaded asks for its signature again, and must not lose the approvals collected for it. */
async function findSameMessage(writer: Writer, review: Review, request: ApprovalRequest): Promise<string | undefined> {
  if (!('message' in request)) return undefined
  for (const { proposal } of await listLive(writer)) {
    const isSameScope = (['requester', 'chainId', 'account'] as const).every((key) => proposal[key] === review[key])
    const held = isSameScope ? (await getProposalBody(writer, proposal.id))?.petition : undefined
    if (held && 'message' in held && held.message.digest === request.message.digest) return proposal.id
  }
  return undefined
}

async function requireRoomToWait(writer: Writer, requester: string): Promise<void> {
  const waiting = await countLive(writer, requester)
  try {
    await requireInboxRoom(writer, requester, waiting)
  } catch (error) {
    if (!(error instanceof RpcError)) throw error
    const message = `This needs approvers, and cannot wait for them. ${error.message}`
    throw new Refusal('POLICY_DENIED', message, { rule: 'approvers' })
  }
}

/** For a proposal that was opened: the policy has come to want approvers, or those who signed are no longer listed. */
async function returnToInbox(review: Review, proposalId: string, stake: Stake): Promise<void> {
  await writeOrRefuse(async (writer) => {
    const live = await getLiveProposal(writer, proposalId)
    if (live) await awaitApproversIfNeeded(writer, { ...live.proposal, stake })
  })
  await refuse(review, new Refusal('POLICY_CHANGED', 'It needs more approvers before it can be signed.'))
}

export async function deferToInbox(context: ReviewContext, review: Review, facts: Facts): Promise<void> {
  const { id, requester, notes } = review
  const stake = stakeOf(facts)
  // A proposal gets a new nonce when it is opened, so it would be made as well as the transaction that it should replace.
  if (replacedReviewOf(review)) {
    const message =
      'This needs approvers, and a replacement cannot wait for them. Cancel the pending transaction first.'
    throw new Refusal('POLICY_DENIED', message, { rule: 'approvers' })
  }
  if (facts.proposal) return returnToInbox(review, facts.proposal.id, stake)
  const { card, payments } = await drawEffects(context, facts)
  const [request, summary] = [approvalRequestOf(facts), summaryOf(card)]
  await writeOrRefuse(async (writer) => {
    let deferredTo = await findSameMessage(writer, review, request)
    if (!deferredTo) await requireRoomToWait(writer, requester)
    const shown = { summary, payments, tokens: context.trace.tokens }
    deferredTo ??= (await putInInbox(writer, { request, notes, stake, ...shown, isAtomic: mustBeAtomic(review) })).id
    const moved = new Refusal('SUPERSEDED', 'It went to the inbox, to wait for approvers.').toJSON()
    await endReview(writer, await getReview(writer, id), moved, { deferredTo, details: { successor: deferredTo } })
  }, 'strict')
  await notifyOfProposal(requester)
}
