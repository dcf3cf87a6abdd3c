import { createHash, createPrivateKey, createPublicKey, generateKeyPairSync, randomBytes, sign } from 'node:crypto'
import * as Signature from 'ox/Signature'
import { extensionOrigin } from './host.js'
import { password, phrase } from './hosted.js'

// An authenticator in software, written from the WebAuthn specification, for the worker of host.js.

const hex = (buffer) => `0x${buffer.toString('hex')}`
const sha256 = (data) => createHash('sha256').update(data).digest()
const order = 0xffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551n
const presentAndVerified = 0x05

/** As the wallet's pages send it: r, and the lower s. */
export function fromDer(der) {
  const { r, s } = Signature.fromDerHex(der)
  return Signature.toHex({ r, s: s > order / 2n ? order - s : s })
}

/** All that an authenticator holds of one passkey. */
export const newCredential = () => ({
  key: generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey.export({ format: 'jwk' }),
  id: hex(randomBytes(16)),
  prf: hex(randomBytes(32)),
})

export function softPasskey(name = 'Key', { key, id, prf } = newCredential()) {
  const privateKey = createPrivateKey({ key, format: 'jwk' })
  const publicKey = createPublicKey(privateKey)
  const public_key = hex(publicKey.export({ type: 'spki', format: 'der' }).subarray(-65))

  function answer(asked, { flags = presentAndVerified, origin = extensionOrigin, rpId = extensionOrigin } = {}) {
    const challenge = Buffer.from(asked.slice(2), 'hex').toString('base64url')
    const client_data_json = JSON.stringify({ type: 'webauthn.get', challenge, origin })
    const data = Buffer.concat([sha256(rpId), Buffer.from([flags, 0, 0, 0, 0])])
    const signature = fromDer(hex(sign('sha256', Buffer.concat([data, sha256(client_data_json)]), privateKey)))
    return { kind: 'passkey', id, authenticator_data: hex(data), client_data_json, signature, prf }
  }

  const created = { name, public_key, proof: answer(public_key) }
  return {
    id,
    answer,
    created,
    enrol: (wallet, secret = { kind: 'phrase', phrase }) =>
      wallet.owner('passkeys.enrol', { ...created, secret }, password),
    /** Sends an owner's message, and again with the answer to the worker's challenge. */
    async confirm(wallet, type, params = {}, password = undefined) {
      const { data } = await wallet.owner(type, params, password).then(
        () => Promise.reject(new Error(`${type} needed no passkey`)),
        (error) => (error.data?.challenge ? error : Promise.reject(error)),
      )
      return wallet.send({ type, params, password, passkey: answer(data.challenge) })
    },
  }
}
