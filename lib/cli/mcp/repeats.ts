import { referenceOf } from '../../core/action/notes.ts'
import { type BuiltProposal, type Client, hashProposal, type ListedProposal } from '../../sdk/index.ts'

/**
 * The waiting proposal that `built` repeats in all but its deadline and its fee cap. A client that was restarted gets
 * that one back, and so does not end a card that the owner is reading, or lose the signatures of approvers. One that
 * may expire while it waits for a limit is no twin, so that a repeat can take its place.
 */
export async function waitingTwinOf(
  client: Client,
  { proposal, references }: BuiltProposal,
  lifetimeSeconds: number | undefined,
): Promise<ListedProposal | undefined> {
  const { proposals } = await client.listProposals({ state: 'waiting', intent_id: proposal.intent_id })
  return proposals.find(
    ({ proposal_hash, deadline = 0, proposed_at = 0, max_fee = '0', payments = [], may_expire_first }) => {
      // The builder sets the deadline a little before the wallet notes the time.
      const keepsLifetime =
        lifetimeSeconds === undefined ? !may_expire_first : Math.abs(deadline - proposed_at - lifetimeSeconds) <= 60
      const keepsReferences = payments.every(({ call, reference }) => reference === referenceOf({ references }, call))
      return keepsLifetime && keepsReferences && hashProposal({ ...proposal, deadline, max_fee }) === proposal_hash
    },
  )
}
