import type { Hex } from 'viem'
import { type Action, maxFeeOf } from './action.ts'
import { hashMessage, hashProposal } from './hash.ts'
import type { Message } from './message.ts'
import { type Latitude, proposalOf } from './proposal.ts'

/** All that is needed of a proposal to hold an action to it. A message that waited has its `policy_version` of then. */
export type Mandate = Latitude & { hash: Hex; policy_version?: string }

/** How an action or a message goes beyond its proposal, if it does. */
export function departureFrom(mandate: Mandate, bound: Action | Message): string | undefined {
  if ('calls' in bound) {
    if (hashProposal(proposalOf(bound, mandate)) !== mandate.hash) return 'its calls or bounds are not those proposed'
    if (maxFeeOf(bound) > mandate.max_fee) return "its fees can exceed the proposal's max_fee"
  } else {
    const { policy_version = '', deadline: expires_at, hash } = mandate
    if (hashMessage({ ...bound, policy_version, expires_at }) !== hash) return 'it is not the message that waited'
  }
  return bound.expires_at > mandate.deadline ? "it outlasts the proposal's deadline" : undefined
}
