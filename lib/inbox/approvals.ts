import type { Address } from 'viem'
import { invalidParams } from '../core/action/rpc-error.ts'
import { possibleSignatures, writeRequest } from '../core/policy/approval-file.ts'
import { type Approval, shortfall, signerOf } from '../core/policy/safeguards.ts'
import { read } from '../storage/database.ts'
import type { StoredProposal } from '../storage/proposal.ts'
import { deadlinePassed, getLiveProposal, getProposalBody, quorumsFor } from '../storage/proposal-progress.ts'
import { awaitApproversIfNeeded, recordProposal } from '../storage/proposal-transitions.ts'
import { writeOrRefuse } from '../storage/review-transitions.ts'
import { ownAddresses } from '../storage/settings/policy.ts'

const notWaiting = () => invalidParams('This request is no longer waiting, so approvals of it count for nothing.')

export async function requestText(id: string): Promise<string> {
  const body = await read((reader) => getProposalBody(reader, id))
  if (!body) throw notWaiting()
  return writeRequest(body.petition, body.notes)
}

function whyNoneCounts({ account, stake }: StoredProposal, signers: Address[], own: Address[], text: string): string {
  if (stake && signers.includes(account))
    return 'This signature is by the account itself, which cannot be its approver.'
  if (!stake && signers.some((signer) => own.includes(signer))) {
    return 'This signature is by an account of this wallet, which cannot loosen its own rule.'
  }
  if (text.includes('primaryType'))
    return 'This is the request, with no approval of it. Add what an approver sent back.'
  if (signers.length === 0) return 'There is no signature in this. One is 0x and 130 hex digits.'
  // A signature of anything else recovers to an address at random, so the two cases cannot be told apart.
  return 'This signature is not by one of the approvers, or is for another request. Check who signed, and what.'
}

/** Adds each signature in `text` that a listed approver made of this request, and passes over the rest. */
export function addApprovals(id: string, text: string): Promise<{ added: number; missing: number }> {
  const signatures = possibleSignatures(text)
  return writeOrRefuse(async (writer) => {
    const live = await getLiveProposal(writer, id)
    if (!live || deadlinePassed(live.proposal)) throw notWaiting()
    const quorums = await quorumsFor(writer, live.proposal)
    if (quorums.length === 0) throw invalidParams('This request needs no approvers.')
    const found = signatures.flatMap((signature): Approval[] => {
      const approver = signerOf(live.proposal.hash, signature)
      return approver ? [{ approver, signature }] : []
    })
    const listed = found.filter(({ approver }) => quorums.some(({ addresses }) => addresses.includes(approver)))
    if (listed.length === 0) {
      const signers = found.map(({ approver }) => approver)
      throw invalidParams(whyNoneCounts(live.proposal, signers, await ownAddresses(writer), text))
    }
    let proposal = await awaitApproversIfNeeded(writer, live.proposal)
    for (const approval of listed) {
      if (proposal.approvals.some(({ approver }) => approver === approval.approver)) continue
      proposal = { ...proposal, approvals: [...proposal.approvals, approval] }
      await recordProposal(writer, proposal, 'approval_added', approval)
    }
    const added = proposal.approvals.length - live.proposal.approvals.length
    if (added === 0) throw invalidParams('This approver has signed already, and counts once.')
    return { added, missing: shortfall(quorums, proposal.approvals) }
  }, 'strict')
}
