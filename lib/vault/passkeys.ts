import { hkdf } from '@noble/hashes/hkdf.js'
import { sha256 } from '@noble/hashes/sha2.js'
import { bytesToHex, type Hex, hexToBytes, stringToBytes } from 'viem'
import { isAssertionOf } from '../action/assertion.ts'
import { quote } from '../action/parse.ts'
import type { Passkey, PasskeyProof } from '../action/passkey.ts'
import { codes, invalidParams, RpcError } from '../action/rpc-error.ts'
import { findSecret } from './accounts.ts'
import type { Edit } from './change.ts'
import { isUnderPasskey } from './protection.ts'
import type { Vault } from './record.ts'
import { randomHex, seal, unseal } from './seal.ts'
import { type Secret, sealSecret } from './secrets.ts'

// One random passkey key wraps the secrets, and each passkey's PRF output wraps that, so any passkey opens them all.
// There are passkeys exactly as long as some secret is under them: that secret is how a lost one is recovered from.

const maxPasskeys = 8

const wrappingKey = (prf: Hex) =>
  bytesToHex(hkdf(sha256, hexToBytes(prf), undefined, stringToBytes('countersign passkey 1'), 32))

/** The passkey key, if an enrolled passkey answered this very challenge. */
export async function openPasskeyKey({ passkeys }: Vault, proof: PasskeyProof, challenge: Hex): Promise<Hex> {
  const passkey = passkeys.find((each) => isAssertionOf(each, proof, challenge))
  const key =
    passkey && (await unseal(wrappingKey(proof.prf), `passkey ${passkey.id}`, passkey.sealed).catch(() => undefined))
  if (key) return key
  throw new RpcError(codes.unauthorized, 'That is no answer of your passkey to this request. Nothing was done.')
}

async function withPasskey(vault: Vault, passkey: Passkey, prf: Hex, passkeyKey: Hex): Promise<Vault> {
  const twin = vault.passkeys.find(({ id, name }) => id === passkey.id || name === passkey.name)
  if (twin) throw invalidParams(`You already have the passkey ${quote(twin.name)}. Choose another, or another name.`)
  if (vault.passkeys.length >= maxPasskeys) throw invalidParams(`A wallet can have at most ${maxPasskeys} passkeys.`)
  const sealed = await seal(wrappingKey(prf), `passkey ${passkey.id}`, passkeyKey)
  return { ...vault, passkeys: [...vault.passkeys, { ...passkey, sealed }] }
}

/** The stored secret that the owner has just shown that they can type. */
export function provenBy(vault: Vault, typed: Secret) {
  const id = findSecret(vault, typed)
  const stored = vault.secrets.find((each) => each.id === id)
  if (stored?.kind === typed.kind) return stored
  throw invalidParams(
    stored
      ? 'That key comes from a recovery phrase of this wallet. Enter the phrase.'
      : `That is not a ${typed.kind === 'key' ? 'key' : 'phrase, with its passphrase if it has one,'} that this wallet holds.`,
  )
}

/** Under a new data key, so that no earlier wrapper opens it. Without `passkeyKey`, the password alone does. */
async function resealed(vault: Vault, passwordKey: Hex, typed: Secret, passkeyKey?: Hex): Promise<Vault> {
  const old = provenBy(vault, typed)
  if (isUnderPasskey(old) === (passkeyKey !== undefined)) {
    throw invalidParams(`That ${typed.kind} is ${passkeyKey ? 'already' : 'not'} under your passkeys.`)
  }
  const stored = await sealSecret(passwordKey, typed, { id: old.id, passkeyKey })
  return { ...vault, secrets: vault.secrets.map((each) => (each === old ? stored : each)) }
}

/** The first passkey, with the first secret that goes under it. Gives the new passkey key. */
export const enrol =
  (passkey: Passkey, prf: Hex, typed: Secret): Edit<Hex> =>
  async (before, passwordKey) => {
    if (before.passkeys.length > 0) throw invalidParams('This wallet already has a passkey. Add another to it instead.')
    const key = randomHex(32)
    return { vault: await withPasskey(await resealed(before, passwordKey, typed, key), passkey, prf, key), result: key }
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

export const protect =
  (typed: Secret, passkeyKey: Hex): Edit =>
  async (vault, passwordKey) => ({ vault: await resealed(vault, passwordKey, typed, passkeyKey), result: undefined })

/** Needs no passkey: whoever can type the secret has no use for one. */
export const release =
  (typed: Secret): Edit =>
  async (before, passwordKey) => {
    const vault = await resealed(before, passwordKey, typed)
    return { vault: vault.secrets.some(isUnderPasskey) ? vault : { ...vault, passkeys: [] }, result: undefined }
  }
