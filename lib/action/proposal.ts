import { type Action, actionSchema, callSchema, maxCalls } from './action.ts'
import { listOf, uint64, uint256 } from './primitives.ts'
import { outcomes, type Reason } from './refusal.ts'
import type { z } from './zod.ts'

export const maxProposalSeconds = 7 * 24 * 3600

/** The lasting part of an action: without the nonce, fees, block and policy version, which go stale in minutes. */
export const proposalSchema = actionSchema
  .pick({
    intent_id: true,
    requester: true,
    chain_id: true,
    account: true,
    send_max: true,
    receive_min: true,
    grant_max: true,
    quote_id: true,
  })
  .extend({ calls: listOf(callSchema.omit({ gas_limit: true }), 1, maxCalls), max_fee: uint256, deadline: uint64 })

export type Proposal = z.output<typeof proposalSchema>

/** What a proposal leaves open: the most that its action may cost in fees, and the latest that it may expire. */
export type Latitude = Pick<Proposal, 'max_fee' | 'deadline'>

export function proposalOf(action: Action, { max_fee, deadline }: Latitude): Proposal {
  const { intent_id, requester, chain_id, account, send_max, receive_min, grant_max, quote_id } = action
  const calls = action.calls.map(({ target, value, method, calldata }) => ({ target, value, method, calldata }))
  return {
    intent_id,
    requester,
    chain_id,
    account,
    calls,
    send_max,
    receive_min,
    grant_max,
    quote_id,
    max_fee,
    deadline,
  }
}

const outages: Reason[] = ['SIMULATION_UNAVAILABLE', 'PROVIDER_CONFLICT', 'POLICY_UNAVAILABLE', 'JOURNAL_UNAVAILABLE']

/** A binding that went stale, or could not be checked, says nothing against the proposal that it was made from. */
export const sparesProposal = (reason: Reason) => outcomes[reason] === 'EXPIRE' || outages.includes(reason)
