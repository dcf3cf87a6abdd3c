import type { Hex } from 'viem'
import type { Action } from './action.ts'
import { executionOf, maxFeeUnder } from './execution.ts'
import type { GuardTerms } from './guard/terms.ts'
import { hashMessage, hashProposal } from './hash.ts'
import type { Message } from './message.ts'
import { type ProposalLimits, proposalOf } from './proposal.ts'

/** What an action is checked against. For a queued message, `policy_version` is the version when it was queued. */
export type ProposalTerms = ProposalLimits & { hash: Hex; policy_version?: string }

/** Says how an action or a message exceeds its proposal. Returns undefined if it stays within the proposal. */
export function departureFrom(terms: ProposalTerms, bound: Action | Message, guard?: GuardTerms): string | undefined {
  if ('calls' in bound) {
    if (hashProposal(proposalOf(bound, terms)) !== terms.hash) return 'its calls or bounds are not those proposed'
    if (maxFeeUnder(bound, executionOf(bound, guard && { terms: guard, caps: [] })) > terms.max_fee)
      return "its fees can exceed the proposal's max_fee"
  } else {
    const { policy_version = '', deadline: expires_at, hash } = terms
    if (hashMessage({ ...bound, policy_version, expires_at }) !== hash) return 'it is not the message that waited'
  }
  return bound.expires_at > terms.deadline ? "it outlasts the proposal's deadline" : undefined
}
