import { type Address, bytesToHex, type Hex, hexToString, stringToHex } from 'viem'
import { type LocalAccount, mnemonicToAccount, privateKeyToAccount } from 'viem/accounts'
import { bytes32 } from '../action/primitives.ts'
import { z } from '../action/zod.ts'
import type { Account, StoredSecret, Vault } from './record.ts'
import { randomHex, seal, unseal } from './seal.ts'

const secretSchema = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('phrase'), phrase: z.string(), passphrase: z.string().optional() }),
  z.strictObject({ kind: z.literal('key'), key: bytes32 }),
])

export type Secret = z.output<typeof secretSchema>

const curveOrder = 0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141n

export const isPrivateKey = (key: Hex) => BigInt(key) > 0n && BigInt(key) < curveOrder

export async function sealSecret(passwordKey: Hex, secret: Secret): Promise<StoredSecret> {
  const id = crypto.randomUUID()
  const dataKey = randomHex(32)
  const sealed = await seal(dataKey, `secret ${id}`, stringToHex(JSON.stringify(secret)))
  return { id, kind: secret.kind, sealed, wrappers: [await wrap(passwordKey, id, dataKey)] }
}

async function wrap(passwordKey: Hex, id: string, dataKey: Hex): Promise<StoredSecret['wrappers'][number]> {
  return { kind: 'password', sealed: await seal(passwordKey, `data key ${id}`, dataKey) }
}

function unwrap(passwordKey: Hex, { id, wrappers }: StoredSecret): Promise<Hex> {
  const wrapper = wrappers.find(({ kind }) => kind === 'password')
  if (!wrapper) throw new Error('The password does not open this secret.')
  return unseal(passwordKey, `data key ${id}`, wrapper.sealed)
}

/** The same secret, which now opens under `newKey` and no longer under `oldKey`. */
export async function rewrap(oldKey: Hex, newKey: Hex, stored: StoredSecret): Promise<StoredSecret> {
  const others = stored.wrappers.filter(({ kind }) => kind !== 'password')
  return { ...stored, wrappers: [await wrap(newKey, stored.id, await unwrap(oldKey, stored)), ...others] }
}

export async function openSecret(passwordKey: Hex, { secrets }: Vault, id: string): Promise<Secret> {
  const stored = secrets.find((secret) => secret.id === id)
  if (!stored) throw new Error('The vault has no such secret.')
  const contents = await unseal(await unwrap(passwordKey, stored), `secret ${id}`, stored.sealed)
  return secretSchema.parse(JSON.parse(hexToString(contents)))
}

/** The key at m/44'/60'/0'/0/index. A lone key has no index. */
export function keyOf(secret: Secret, index = 0): LocalAccount {
  if (secret.kind === 'key') return privateKeyToAccount(secret.key)
  return mnemonicToAccount(secret.phrase, { addressIndex: index, passphrase: secret.passphrase })
}

export function privateKeyOf(secret: Secret, index = 0): Hex {
  if (secret.kind === 'key') return secret.key
  const account = mnemonicToAccount(secret.phrase, { addressIndex: index, passphrase: secret.passphrase })
  const { privateKey } = account.getHdKey()
  if (!privateKey) throw new Error('The phrase gave no private key.')
  return bytesToHex(privateKey)
}

export function accountOf(id: string, secret: Secret, index: number, name: string): Account {
  const address: Address = keyOf(secret, index).address
  return {
    address,
    name,
    signer: secret.kind === 'key' ? { kind: 'key', secret: id } : { kind: 'phrase', secret: id, index },
  }
}
