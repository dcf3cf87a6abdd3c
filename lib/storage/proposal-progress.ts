import type { Hex } from 'viem'
import { keepsProposalOpen } from '../core/action/proposal.ts'
import { Refusal } from '../core/action/refusal.ts'
import { isOpen, isProposalOpen, isSigned } from '../core/action/states.ts'
import { formatTime } from '../core/card/values.ts'
import { rulesFor } from '../core/policy/document.ts'
import { quorumsToSign } from '../core/policy/safeguards.ts'
import { nowSeconds } from '../platform/clock.ts'
import type { Reader } from './database.ts'
import type { StoredProposal } from './proposal.ts'
import type { Review } from './review.ts'
import { getLatestReview } from './review-transitions.ts'
import { loadPolicy, quorumsToReplace } from './settings/policy.ts'

/**
 * How far a proposal has got. This is derived from its latest review, so that the two cannot disagree.
 * One that is `waiting` for the owner to open it may have a `review`: an earlier binding that was not signed.
 */
export type Progress = { proposal: StoredProposal } & (
  | { stage: 'waiting' | 'ended'; review?: Review }
  | { stage: 'reviewing' | 'decided'; review: Review }
)

export async function progressOf(reader: Reader, proposal: StoredProposal): Promise<Progress> {
  if (!isProposalOpen(proposal.state)) return { proposal, stage: 'ended' }
  if (!proposal.review) return { proposal, stage: 'waiting' }
  const review = await getLatestReview(reader, proposal.review)
  if (isOpen(review.state)) return { proposal, stage: 'reviewing', review }
  const { state, retry, refusal } = review
  // Approvals take hours to collect, and a balance or a price may come right again before the deadline.
  const returnsToInbox =
    !isSigned(state) &&
    retry !== 'declined' &&
    refusal &&
    (keepsProposalOpen(refusal.reason) || proposal.approvals.length > 0)
  return { proposal, stage: returnsToInbox ? 'waiting' : 'decided', review }
}

/** Whether the proposal can still be signed. */
export const isLive = ({ stage }: Progress) => stage === 'waiting' || stage === 'reviewing'

export const wasSigned = ({ review }: Progress) => review !== undefined && isSigned(review.state)

export async function getLiveProposal(reader: Reader, id: string): Promise<Progress | undefined> {
  const proposal = await reader.objectStore('proposals').get(id)
  const progress = proposal && (await progressOf(reader, proposal))
  return progress && isLive(progress) ? progress : undefined
}

export const getProposalBody = async (reader: Reader, id: string) => reader.objectStore('enclosures').get(id)

/** Every proposal that has not been archived, oldest first. One that was just decided may be among them. */
export async function listUnarchived(reader: Reader): Promise<Progress[]> {
  const all = await reader.objectStore('proposals').index('due').getAll()
  return Promise.all(all.sort((a, b) => a.createdAt - b.createdAt).map((proposal) => progressOf(reader, proposal)))
}

export const listLive = async (reader: Reader) => (await listUnarchived(reader)).filter(isLive)

export const countLive = async (reader: Reader, requester: string) =>
  (await listLive(reader)).filter(({ proposal }) => proposal.requester === requester).length

/** Every time that one hash was proposed, the latest first. */
export async function proposalsOfHash(reader: Reader, requester: string, hash: Hex): Promise<Progress[]> {
  const all = await reader.objectStore('proposals').index('hash').getAll([requester, hash])
  return Promise.all(all.sort((a, b) => b.createdAt - a.createdAt).map((proposal) => progressOf(reader, proposal)))
}

/** The proposal that answers for a hash: the signed one, else the live one, else the latest. */
export async function findProposal(reader: Reader, requester: string, hash: Hex): Promise<Progress | undefined> {
  const all = await proposalsOfHash(reader, requester, hash)
  return all.find(wasSigned) ?? all.find(isLive) ?? all[0]
}

/** The approvers who must sign the proposal under today's policy. */
export async function quorumsFor(reader: Reader, { id, requester, account, stake }: StoredProposal) {
  if (stake) return quorumsToSign(rulesFor(await loadPolicy(reader), requester), account, stake)
  const { policy } = (await getProposalBody(reader, id)) ?? {}
  return policy ? quorumsToReplace(reader, policy) : []
}

export function deadlinePassed({ deadline }: { deadline: number }): Refusal | undefined {
  if (deadline > nowSeconds()) return undefined
  return new Refusal('EXPIRED', `The proposal's deadline passed at ${formatTime(deadline)}.`)
}
