import { sha256 } from '@noble/hashes/sha2.js'
import { type Address, bytesToHex, stringToBytes } from 'viem'
import { deviceSchema } from '../core/action/device.ts'
import { type Passkey, passkeySchema } from '../core/action/passkey.ts'
import { address, bytes } from '../core/action/primitives.ts'
import { codes, RpcError } from '../core/action/rpc-error.ts'
import { z } from '../core/action/zod.ts'
import type { Reader, Writer } from './database.ts'

// The vault as it is stored: encrypted secrets, and the public facts about them. Only keys/ can decrypt it.

export const ciphertextSchema = z.strictObject({ iv: bytes, ciphertext: bytes })
export type Ciphertext = z.output<typeof ciphertextSchema>

export const kdfSchema = z.strictObject({
  name: z.literal('scrypt'),
  N: z.literal(2 ** 17),
  r: z.literal(8),
  p: z.literal(1),
  salt: bytes,
})
export type Kdf = z.output<typeof kdfSchema>

/**
 * A secret is sealed under a data key of its own, and each wrapper is one way to open that key. Every wrapper is
 * sealed under the password key. Inside a `passkey` one, the data key is sealed again, under the passkey key.
 */
const storedSecret = z.strictObject({
  id: z.string(),
  kind: z.enum(['phrase', 'key']),
  sealed: ciphertextSchema,
  wrappers: z.array(z.strictObject({ kind: z.enum(['password', 'passkey']), sealed: ciphertextSchema })).min(1),
})

const heldSigner = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('phrase'), secret: z.string(), index: z.int().min(0) }),
  z.strictObject({ kind: z.literal('key'), secret: z.string() }),
])
const keylessSigner = z.discriminatedUnion('kind', [deviceSchema, z.strictObject({ kind: z.literal('watch') })])

const account = z.strictObject({
  address,
  name: z.string(),
  signer: z.discriminatedUnion('kind', [heldSigner, keylessSigner]),
})

export const vaultSchema = z.strictObject({
  /** `check` opens under the right password, whatever the secrets are wrapped by. */
  password: z.strictObject({ kdf: kdfSchema, check: ciphertextSchema }),
  secrets: z.array(storedSecret),
  accounts: z.array(account).min(1),
  /** `sealed` is the passkey key, under that passkey's PRF output. */
  passkeys: z.array(z.strictObject({ ...passkeySchema.shape, sealed: ciphertextSchema })),
  /** Accounts that were removed. As approvers they still count as the owner's own. */
  former: z.array(address),
  /** A wallet knows its own backups by the ids of its secrets. One that has been without any secret has this too. */
  id: z.string().optional(),
})

export type Vault = z.output<typeof vaultSchema>
export type StoredSecret = z.output<typeof storedSecret>
export type Account = z.output<typeof account>
export type KeylessAccount = Account & { signer: z.output<typeof keylessSigner> }

/** The id of the secret that an account's key comes from, if the wallet holds that key. */
export const secretOf = ({ signer }: Account) => ('secret' in signer ? signer.secret : undefined)

export const isKeyless = (account: Account): account is KeylessAccount => secretOf(account) === undefined

/** Anyone's address can be watched, so a watched account is never taken for the owner's. */
export const isWatched = ({ signer }: Account) => signer.kind === 'watch'

// The checksum tells a damaged record from a wrong password, which the cipher alone cannot.
export const checksumOf = (text: string) => bytesToHex(sha256(stringToBytes(text)))

// Version 2 may have accounts with no secret. Version 1 has none, and no `id`, and is otherwise the same.
const stored = z
  .strictObject({ version: z.literal([1, 2]), json: z.string(), checksum: z.string() })
  .refine(({ json, checksum }) => checksumOf(json) === checksum)

const parseVault = (record: unknown): Vault => vaultSchema.parse(JSON.parse(stored.parse(record).json))

type Loaded = { state: 'absent' } | { state: 'damaged'; cause: string } | { state: 'present'; vault: Vault }

export async function loadVault(reader: Reader): Promise<Loaded> {
  try {
    const found = await reader.objectStore('records').getAll('vault')
    return found.length === 0 ? { state: 'absent' } : { state: 'present', vault: parseVault(found[0]) }
  } catch (error) {
    const cause =
      error instanceof z.ZodError
        ? 'The stored vault is damaged, or was written by a newer version of Countersign.'
        : 'The browser could not read the stored vault.'
    return { state: 'damaged', cause: `${cause} Nothing has been overwritten.` }
  }
}

export async function requireVault(reader: Reader): Promise<Vault> {
  const loaded = await loadVault(reader)
  if (loaded.state === 'present') return loaded.vault
  throw new RpcError(codes.unauthorized, loaded.state === 'absent' ? 'Countersign is not set up yet.' : loaded.cause)
}

export async function listAccounts(reader: Reader): Promise<Account[]> {
  const loaded = await loadVault(reader)
  return loaded.state === 'present' ? loaded.vault.accounts : []
}

export const signerKindOf = async (reader: Reader, account: Address) =>
  (await listAccounts(reader)).find(({ address }) => address === account)?.signer.kind

/** Whether the vault holds any phrase or key. A wallet of devices and watched addresses holds none. */
export const holdsSecret = async (reader: Reader) => !(await listAccounts(reader)).every(isKeyless)

export async function putVault(writer: Writer, vault: Vault): Promise<void> {
  const json = JSON.stringify(vaultSchema.parse(vault))
  await writer.objectStore('records').put({ version: 2, json, checksum: checksumOf(json) }, 'vault')
}

export const isUnderPasskey = ({ wrappers }: StoredSecret) => wrappers.every(({ kind }) => kind === 'passkey')

export const publicPasskeys = ({ passkeys }: Vault): Passkey[] => passkeys.map(({ sealed: _, ...passkey }) => passkey)

export async function listPasskeys(reader: Reader): Promise<Passkey[]> {
  const loaded = await loadVault(reader)
  return loaded.state === 'present' ? publicPasskeys(loaded.vault) : []
}

export function accountsUnderPasskey({ accounts, secrets }: Vault): Address[] {
  const ids = secrets.filter(isUnderPasskey).map(({ id }) => id)
  return accounts.filter((each) => ids.some((id) => id === secretOf(each))).map(({ address }) => address)
}

/** For the journal, whose verifier checks each approval against it. */
export const passkeyState = (vault: Vault) => ({
  passkeys: publicPasskeys(vault),
  under_passkey: accountsUnderPasskey(vault),
})
