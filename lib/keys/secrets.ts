import { bytesToHex, type Hex, hexToString, stringToHex } from 'viem'
import { type LocalAccount, mnemonicToAccount, privateKeyToAccount } from 'viem/accounts'
import { bytes32 } from '../core/action/primitives.ts'
import { z } from '../core/action/zod.ts'
import { type Account, ciphertextSchema, type StoredSecret, type Vault } from '../storage/vault.ts'
import { decrypt, encrypt, randomHex } from './cipher.ts'

const secretSchema = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('phrase'), phrase: z.string(), passphrase: z.string().optional() }),
  z.strictObject({ kind: z.literal('key'), key: bytes32 }),
])

export type Secret = z.output<typeof secretSchema>

const curveOrder = 0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141n

export const isPrivateKey = (key: Hex) => BigInt(key) > 0n && BigInt(key) < curveOrder

const dataKeyPurpose = (id: string) => `data key ${id}`
const toHex = (value: unknown) => stringToHex(JSON.stringify(value))
const fromHex = <Value>(schema: z.ZodType<Value>, hex: Hex) => schema.parse(JSON.parse(hexToString(hex)))

/** A random data key encrypts the secret. It is wrapped by the passkey key, if given, and then by the password key. */
export async function encryptSecret(
  passwordKey: Hex,
  secret: Secret,
  { id = crypto.randomUUID(), passkeyKey }: { id?: string; passkeyKey?: Hex } = {},
): Promise<StoredSecret> {
  const dataKey = randomHex(32)
  const inner = passkeyKey ? toHex(await encrypt(passkeyKey, dataKeyPurpose(id), dataKey)) : dataKey
  const wrappedKey = await encrypt(passwordKey, dataKeyPurpose(id), inner)
  return {
    id,
    kind: secret.kind,
    sealed: await encrypt(dataKey, `secret ${id}`, toHex(secret)),
    wrappers: [{ kind: passkeyKey ? 'passkey' : 'password', sealed: wrappedKey }],
  }
}

/** Wraps the data key under a new password key. The inner passkey layer, if there is one, is not touched. */
export async function rewrap(oldKey: Hex, newKey: Hex, stored: StoredSecret): Promise<StoredSecret> {
  const purpose = dataKeyPurpose(stored.id)
  const wrappers = stored.wrappers.map(async ({ kind, sealed }) => ({
    kind,
    sealed: await encrypt(newKey, purpose, await decrypt(oldKey, purpose, sealed)),
  }))
  return { ...stored, wrappers: await Promise.all(wrappers) }
}

async function dataKeyOf({ id, wrappers: [wrapper] }: StoredSecret, passwordKey: Hex, passkeyKey?: Hex): Promise<Hex> {
  if (!wrapper) throw new Error('Nothing opens this secret.')
  const inner = await decrypt(passwordKey, dataKeyPurpose(id), wrapper.sealed)
  if (wrapper.kind === 'password') return inner
  if (!passkeyKey) throw new Error('The password alone does not open this secret.')
  return decrypt(passkeyKey, dataKeyPurpose(id), fromHex(ciphertextSchema, inner))
}

export async function decryptSecret(
  passwordKey: Hex,
  { secrets }: Vault,
  id: string,
  passkeyKey?: Hex,
): Promise<Secret> {
  const stored = secrets.find((secret) => secret.id === id)
  if (!stored) throw new Error('The vault has no such secret.')
  const dataKey = await dataKeyOf(stored, passwordKey, passkeyKey)
  return fromHex(secretSchema, await decrypt(dataKey, `secret ${id}`, stored.sealed))
}

export const indexOf = (signer: Account['signer']) => (signer.kind === 'phrase' ? signer.index : 0)

/** The key at m/44'/60'/0'/0/index of a phrase. For an imported private key, `index` is ignored. */
export function keyOf(secret: Secret, index = 0): LocalAccount {
  if (secret.kind === 'key') return privateKeyToAccount(secret.key)
  return mnemonicToAccount(secret.phrase, { addressIndex: index, passphrase: secret.passphrase })
}

export function privateKeyOf(secret: Secret, index: number): Hex {
  if (secret.kind === 'key') return secret.key
  const account = mnemonicToAccount(secret.phrase, { addressIndex: index, passphrase: secret.passphrase })
  const { privateKey } = account.getHdKey()
  if (!privateKey) throw new Error('The phrase gave no private key.')
  return bytesToHex(privateKey)
}

export function accountOf(id: string, secret: Secret, index: number, name: string): Account {
  return {
    address: keyOf(secret, index).address,
    name,
    signer: secret.kind === 'key' ? { kind: 'key', secret: id } : { kind: 'phrase', secret: id, index },
  }
}
