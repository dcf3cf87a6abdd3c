import { isAgent } from '../action/agent.ts'
import { Refusal } from '../action/refusal.ts'
import { findChain } from '../settings/chains.ts'
import { type Reader, read, withDuty, write } from '../store/database.ts'
import type { Filed } from '../store/filed.ts'
import { isUndecided, type Review } from '../store/review.ts'
import { cancel } from './endings.ts'
import { endProposal } from './inbox/endings.ts'
import { voidOvertakenLoosenings } from './inbox/loosening.ts'
import { listLive } from './inbox/progress.ts'
import { requireConnected, requireCurrentChain } from './standing.ts'

async function requireStanding(reader: Reader, filed: Filed): Promise<void> {
  await requireConnected(reader, filed)
  if (!(await findChain(reader, filed.chainId))) throw new Refusal('CANCELLED', 'Its chain was removed.')
  if (isAgent(filed.requester)) await requireCurrentChain(reader, filed)
}

/** Cancels the proposals of a requester that has since lost their account or chain. */
async function cancelOrphanProposals(): Promise<void> {
  for (const { filed } of await read(listLive)) {
    try {
      await read((reader) => requireStanding(reader, filed))
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      await write((writer) => endProposal(writer, filed.id, new Refusal('CANCELLED', error.message)))
    }
  }
}

/** Cancels what was asked of an account or a chain that its requester has since lost. */
export async function cancelOrphans(): Promise<void> {
  await cancelOrphanProposals()
  await voidOvertakenLoosenings()
  // A request for another chain that has yet to be checked is refused by check 3, with its own reason.
  const isChecked = ({ state, subject }: Review) =>
    state !== 'received' || (subject.kind === 'action' && !subject.action)
  for (const review of (await read((reader) => withDuty(reader, 'review'))).filter(isUndecided).filter(isChecked)) {
    try {
      await read((reader) => Promise.all([requireConnected(reader, review), requireCurrentChain(reader, review)]))
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      const isSwitch = error.reason !== 'CANCELLED' && !isAgent(review.requester)
      await cancel(review, isSwitch ? 'The site was switched to another chain.' : error.message)
    }
  }
}
