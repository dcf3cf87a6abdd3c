import * as Signature from 'ox/Signature'
import * as Authentication from 'ox/webauthn/Authentication'
import type { Hex } from 'viem'

/** Half of an authenticator's signatures have a high s, which the verifier takes only once this has mirrored it. */
export async function signedPartsOf(credential: PublicKeyCredential, challenge: Hex) {
  const { metadata, signature } = await Authentication.sign({ challenge, getFn: async () => credential })
  return {
    authenticator_data: metadata.authenticatorData,
    client_data_json: metadata.clientDataJSON,
    signature: Signature.toHex(signature),
  }
}
