import { sha256 } from '@noble/hashes/sha2.js'
import { bytesToHex, stringToBytes } from 'viem'
import { passkeySchema } from '../action/passkey.ts'
import { address } from '../action/primitives.ts'
import { codes, RpcError } from '../action/rpc-error.ts'
import { z } from '../action/zod.ts'
import type { Reader, Writer } from '../store/database.ts'
import { kdfSchema, sealedSchema } from './seal.ts'

/**
 * A secret is sealed under a data key of its own, and each wrapper is one way to open that key. Every wrapper is
 * sealed under the password key. Inside a `passkey` one, the data key is sealed again, under the passkey key.
 */
const storedSecret = z.strictObject({
  id: z.string(),
  kind: z.enum(['phrase', 'key']),
  sealed: sealedSchema,
  wrappers: z.array(z.strictObject({ kind: z.enum(['password', 'passkey']), sealed: sealedSchema })).min(1),
})

const account = z.strictObject({
  address,
  name: z.string(),
  signer: z.discriminatedUnion('kind', [
    z.strictObject({ kind: z.literal('phrase'), secret: z.string(), index: z.int().min(0) }),
    z.strictObject({ kind: z.literal('key'), secret: z.string() }),
  ]),
})

export const vaultSchema = z.strictObject({
  /** `check` opens under the right password, whatever the secrets are wrapped by. */
  password: z.strictObject({ kdf: kdfSchema, check: sealedSchema }),
  secrets: z.array(storedSecret),
  accounts: z.array(account).min(1),
  /** `sealed` is the passkey key, under that passkey's PRF output. */
  passkeys: z.array(z.strictObject({ ...passkeySchema.shape, sealed: sealedSchema })),
  /** Accounts that were removed. As approvers they still count as the owner's own. */
  former: z.array(address),
})

export type Vault = z.output<typeof vaultSchema>
export type StoredSecret = z.output<typeof storedSecret>
export type Account = z.output<typeof account>

// The checksum tells a damaged record from a wrong password, which the cipher alone cannot.
export const checksumOf = (text: string) => bytesToHex(sha256(stringToBytes(text)))

const stored = z
  .strictObject({ version: z.literal(1), json: z.string(), checksum: z.string() })
  .refine(({ json, checksum }) => checksumOf(json) === checksum)

let last: { text: string; vault: Vault } | undefined

/** A review reads the vault a dozen times, and it seldom changes. */
function vaultIn(record: unknown): Vault {
  const text = JSON.stringify(record)
  if (!last || last.text !== text) last = { text, vault: vaultSchema.parse(JSON.parse(stored.parse(record).json)) }
  return last.vault
}

type Loaded = { state: 'absent' } | { state: 'damaged'; cause: string } | { state: 'present'; vault: Vault }

export async function loadVault(reader: Reader): Promise<Loaded> {
  try {
    const found = await reader.objectStore('records').getAll('vault')
    return found.length === 0 ? { state: 'absent' } : { state: 'present', vault: vaultIn(found[0]) }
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

export async function putVault(writer: Writer, vault: Vault): Promise<void> {
  const json = JSON.stringify(vaultSchema.parse(vault))
  await writer.objectStore('records').put({ version: 1, json, checksum: checksumOf(json) }, 'vault')
}
