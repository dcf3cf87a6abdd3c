import type { Hex } from 'viem'
import { isAgent } from '../../../core/action/agent.ts'
import type { NonceWinner } from '../../../core/action/fate.ts'
import { keepsProposalOpen, mayExpireFirst } from '../../../core/action/proposal.ts'
import { outcomes } from '../../../core/action/refusal.ts'
import type { Duplicate, Original } from '../../../core/card/duplicates.ts'
import type { Mark, PayingRequest } from '../../../core/policy/likeness.ts'
import { outcomeOnChain } from '../../../delivery/fate.ts'
import { hurry } from '../../../delivery/tracker.ts'
import { duplicateFinder } from '../../../signing/duplicates.ts'
import { hashesOf } from '../../../signing/outcome.ts'
import { unrecordedEndingOf } from '../../../signing/unrecorded.ts'
import { limitWaitsOf } from '../../../storage/budget.ts'
import { type Reader, read } from '../../../storage/database.ts'
import type { StoredProposal } from '../../../storage/proposal.ts'
import { isLive, type Progress, wasSigned } from '../../../storage/proposal-progress.ts'
import { type Review, reasonOf } from '../../../storage/review.ts'
import type { ArchivedReview } from '../../../storage/schema.ts'
import { isPausedAgent } from '../../../storage/settings/agents.ts'
import type { Caller } from '../caller.ts'

// What a requester is told of where its own request stands.

const replacementOf = (winner: NonceWinner | undefined) =>
  winner && { kind: winner.isSameCall ? 'speed_up' : 'cancel', transaction_hash: winner.hash }

export function archivedStatus({ state, reason, hash, outcome }: ArchivedReview, asked: Hex) {
  const failed = state === 'failed' ? outcome : undefined
  return {
    replaced_by: replacementOf(failed?.winner),
    carried_out: failed?.fate,
    final: (outcome && outcome.fate !== 'unknown') || undefined,
    state,
    reason,
    transaction_hashes: outcome?.sent ?? [],
    review_hash: asked === hash ? undefined : hash,
  }
}

export async function reviewStatus(review: Review) {
  const { reason } = (await unrecordedEndingOf(review.id)) ?? {}
  if (reason)
    return {
      state: outcomes[reason] === 'BLOCK' ? ('blocked' as const) : ('expired' as const),
      reason,
      transaction_hashes: [],
    }
  const { state, failure, refusal } = review
  const outcome = failure && review.delivery && (await read((reader) => outcomeOnChain(reader, review)))
  if (review.delivery && review.duty) hurry(review.account)
  return {
    replaced_by: replacementOf(outcome?.winner),
    carried_out: outcome?.fate,
    final: (review.delivery && !review.duty && outcome?.fate !== 'unknown') || undefined,
    state,
    reason: reasonOf(review),
    rule: refusal?.rule,
    transaction_hashes: hashesOf(review),
  }
}

/** A proposal that can still be signed is never reported as ended, or its requester might propose it again. */
export async function proposalStatus(progress: Progress) {
  const { state, refusal } = progress.proposal
  const storedStatus = { state, reason: refusal?.reason, transaction_hashes: [] }
  if (progress.stage !== 'reviewing' && progress.stage !== 'decided') return storedStatus
  const { review } = progress
  const unrecorded = await unrecordedEndingOf(review.id)
  if (unrecorded && keepsProposalOpen(unrecorded.reason) && !wasSigned(progress)) return storedStatus
  if (review.retry === 'declined') return { state: 'rejected' as const, transaction_hashes: [] }
  return { ...(await reviewStatus(review)), review_hash: review.hash }
}

function toldOf({ requester }: Caller, { same, payment, original }: Duplicate) {
  const { standing: paid, transactionHash: transaction_hash, at } = original
  const own = original.requester === requester && {
    at: at > 0 ? Math.floor(at / 1000) : undefined,
    intent_id: original.intentId,
    call: original.payment?.call,
    reference: original.payment?.reference,
    proposal_hash: original.proposalHash,
  }
  return { call: payment?.call, same, of: { paid, transaction_hash, ...own } }
}

/**
 * Tells a caller what its requests seem to repeat. Of another requester's, an agent learns only what the chain shows of
 * its own accounts: that such a payment was mined.
 */
export async function duplicateTeller(reader: Reader, caller: Caller) {
  const find = await duplicateFinder(reader)
  const mayKnow = ({ requester, account, standing }: Original, { same }: Mark) =>
    requester === caller.requester ||
    (isAgent(caller.requester) &&
      same === 'payment' &&
      standing === 'yes' &&
      caller.accounts.some((each) => each === account))
  return async (request: PayingRequest) => {
    const duplicates = await find({ ...request, mayKnow })
    return duplicates.length > 0 ? duplicates.map((each) => toldOf(caller, each)) : undefined
  }
}

/** Tells a caller what keeps one of its waiting proposals from being signed now. */
export async function delayTeller(reader: Reader, { requester }: Caller) {
  const [limitWaits, isPaused] = [await limitWaitsOf(reader, requester), await isPausedAgent(reader, requester)]
  return ({ id, deadline }: StoredProposal) => {
    const until = limitWaits.get(id)
    return {
      waits_for_limit_until: until,
      may_expire_first: (until !== undefined && mayExpireFirst(until, deadline)) || undefined,
      agent_paused: isPaused || undefined,
    }
  }
}

/** What else a requester should know of a proposal that can still be signed. */
export async function cautionsOf(caller: Caller, progress: Progress | undefined) {
  if (!progress || !isLive(progress)) return undefined
  const { proposal } = progress
  return read(async (reader) => ({
    ...(await delayTeller(reader, caller))(proposal),
    duplicates: await (await duplicateTeller(reader, caller))({ ...proposal, payments: proposal.payments ?? [] }),
  }))
}
