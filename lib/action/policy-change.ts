import { address, chainId, hashedText, intentId, maxPayloadBytes, uint64 } from './primitives.ts'
import { z } from './zod.ts'

/** What approvers sign to let their own rule be loosened. `before` and `after` are whole policies, as JSON. */
export const policyChangeSchema = z.strictObject({
  intent_id: intentId,
  chain_id: chainId,
  account: address,
  before: hashedText(maxPayloadBytes),
  after: hashedText(maxPayloadBytes),
  deadline: uint64,
})

export type PolicyChange = z.output<typeof policyChangeSchema>
