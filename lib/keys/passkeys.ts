import { hkdf } from '@noble/hashes/hkdf.js'
import { sha256 } from '@noble/hashes/sha2.js'
import { bytesToHex, type Hex, hexToBytes, stringToBytes } from 'viem'
import { quote } from '../core/action/parse.ts'
import type { Passkey, PasskeyProof } from '../core/action/passkey.ts'
import { isAssertionOf } from '../core/action/passkey.ts'
import { codes, invalidParams, RpcError } from '../core/action/rpc-error.ts'
import { isUnderPasskey, type Vault } from '../storage/vault.ts'
import { findSecret } from './accounts.ts'
import { decrypt, encrypt, randomHex } from './cipher.ts'
import { encryptSecret, type Secret } from './secrets.ts'
import type { Edit } from './vault.ts'

// One random key, the passkey key, wraps every secret that is under passkeys. Each passkey's PRF output wraps a copy
// of that key, so any passkey can decrypt all of those secrets. Passkeys stay enrolled only while some secret is under
// them, because typing that secret is how the owner recovers from a lost passkey.

const maxPasskeys = 8

const wrappingKey = (prf: Hex) =>
  bytesToHex(hkdf(sha256, hexToBytes(prf), undefined, stringToBytes('countersign passkey 1'), 32))

/** Decrypts the passkey key, provided that `proof` is an enrolled passkey's assertion of `challenge`. */
export async function openPasskeyKey({ passkeys }: Vault, proof: PasskeyProof, challenge: Hex): Promise<Hex> {
  const passkey = passkeys.find((each) => isAssertionOf(each, proof, challenge))
  const key =
    passkey && (await decrypt(wrappingKey(proof.prf), `passkey ${passkey.id}`, passkey.sealed).catch(() => undefined))
  if (key) return key
  throw new RpcError(codes.unauthorized, 'That is no answer of your passkey to this request. Nothing was done.')
}

async function withPasskey(vault: Vault, passkey: Passkey, prf: Hex, passkeyKey: Hex): Promise<Vault> {
  const duplicate = vault.passkeys.find(({ id, name }) => id === passkey.id || name === passkey.name)
  if (duplicate)
    throw invalidParams(`You already have the passkey ${quote(duplicate.name)}. Choose another, or another name.`)
  if (vault.passkeys.length >= maxPasskeys) throw invalidParams(`A wallet can have at most ${maxPasskeys} passkeys.`)
  const sealed = await encrypt(wrappingKey(prf), `passkey ${passkey.id}`, passkeyKey)
  return { ...vault, passkeys: [...vault.passkeys, { ...passkey, sealed }] }
}

/** Finds the stored secret that matches `typed`. Typing a secret proves that the owner has a copy of it. */
export function findTypedSecret(vault: Vault, typed: Secret) {
  const id = findSecret(vault, typed)
  const stored = vault.secrets.find((each) => each.id === id)
  if (stored?.kind === typed.kind) return stored
  throw invalidParams(
    stored
      ? 'That key comes from a recovery phrase of this wallet. Enter the phrase.'
      : `That is not a ${typed.kind === 'key' ? 'key' : 'phrase, with its passphrase if it has one,'} that this wallet holds.`,
  )
}

/** Uses a new data key, so that old wrappers are useless. Without `passkeyKey`, the password alone protects it. */
async function reencrypted(vault: Vault, passwordKey: Hex, typed: Secret, passkeyKey?: Hex): Promise<Vault> {
  const old = findTypedSecret(vault, typed)
  if (isUnderPasskey(old) === (passkeyKey !== undefined)) {
    throw invalidParams(`That ${typed.kind} is ${passkeyKey ? 'already' : 'not'} under your passkeys.`)
  }
  const stored = await encryptSecret(passwordKey, typed, { id: old.id, passkeyKey })
  return { ...vault, secrets: vault.secrets.map((each) => (each === old ? stored : each)) }
}

/** Enrols the wallet's first passkey and puts one secret under it. The result is the new passkey key. */
export const enrol =
  (passkey: Passkey, prf: Hex, typed: Secret): Edit<Hex> =>
  async (before, passwordKey) => {
    if (before.passkeys.length > 0) throw invalidParams('This wallet already has a passkey. Add another to it instead.')
    const key = randomHex(32)
    const vault = await reencrypted(before, passwordKey, typed, key)
    return { vault: await withPasskey(vault, passkey, prf, key), result: key }
  }

export const addPasskey =
  (passkey: Passkey, prf: Hex, passkeyKey: Hex): Edit =>
  async (vault) => ({ vault: await withPasskey(vault, passkey, prf, passkeyKey), result: undefined })

export const removePasskey =
  (id: Hex): Edit =>
  async (vault) => {
    const passkeys = vault.passkeys.filter((each) => each.id !== id)
    if (passkeys.length === vault.passkeys.length) throw invalidParams('This wallet has no such passkey.')
    if (passkeys.length === 0)
      throw invalidParams('This is the only passkey. Take your keys out from under it instead.')
    return { vault: { ...vault, passkeys }, result: undefined }
  }

/** Puts another secret under the enrolled passkeys. */
export const putUnderPasskeys =
  (typed: Secret, passkeyKey: Hex): Edit =>
  async (vault, passwordKey) => ({ vault: await reencrypted(vault, passwordKey, typed, passkeyKey), result: undefined })

/** Takes a secret out from under the passkeys. No passkey is needed, since whoever types the secret already has it. */
export const removeFromPasskeys =
  (typed: Secret): Edit =>
  async (before, passwordKey) => {
    const vault = await reencrypted(before, passwordKey, typed)
    return { vault: vault.secrets.some(isUnderPasskey) ? vault : { ...vault, passkeys: [] }, result: undefined }
  }
