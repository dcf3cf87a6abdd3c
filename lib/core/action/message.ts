import { address, bytes32, chainId, hashedText, uint64 } from './primitives.ts'
import { z } from './zod.ts'

/** A request to sign a message, with the fields that its review hash covers. The key signs `digest`. */
export const messageSchema = z.strictObject({
  intent_id: hashedText(256),
  requester: hashedText(2048),
  chain_id: chainId,
  account: address,
  scheme: z.enum(['eip712', 'eip191']),
  digest: bytes32,
  policy_version: hashedText(256),
  expires_at: uint64,
})

export type Message = z.output<typeof messageSchema>
