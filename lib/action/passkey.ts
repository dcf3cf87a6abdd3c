import { bytes, bytes32 } from './primitives.ts'
import { z } from './zod.ts'

const shortBytes = bytes.refine((hex) => hex.length <= 4096, 'is too long')

/** `public_key` is an uncompressed P-256 point, and `origin` the extension's, which is also its relying party id. */
export const passkeySchema = z.object({ id: shortBytes, name: z.string(), public_key: shortBytes, origin: z.string() })
export type Passkey = z.output<typeof passkeySchema>

/** A WebAuthn assertion. It holds no secret, so it can be journalled. `signature` is r and the lower s, 32 bytes each. */
export const assertionSchema = z.strictObject({
  kind: z.literal('passkey'),
  id: shortBytes,
  authenticator_data: shortBytes,
  client_data_json: z.string().max(4096),
  signature: shortBytes,
})
export type Assertion = z.output<typeof assertionSchema>

/** What a window sends: the assertion, and the PRF output that opens the keys. That is never stored. */
export const passkeyProofSchema = assertionSchema.extend({ prf: bytes32 })
export type PasskeyProof = z.output<typeof passkeyProofSchema>
