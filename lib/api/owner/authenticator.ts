import * as Signature from 'ox/Signature'
import * as Authentication from 'ox/webauthn/Authentication'
import type { Hex } from 'viem'
import type { PasskeyProof } from '../../core/action/passkey.ts'
import { codes, RpcError } from '../../core/action/rpc-error.ts'
import { bufferOf, hexOf } from '../../core/decode/bytes.ts'

// A service worker cannot call WebAuthn, so the extension's pages do. The worker verifies everything that they send it.

const descriptorsOf = (ids: Hex[]) => ids.map((id) => ({ type: 'public-key' as const, id: bufferOf(id) }))

/** Changing this input would change every passkey's output, and so lock every key. */
const extensions = { prf: { eval: { first: new TextEncoder().encode('countersign passkey 1') } } }

const refusal = (message: string) => new RpcError(codes.unauthorized, message)

const withoutPrf = () =>
  refusal(
    'This authenticator cannot protect keys, because it lacks the PRF extension. Nothing was changed. Try a FIDO2 security key, or another passkey manager.',
  )

async function ceremony(asked: Promise<Credential | null>): Promise<PublicKeyCredential> {
  try {
    return (await asked) as PublicKeyCredential
  } catch (error) {
    if (!(error instanceof DOMException)) throw error
    throw refusal(
      error.name === 'InvalidStateError'
        ? 'This authenticator already holds one of your passkeys. Use another.'
        : 'No passkey answered: it was cancelled, timed out, is not here, or cannot check your PIN or fingerprint.',
    )
  }
}

export async function askPasskey(challenge: Hex, passkeys: Hex[]): Promise<PasskeyProof> {
  const publicKey = { challenge: bufferOf(challenge), allowCredentials: descriptorsOf(passkeys), extensions }
  const credential = await ceremony(
    navigator.credentials.get({ publicKey: { ...publicKey, userVerification: 'required' } }),
  )
  const prf = credential.getClientExtensionResults().prf?.results?.first
  if (!prf) throw withoutPrf()
  // ox parses the response and normalises the signature to a low s, which is the only form that the worker accepts.
  const { metadata, signature } = await Authentication.sign({ challenge, getFn: async () => credential })
  return {
    kind: 'passkey',
    id: hexOf(credential.rawId),
    authenticator_data: metadata.authenticatorData,
    client_data_json: metadata.clientDataJSON,
    signature: Signature.toHex(signature),
    prf: hexOf(ArrayBuffer.isView(prf) ? prf.buffer : prf),
  }
}

const es256 = -7
const pointBytes = 65

/** Creates a passkey and asks it for one assertion, to prove that it works before any key depends on it. */
export async function createPasskey(name: string, enrolled: Hex[]) {
  const random = () => crypto.getRandomValues(new Uint8Array(32))
  const credential = await ceremony(
    navigator.credentials.create({
      publicKey: {
        rp: { name: 'Countersign' },
        user: { id: random(), name, displayName: `Countersign: ${name}` },
        challenge: random(),
        pubKeyCredParams: [{ type: 'public-key', alg: es256 }],
        authenticatorSelection: { userVerification: 'required', residentKey: 'preferred' },
        excludeCredentials: descriptorsOf(enrolled),
        extensions,
      },
    }),
  )
  if (!credential.getClientExtensionResults().prf?.enabled) throw withoutPrf()
  // The uncompressed P-256 point is the last 65 bytes of the key's SubjectPublicKeyInfo.
  const spki = (credential.response as AuthenticatorAttestationResponse).getPublicKey()
  if (!spki) throw refusal('This authenticator gave no P-256 key. Try another.')
  const public_key = hexOf(spki.slice(-pointBytes))
  return { name, public_key, proof: await askPasskey(public_key, [hexOf(credential.rawId)]) }
}
