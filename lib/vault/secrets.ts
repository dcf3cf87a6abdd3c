import { type Address, type Hex, hexToString, stringToHex } from 'viem'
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

export async function sealSecret(passwordKey: Hex, secret: Secret): Promise<StoredSecret> {
  const id = crypto.randomUUID()
  const dataKey = randomHex(32)
  const sealed = await seal(dataKey, `secret ${id}`, stringToHex(JSON.stringify(secret)))
  return { id, kind: secret.kind, sealed, wrappers: [await wrap(passwordKey, id, dataKey)] }
}

export async function wrap(passwordKey: Hex, id: string, dataKey: Hex): Promise<StoredSecret['wrappers'][number]> {
  return { kind: 'password', sealed: await seal(passwordKey, `data key ${id}`, dataKey) }
}

export function unwrap(passwordKey: Hex, { id, wrappers }: StoredSecret): Promise<Hex> {
  const wrapper = wrappers.find(({ kind }) => kind === 'password')
  if (!wrapper) throw new Error('The password does not open this secret.')
  return unseal(passwordKey, `data key ${id}`, wrapper.sealed)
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

export function accountOf(id: string, secret: Secret, index: number, name: string): Account {
  const address: Address = keyOf(secret, index).address
  return {
    address,
    name,
    signer: secret.kind === 'key' ? { kind: 'key', secret: id } : { kind: 'phrase', secret: id, index },
  }
}
