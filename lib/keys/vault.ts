import type { Hex } from 'viem'
import { invalidParams } from '../core/action/rpc-error.ts'
import { read, type Writer, write } from '../storage/database.ts'
import { loadVault, putVault, requireVault, type Vault } from '../storage/vault.ts'
import { type NewKeyless, withKeyless } from './keyless-accounts.ts'
import { newPasswordKey, requirePasswordKey, unlockWith } from './lock.ts'
import { accountOf, encryptSecret, rewrap, type Secret } from './secrets.ts'
import { reencryptCoapprovals } from './signatures.ts'

/** Works out a new vault from the present one, and stores nothing. */
export type Edit<Result = void> = (vault: Vault, passwordKey: Hex) => Promise<{ vault: Vault; result: Result }>

/** One change at a time: the work between reading and writing is too slow to sit inside a database transaction. */
export function withVault<Result>(work: (vault: Vault, passwordKey: Hex) => Promise<Result>): Promise<Result> {
  return navigator.locks.request('vault', async () => work(await read(requireVault), await requirePasswordKey()))
}

/** `alongside` is stored in the same transaction, if the edit changed anything. */
export function changeVault<Result>(
  edit: Edit<Result>,
  alongside?: (writer: Writer, result: Result) => Promise<unknown>,
): Promise<Result> {
  return withVault(async (before, passwordKey) => {
    const { vault, result } = await edit(before, passwordKey)
    if (vault === before) return result
    await write(async (writer) => {
      await putVault(writer, vault)
      await alongside?.(writer, result)
    })
    return result
  })
}

async function firstAccounts(passwordKey: Hex, source: Secret | NewKeyless[]) {
  if (Array.isArray(source))
    return withKeyless<Pick<Vault, 'secrets' | 'accounts'>>({ secrets: [], accounts: [] }, source)
  const stored = await encryptSecret(passwordKey, source)
  return { secrets: [stored], accounts: [accountOf(stored.id, source, 0, 'Main')] }
}

/** Returns the password's key. A vault that exists, even a damaged one, is never written over. */
export async function createVault(typedPassword: string, source: Secret | NewKeyless[]): Promise<Hex> {
  const { key, password } = await newPasswordKey(typedPassword)
  const { secrets, accounts } = await firstAccounts(key, source)
  await write(async (writer) => {
    if ((await loadVault(writer)).state !== 'absent')
      throw invalidParams('This browser already has a Countersign vault.')
    const id = secrets.length > 0 ? undefined : crypto.randomUUID()
    await putVault(writer, { password, secrets, accounts, passkeys: [], former: [], id })
  })
  return key
}

/** Everything under the password is rewritten in one transaction, so either password opens all of it or none. */
export function changePassword(
  typedPassword: string,
  autoLockMinutes: number,
  alongside: (writer: Writer) => Promise<unknown>,
): Promise<void> {
  return withVault(async (vault, oldKey) => {
    const { key, password } = await newPasswordKey(typedPassword)
    const secrets = await Promise.all(vault.secrets.map((stored) => rewrap(oldKey, key, stored)))
    const putCoapprovals = await reencryptCoapprovals(oldKey, key)
    await write(async (writer) => {
      await putVault(writer, { ...vault, password, secrets })
      await putCoapprovals(writer)
      await alongside(writer)
    })
    // This happens under the vault's lock, because the next change that waits for the lock needs the new key.
    await unlockWith(key, autoLockMinutes)
  })
}
