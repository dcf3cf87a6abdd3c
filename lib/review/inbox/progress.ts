import type { Hex } from 'viem'
import { sparesProposal } from '../../action/proposal.ts'
import { isOpen, isProposalOpen, isSigned } from '../../action/states.ts'
import type { Reader } from '../../store/database.ts'
import type { Filed } from '../../store/filed.ts'
import type { Review } from '../../store/review.ts'
import { latestOf } from '../successors.ts'

/**
 * Where a proposal has got to, read off its latest review, so that the two cannot disagree.
 * `waiting` is for the owner to bind it, and its `review` is an earlier binding that came to nothing.
 */
export type Progress = { filed: Filed } & (
  | { stage: 'waiting' | 'ended'; review?: Review }
  | { stage: 'reviewing' | 'decided'; review: Review }
)

export async function progressOf(reader: Reader, filed: Filed): Promise<Progress> {
  if (!isProposalOpen(filed.state)) return { filed, stage: 'ended' }
  if (!filed.review) return { filed, stage: 'waiting' }
  const review = await latestOf(reader, filed.review)
  if (isOpen(review.state)) return { filed, stage: 'reviewing', review }
  const { state, retry, refusal } = review
  // Approvals take hours to collect, and a balance or a price may come right again before the deadline.
  const isSpared =
    !isSigned(state) &&
    retry !== 'declined' &&
    refusal &&
    (sparesProposal(refusal.reason) || filed.approvals.length > 0)
  return { filed, stage: isSpared ? 'waiting' : 'decided', review }
}

export const isLive = ({ stage }: Progress) => stage === 'waiting' || stage === 'reviewing'

/** All that have not been put away, oldest first. One that has just been decided may be among them. */
export async function listDue(reader: Reader): Promise<Progress[]> {
  const all = await reader.objectStore('proposals').index('due').getAll()
  return Promise.all(all.sort((a, b) => a.createdAt - b.createdAt).map((filed) => progressOf(reader, filed)))
}

export const listLive = async (reader: Reader) => (await listDue(reader)).filter(isLive)

/** Every filing of one hash, the latest first. */
export async function filingsOf(reader: Reader, requester: string, hash: Hex): Promise<Progress[]> {
  const all = await reader.objectStore('proposals').index('hash').getAll([requester, hash])
  return Promise.all(all.sort((a, b) => b.createdAt - a.createdAt).map((filed) => progressOf(reader, filed)))
}

export const wasSigned = ({ review }: Progress) => review !== undefined && isSigned(review.state)

/** The filing that answers for a hash: the signed one, else the live one, else the latest. */
export async function findProposal(reader: Reader, requester: string, hash: Hex): Promise<Progress | undefined> {
  const filings = await filingsOf(reader, requester, hash)
  return filings.find(wasSigned) ?? filings.find(isLive) ?? filings[0]
}
