import type { Hex } from 'viem'
import { type Action, maxFeeOf } from './action.ts'
import { hashProposal } from './hash.ts'
import { type Latitude, proposalOf } from './proposal.ts'

/** All that is needed of a proposal to hold an action to it. */
export type Mandate = Latitude & { hash: Hex }

/** How an action goes beyond its proposal, if it does. */
export function departureFrom(mandate: Mandate, action: Action): string | undefined {
  if (hashProposal(proposalOf(action, mandate)) !== mandate.hash) return 'its calls or bounds are not those proposed'
  if (maxFeeOf(action) > mandate.max_fee) return "its fees can exceed the proposal's max_fee"
  return action.expires_at > mandate.deadline ? "it outlasts the proposal's deadline" : undefined
}
