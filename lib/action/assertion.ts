import * as PublicKey from 'ox/PublicKey'
import * as Signature from 'ox/Signature'
import * as Authentication from 'ox/webauthn/Authentication'
import type { Hex } from 'viem'
import type { Assertion, Passkey } from './passkey.ts'

/** Whether that passkey, having verified its user, signed this challenge on a page of the extension. */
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
