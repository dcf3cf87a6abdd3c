import type { Notes } from '../core/action/notes.ts'
import { Refusal } from '../core/action/refusal.ts'
import { type ApprovalRequest, hashApprovalRequest, requestTermsOf } from '../core/policy/approval-request.ts'
import type { Policy } from '../core/policy/document.ts'
import type { Stake } from '../core/policy/safeguards.ts'
import { now } from '../platform/clock.ts'
import type { Writer } from './database.ts'
import { countBytes } from './flood-limits.ts'
import { groupOf } from './journal/groups.ts'
import { append } from './journal/journal.ts'
import type { StoredProposal, Summary } from './proposal.ts'
import { deadlinePassed, getLiveProposal, listLive, quorumsFor } from './proposal-progress.ts'
import { isUndecided, type RequestScope } from './review.ts'
import { type Details, endReview, refusalDetails } from './review-transitions.ts'

// How a proposal enters and leaves the inbox. Each change is journalled in the transaction that stores it.

/** Journals an event, and stores the proposal as it is after that event. */
export async function recordProposal(writer: Writer, proposal: StoredProposal, event: string, details: Details = {}) {
  const { id, requester, intentId, hash, state } = proposal
  const about = { review: id, kind: 'proposal', requester, intent_id: intentId, proposal_hash: hash }
  await writer.objectStore('proposals').put(proposal)
  await append(writer, { event, ...about, ...(event === 'transition' && { state }), ...details })
}

/** Stores the proposal, and moves it to `awaiting_approvers` if the policy wants any. */
export async function awaitApproversIfNeeded(writer: Writer, proposal: StoredProposal): Promise<StoredProposal> {
  const quorums = await quorumsFor(writer, proposal)
  if (proposal.state !== 'queued' || quorums.length === 0) {
    await writer.objectStore('proposals').put(proposal)
    return proposal
  }
  const awaiting: StoredProposal = { ...proposal, state: 'awaiting_approvers' }
  await recordProposal(writer, awaiting, 'transition', { from: proposal.state, demands: quorums })
  return awaiting
}

/** A request to sign has a `stake`, and a change of policy has the new `policy`. */
type NewProposal = {
  request: ApprovalRequest
  notes: Notes
  summary: Summary
  payments?: StoredProposal['payments']
  tokens?: StoredProposal['tokens']
  details?: Details
  isAtomic?: boolean
} & ({ stake: Stake; policy?: undefined } | { stake?: undefined; policy: Policy })

export async function putInInbox(writer: Writer, { request, notes, summary, policy, details, ...rest }: NewProposal) {
  const terms = requestTermsOf(request)
  const { chainId: chain_id, account, deadline } = terms
  const id = crypto.randomUUID()
  const contents = { ...terms, hash: hashApprovalRequest(request), summary, ...rest, due: deadline }
  const proposal: StoredProposal = { ...contents, version: 1, id, state: 'queued', approvals: [], createdAt: now() }
  await writer.objectStore('enclosures').put({ version: 1, id, petition: request, notes, policy })
  await recordProposal(writer, proposal, 'transition', { chain_id, account, ...request, notes, summary, ...details })
  return awaitApproversIfNeeded(writer, proposal)
}

/** Takes a settled proposal off the inbox's list and deletes its body. Its status can still be asked for. */
export async function archiveProposal(writer: Writer, proposal: StoredProposal): Promise<void> {
  await writer.objectStore('proposals').put({ ...proposal, due: undefined })
  await writer.objectStore('enclosures').delete(proposal.id)
}

/** Ends a proposal together with its open review. It does nothing to one that was signed or has ended. */
export async function endProposal(writer: Writer, id: string, cause: Refusal | 'rejected'): Promise<void> {
  const { proposal, review } = (await getLiveProposal(writer, id)) ?? {}
  if (!proposal) return
  const refusal = cause === 'rejected' ? undefined : cause.toJSON()
  if (review && isUndecided(review)) {
    await endReview(writer, review, refusal ?? new Refusal('CANCELLED', 'The owner rejected its proposal.').toJSON())
  }
  const ended: StoredProposal = { ...proposal, state: refusal ? 'expired' : 'rejected', refusal }
  const why = refusal && (await refusalDetails(writer, proposal.chainId, refusal))
  await recordProposal(writer, ended, 'transition', { from: proposal.state, ...why })
  await archiveProposal(writer, ended)
  if (refusal) await countBytes(writer, proposal.requester, (await groupOf(writer, id))?.bytes ?? 0)
}

export const superseded = () => new Refusal('SUPERSEDED', 'A newer request under the same intent took its place.')

export async function supersedeProposals(writer: Writer, { requester, intentId }: RequestScope): Promise<void> {
  for (const { proposal } of await listLive(writer)) {
    const isSameIntent = proposal.requester === requester && proposal.intentId === intentId
    if (isSameIntent) await endProposal(writer, proposal.id, superseded())
  }
}

export async function endOverdueProposals(writer: Writer): Promise<void> {
  for (const { proposal } of await listLive(writer)) {
    const expiry = deadlinePassed(proposal)
    if (expiry) await endProposal(writer, proposal.id, expiry)
  }
}
