import * as PublicKey from 'ox/PublicKey'
import * as Signature from 'ox/Signature'
import * as Authentication from 'ox/webauthn/Authentication'
import type { Hex } from 'viem'
import { bytes, bytes32 } from './primitives.ts'
import { z } from './zod.ts'

const shortBytes = bytes.refine((hex) => hex.length <= 4096, 'is too long')

/** `public_key` is an uncompressed P-256 point. `origin` is the extension's origin, and also the relying party id. */
export const passkeySchema = z.object({ id: shortBytes, name: z.string(), public_key: shortBytes, origin: z.string() })
export type Passkey = z.output<typeof passkeySchema>

/** A WebAuthn assertion, which holds no secret and so can be journalled. `signature` is r and low s, 32 bytes each. */
export const assertionSchema = z.strictObject({
  kind: z.literal('passkey'),
  id: shortBytes,
  authenticator_data: shortBytes,
  client_data_json: z.string().max(4096),
  signature: shortBytes,
})
export type Assertion = z.output<typeof assertionSchema>

/** An assertion, with the PRF output that decrypts the keys. The PRF output is never stored. */
export const passkeyProofSchema = assertionSchema.extend({ prf: bytes32 })
export type PasskeyProof = z.output<typeof passkeyProofSchema>

/** Whether the passkey signed this challenge on a page of the extension, with user verification. */
export function isAssertionOf({ id, public_key, origin }: Passkey, assertion: Assertion, challenge: Hex): boolean {
  try {
    return (
      assertion.id === id &&
      Authentication.verify({
        challenge,
        origin,
        rpId: origin,
        userVerification: 'required',
        publicKey: PublicKey.fromHex(public_key),
        signature: Signature.fromHex(assertion.signature),
        metadata: { authenticatorData: assertion.authenticator_data, clientDataJSON: assertion.client_data_json },
      })
    )
  } catch {
    return false
  }
}
