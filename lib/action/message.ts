import type { Address, Hex } from 'viem'

/** A message signature, bound as an action is. `digest` is what the key will sign. */
export type Message = {
  intent_id: string
  requester: string
  chain_id: number
  account: Address
  scheme: 'eip712' | 'eip191'
  digest: Hex
  policy_version: string
  expires_at: number
}
