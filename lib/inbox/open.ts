import { invalidParams } from '../core/action/rpc-error.ts'
import type { ApprovalRequest } from '../core/policy/approval-request.ts'
import { shortfall } from '../core/policy/safeguards.ts'
import { nextPlace } from '../platform/clock.ts'
import { focusWindow } from '../platform/windows.ts'
import { receive } from '../signing/intake.ts'
import { showNewEntry } from '../signing/queue/queue.ts'
import { allLimitWaits } from '../storage/budget.ts'
import { read, type Writer } from '../storage/database.ts'
import type { StoredProposal } from '../storage/proposal.ts'
import { deadlinePassed, getLiveProposal, getProposalBody, quorumsFor } from '../storage/proposal-progress.ts'
import { endProposal, recordProposal } from '../storage/proposal-transitions.ts'
import { isUndecided, type Subject } from '../storage/review.ts'
import { writeOrRefuse } from '../storage/review-transitions.ts'
import { isPausedAgent } from '../storage/settings/agents.ts'
import { changeSite } from '../storage/settings/sites.ts'
import { otherChainOf } from './view.ts'

function subjectOf({ id, hash, max_fee, deadline, isAtomic }: StoredProposal, request: ApprovalRequest): Subject {
  const terms = { id, hash, max_fee, deadline }
  if ('change' in request) throw invalidParams('A change of policy is applied in Settings, under Approvers.')
  if ('message' in request) {
    const { payload, message } = request
    return { kind: 'message', payload, proposal: { ...terms, policy_version: message.policy_version } }
  }
  const { calls, quote_id } = request.proposal
  const draft = { calls: calls.map(({ target, value, calldata }) => ({ target, value, calldata })), quote_id, isAtomic }
  return { kind: 'action', draft, proposal: terms }
}

async function isOfPausedAgent(writer: Writer, id: string): Promise<boolean> {
  const proposal = await writer.objectStore('proposals').get(id)
  return proposal !== undefined && (await isPausedAgent(writer, proposal.requester))
}

/** Queues a review of the proposal, unless one is queued. Returns its place. */
async function openIn(writer: Writer, id: string): Promise<number | undefined> {
  const { proposal, review } = (await getLiveProposal(writer, id)) ?? {}
  const body = await getProposalBody(writer, id)
  if (!proposal || !body || deadlinePassed(proposal)) return undefined
  if (review && isUndecided(review)) return review.place
  if (shortfall(await quorumsFor(writer, proposal).catch(() => []), proposal.approvals) > 0) {
    throw invalidParams('This is still waiting for approvers. Collect their signatures in Settings, under Approvers.')
  }
  const { requester, intentId, chainId, account } = proposal
  const subject = subjectOf(proposal, body.petition)
  const request = { requester, intentId, chainId, account, subject, notes: body.notes, callId: id }
  const opened = await receive(writer, request, nextPlace())
  await recordProposal(writer, { ...proposal, review: opened.id }, 'opened', { successor: opened.id })
  return opened.place
}

/** Check 3 needs a site to be on its request's chain. The inbox has told the owner that opening switches it back. */
async function switchSiteBack(id: string): Promise<void> {
  const { proposal } = (await read((reader) => getLiveProposal(reader, id))) ?? {}
  if (!proposal || !(await read((reader) => otherChainOf(reader, proposal)))) return
  await changeSite(proposal.requester, { chainId: proposal.chainId })
}

/**
 * Each is bound only when its turn comes, so its simulation includes what the account's earlier ones did. Of several,
 * those that wait for a limit are passed over. One alone is opened, since the owner may put it before the others.
 */
export async function openProposals(ids: string[]): Promise<void> {
  if (ids[0] && ids.length === 1) await switchSiteBack(ids[0])
  const [first] = await writeOrRefuse(async (writer) => {
    const limitWaits = ids.length > 1 ? await allLimitWaits(writer) : new Map<string, number>()
    if (ids.length > 1 && ids.every((id) => limitWaits.has(id)))
      throw invalidParams('All of these wait for a daily limit to free up. You can raise it in Settings, under Policy.')
    const active = []
    for (const id of ids) if (!(await isOfPausedAgent(writer, id))) active.push(id)
    if (active.length === 0) throw invalidParams('Its agent is paused. Resume it in Settings, under Agents.')
    const places = []
    for (const id of active) if (!limitWaits.has(id)) places.push(await openIn(writer, id))
    return places.filter((place) => place !== undefined)
  })
  if (first === undefined) throw invalidParams('This proposal is no longer waiting.')
  await showNewEntry(first)
  await focusWindow('queue')
}

export const rejectProposal = (id: string) => writeOrRefuse((writer) => endProposal(writer, id, 'rejected'), 'strict')
