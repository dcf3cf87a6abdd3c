import { invalidParams } from '../../action/rpc-error.ts'
import { recordProposal } from '../../journal/proposals.ts'
import type { Petition } from '../../policy/petition.ts'
import { shortfall } from '../../policy/safeguards.ts'
import { nextPlace } from '../../prompts/questions.ts'
import { bringToFront } from '../../prompts/queue.ts'
import { focusWindow } from '../../prompts/windows.ts'
import { changeSite } from '../../settings/sites.ts'
import { read, type Writer } from '../../store/database.ts'
import type { Filed } from '../../store/filed.ts'
import { isUndecided, type Subject } from '../../store/review.ts'
import { journalled } from '../faults.ts'
import { receive } from '../intake.ts'
import { endProposal, lapseOf, stillLive } from './endings.ts'
import { demandsOf } from './filing.ts'
import { listLive } from './progress.ts'
import { strayChainOf } from './view.ts'

function subjectOf({ id, hash, max_fee, deadline }: Filed, petition: Petition): Subject {
  const mandate = { id, hash, max_fee, deadline }
  if ('change' in petition) throw invalidParams('A change of policy is applied in Settings, under Approvers.')
  if ('message' in petition) {
    const { payload, message } = petition
    return { kind: 'message', payload, proposal: { ...mandate, policy_version: message.policy_version } }
  }
  const { calls, quote_id } = petition.proposal
  const draft = { calls: calls.map(({ target, value, calldata }) => ({ target, value, calldata })), quote_id }
  return { kind: 'action', draft, proposal: mandate }
}

/** Queues a review of the proposal, unless one is queued. Returns its place. */
async function openIn(writer: Writer, id: string): Promise<number | undefined> {
  const { filed, review } = (await stillLive(writer, id)) ?? {}
  const enclosure = await writer.objectStore('enclosures').get(id)
  if (!filed || !enclosure || lapseOf(filed)) return undefined
  if (review && isUndecided(review)) return review.place
  if (shortfall(await demandsOf(writer, filed).catch(() => []), filed.approvals) > 0) {
    throw invalidParams('This is still waiting for approvers. Collect their signatures in Settings, under Approvers.')
  }
  const { requester, intentId, chainId, account } = filed
  const subject = subjectOf(filed, enclosure.petition)
  const asking = { requester, intentId, chainId, account, subject, notes: enclosure.notes, request: id }
  const opened = await receive(writer, asking, nextPlace())
  await recordProposal(writer, { ...filed, review: opened.id }, 'opened', { successor: opened.id })
  return opened.place
}

/** Check 3 wants a site on the chain of its request. The inbox has told the owner that opening takes it back there. */
async function bringSiteBack(id: string): Promise<void> {
  const stray = await read(async (reader) => {
    const { filed } = (await listLive(reader)).find(({ filed }) => filed.id === id) ?? {}
    return filed && (await strayChainOf(reader, filed)) && filed
  })
  if (stray) await changeSite(stray.requester, { chainId: stray.chainId })
}

/** Each is bound when its turn comes, so one that follows another of its account sees what that one did. */
export async function openProposals(ids: string[]): Promise<void> {
  if (ids[0] && ids.length === 1) await bringSiteBack(ids[0])
  const [first] = await journalled(async (writer) => {
    const places = []
    for (const id of ids) places.push(await openIn(writer, id))
    return places.filter((place) => place !== undefined)
  })
  if (first === undefined) throw invalidParams('This proposal is no longer waiting.')
  await bringToFront(first)
  await focusWindow('queue')
}

export const rejectProposal = (id: string) => journalled((writer) => endProposal(writer, id, 'rejected'), 'strict')
