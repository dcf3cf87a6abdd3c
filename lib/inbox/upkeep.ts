import { isAgent } from '../core/action/agent.ts'
import { Refusal } from '../core/action/refusal.ts'
import { wakeAt } from '../platform/alarms.ts'
import { showInboxCount } from '../platform/toolbar.ts'
import { tellOwner } from '../signing/alerts.ts'
import { accountIsConnected, chainIsGranted } from '../signing/checks/request.ts'
import { readAccess } from '../signing/context.ts'
import { read, write } from '../storage/database.ts'
import { deadlinePassed, isLive, listLive, listUnarchived } from '../storage/proposal-progress.ts'
import { archiveProposal, endProposal } from '../storage/proposal-transitions.ts'
import { isUndecided } from '../storage/review.ts'
import { tendPayeeRequests } from './payees/answer.ts'

/** Archives what is decided, ends what is overdue, counts the rest on the toolbar, and wakes at the next deadline. */
export async function tendInbox(wake: () => void): Promise<void> {
  const deadlines: number[] = []
  for (const progress of await read(listUnarchived)) {
    const { proposal, review } = progress
    const expiry = deadlinePassed(proposal)
    if (!isLive(progress)) await write((writer) => archiveProposal(writer, proposal), 'relaxed')
    else if (!expiry) deadlines.push(proposal.deadline * 1000)
    else {
      await write((writer) => endProposal(writer, proposal.id, expiry))
      if (review?.shownAt && isUndecided(review)) await tellOwner(review, expiry.toJSON())
    }
  }
  const expiries = await tendPayeeRequests()
  await showInboxCount(deadlines.length, expiries.length)
  await wakeAt('deadline', Math.min(...deadlines, ...expiries), wake)
}

/** Cancels the proposals whose requester has since lost their account or their chain. */
export async function cancelDisconnectedProposals(): Promise<void> {
  for (const { proposal } of await read(listLive)) {
    try {
      const access = await read((reader) => readAccess(reader, proposal))
      accountIsConnected(access)
      if (!access.chain) throw new Refusal('CANCELLED', 'Its chain was removed.')
      // A site's proposal outlasts its visit to another chain.
      if (isAgent(proposal.requester)) chainIsGranted(access)
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      await write((writer) => endProposal(writer, proposal.id, new Refusal('CANCELLED', error.message)))
    }
  }
}
