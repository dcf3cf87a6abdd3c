import type { Hex } from 'viem'
import type { PasskeyProof } from '../action/passkey.ts'
import { codes, RpcError } from '../action/rpc-error.ts'
import { bufferOf, hexOf } from '../decode/bytes.ts'

// A page's side of WebAuthn, which a worker cannot call. Nothing that it returns is believed until the worker checks it.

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
  // Loaded when it is first needed, so that no card waits for it.
  const { signedPartsOf } = await import('./passkey-signature.ts')
  return {
    kind: 'passkey',
    id: hexOf(credential.rawId),
    ...(await signedPartsOf(credential, challenge)),
    prf: hexOf(ArrayBuffer.isView(prf) ? prf.buffer : prf),
  }
}

const es256 = -7
const pointBytes = 65

/** Makes a passkey, and has it answer once: that shows that it works before any key depends on it. */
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
  // The point is the end of the key's SubjectPublicKeyInfo.
  const spki = (credential.response as AuthenticatorAttestationResponse).getPublicKey()
  if (!spki) throw refusal('This authenticator gave no P-256 key. Try another.')
  const public_key = hexOf(spki.slice(-pointBytes))
  return { name, public_key, proof: await askPasskey(public_key, [hexOf(credential.rawId)]) }
}
