import type { Hex } from 'viem'
import { digestOf, messageTypedData, policyChangeTypedData, proposalTypedData, type TypedData } from '../action/hash.ts'
import type { Message } from '../action/message.ts'
import type { PolicyChange, Proposal } from '../action/proposal.ts'
import type { Payload } from '../decode/payload.ts'
import { type Policy, withoutSecrets } from './document.ts'

/** A request that waits in the inbox, and that approvers sign. A message waits until its `expires_at`. */
export type ApprovalRequest = { proposal: Proposal } | { message: Message; payload: Payload } | { change: PolicyChange }

export function typedDataOf(request: ApprovalRequest): TypedData {
  if ('proposal' in request) return proposalTypedData(request.proposal)
  return 'message' in request ? messageTypedData(request.message) : policyChangeTypedData(request.change)
}

export const hashApprovalRequest = (request: ApprovalRequest): Hex => digestOf(typedDataOf(request))

function termsOf(request: ApprovalRequest) {
  if ('proposal' in request) return request.proposal
  if ('message' in request) return { ...request.message, max_fee: 0n, deadline: request.message.expires_at }
  return { ...request.change, requester: 'owner', max_fee: 0n }
}

export function requestTermsOf(request: ApprovalRequest) {
  const { requester, intent_id: intentId, chain_id: chainId, account, max_fee, deadline } = termsOf(request)
  return { requester, intentId, chainId, account, max_fee, deadline }
}

/** A policy as a `PolicyChange` holds it. */
export const policyText = (policy: Policy) => JSON.stringify(withoutSecrets(policy))
