import type { Hex } from 'viem'
import { notesSchema } from '../../action/notes.ts'
import { proposalSchema, sparesProposal } from '../../action/proposal.ts'
import { Refusal } from '../../action/refusal.ts'
import { z } from '../../action/zod.ts'
import { voided } from '../../prompts/queue.ts'
import { journalled } from '../../review/faults.ts'
import { endProposal } from '../../review/inbox/endings.ts'
import { findProposal, type Progress, wasSigned } from '../../review/inbox/progress.ts'
import { propose } from '../../review/inbox/propose.ts'
import { report } from '../../review/report.ts'
import { read } from '../../store/database.ts'
import { accountFor, type Caller, type Method, method } from '../caller.ts'
import { alreadySigned, reviewStatus } from '../status.ts'

export function ownProposal(caller: Caller, hash: Hex): Promise<Progress | undefined> {
  accountFor(caller)
  return read((reader) => findProposal(reader, caller.requester, hash))
}

/** A proposal that can still be signed never reads as ended: its requester might otherwise ask for the same twice. */
export async function proposalStatus(progress: Progress) {
  const { state, refusal } = progress.filed
  const own = { state, reason: refusal?.reason, transaction_hashes: [] }
  if (progress.stage !== 'reviewing' && progress.stage !== 'decided') return own
  const { review } = progress
  const unrecorded = (await voided.get())[review.id]
  if (unrecorded && sparesProposal(unrecorded.reason) && !wasSigned(progress)) return own
  if (review.retry === 'declined') return { state: 'rejected', transaction_hashes: [] }
  return { ...(await reviewStatus(review)), review_hash: review.hash }
}

export function withdrawProposal(id: string): Promise<void> {
  return journalled(
    (writer) => endProposal(writer, id, new Refusal('CANCELLED', 'The requester cancelled it.')),
    'strict',
  )
}

export async function cancelProposal(caller: Caller, { filed }: Progress): Promise<void> {
  await withdrawProposal(filed.id)
  const after = await ownProposal(caller, filed.hash)
  if (after && wasSigned(after)) throw alreadySigned()
}

const reason = z.string().trim().min(1, 'must not be empty').max(2000, 'must be at most 2000 characters')

export const proposalMethods: Record<string, Method> = {
  countersign_propose: method(
    z.tuple([notesSchema.extend({ proposal: proposalSchema })]),
    async (caller, [{ proposal, ...notes }]) => {
      const { intent_id: intentId, chain_id: chainId, account } = proposal
      const asker = { requester: caller.requester, intentId, chainId, account: accountFor(caller, account) }
      return { proposal_hash: await propose(asker, proposal, notes) }
    },
  ),

  countersign_report: method(z.tuple([notesSchema.extend({ reason })]), (caller, [{ reason, ...notes }]) => {
    accountFor(caller)
    return report(caller.requester, reason, notes)
  }),
}
