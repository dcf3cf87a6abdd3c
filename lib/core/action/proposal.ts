import { type Action, actionSchema, callSchema, maxCalls } from './action.ts'
import { address, chainId, hashedText, intentId, listOf, maxPayloadBytes, uint64, uint256 } from './primitives.ts'
import { outcomes, type Reason } from './refusal.ts'
import { z } from './zod.ts'

export const maxProposalSeconds = 7 * 24 * 3600

/** An action without its nonce, fees, block and policy version, which go stale within minutes. */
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

/** The highest total fee and the latest expiry that an action made from the proposal may have. */
export type ProposalLimits = Pick<Proposal, 'max_fee' | 'deadline'>

export function proposalOf(action: Action, { max_fee, deadline }: ProposalLimits): Proposal {
  const { intent_id, requester, chain_id, account, send_max, receive_min, grant_max, quote_id } = action
  const calls = action.calls.map(({ target, value, method, calldata }) => ({ target, value, method, calldata }))
  const bounds = { send_max, receive_min, grant_max }
  return { intent_id, requester, chain_id, account, calls, ...bounds, quote_id, max_fee, deadline }
}

const outages: Reason[] = [
  'SIMULATION_UNAVAILABLE',
  'PROVIDER_CONFLICT',
  'POLICY_UNAVAILABLE',
  'JOURNAL_UNAVAILABLE',
  'GUARD_UNAVAILABLE',
  'AGENT_PAUSED',
]

/** A proposal stays open when its action expired or could not be checked, since neither is the proposal's fault. */
export const keepsProposalOpen = (reason: Reason) => outcomes[reason] === 'EXPIRE' || outages.includes(reason)

/** Approvers sign this to let the `approvers` rule be loosened. `before` and `after` are whole policies, as JSON. */
export const policyChangeSchema = z.strictObject({
  intent_id: intentId,
  chain_id: chainId,
  account: address,
  before: hashedText(maxPayloadBytes),
  after: hashedText(maxPayloadBytes),
  deadline: uint64,
})

export type PolicyChange = z.output<typeof policyChangeSchema>

/** The owner is not there at the very moment when a limit frees up, and needs some hours to approve. */
export const mayExpireFirst = (fitsAt: number, deadline: number) => deadline - fitsAt < 6 * 3600
