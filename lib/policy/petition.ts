import type { Hex } from 'viem'
import { digestOf, messageTypedData, policyChangeTypedData, proposalTypedData, type TypedData } from '../action/hash.ts'
import type { Message } from '../action/message.ts'
import type { PolicyChange } from '../action/policy-change.ts'
import type { Proposal } from '../action/proposal.ts'
import type { Payload } from '../decode/payload.ts'
import { type Policy, withoutSecrets } from './document.ts'

/** What waits in the inbox, and what approvers sign. A message waits until its `expires_at`. */
export type Petition = { proposal: Proposal } | { message: Message; payload: Payload } | { change: PolicyChange }

export function typedDataOf(petition: Petition): TypedData {
  if ('proposal' in petition) return proposalTypedData(petition.proposal)
  return 'message' in petition ? messageTypedData(petition.message) : policyChangeTypedData(petition.change)
}

export const hashPetition = (petition: Petition): Hex => digestOf(typedDataOf(petition))

function termsOf(petition: Petition) {
  if ('proposal' in petition) return petition.proposal
  if ('message' in petition) return { ...petition.message, max_fee: 0n, deadline: petition.message.expires_at }
  return { ...petition.change, requester: 'owner', max_fee: 0n }
}

export function particularsOf(petition: Petition) {
  const { requester, intent_id: intentId, chain_id: chainId, account, max_fee, deadline } = termsOf(petition)
  return { requester, intentId, chainId, account, max_fee, deadline }
}

/** A policy as a `PolicyChange` holds it. */
export const policyText = (policy: Policy) => JSON.stringify(withoutSecrets(policy))
