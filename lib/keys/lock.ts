import type { Hex } from 'viem'
import { codes, invalidParams, RpcError } from '../core/action/rpc-error.ts'
import { setAlarm } from '../platform/alarms.ts'
import { announceChange } from '../platform/changes.ts'
import { sessionValue } from '../platform/session.ts'
import { read } from '../storage/database.ts'
import { loadVault, requireVault, type Vault } from '../storage/vault.ts'
import { decrypt, deriveKey, encrypt, newKdf } from './cipher.ts'

const session = sessionValue<{ key: Hex; usedAt: number; lockAt: number } | null>('unlocked', null)

export async function newPasswordKey(password: string): Promise<{ key: Hex; password: Vault['password'] }> {
  if (password.length < 8) throw invalidParams('A password must have at least 8 characters.')
  const kdf = newKdf()
  const key = await deriveKey(password, kdf)
  return { key, password: { kdf, check: await encrypt(key, 'password check', '0x') } }
}

export function isKeyOf({ check }: Vault['password'], key: Hex): Promise<boolean> {
  return decrypt(key, 'password check', check).then(
    () => true,
    () => false,
  )
}

/** The key of the owner's password. Throws if the password is wrong. */
export async function verifyPassword(typed: string): Promise<Hex> {
  const { password } = await read(requireVault)
  const key = await deriveKey(typed, password.kdf)
  if (!(await isKeyOf(password, key))) throw new RpcError(codes.unauthorized, 'That password is wrong.')
  return key
}

async function armLock(minutes: number, keyOf: (current?: Hex) => Hex | undefined): Promise<void> {
  const usedAt = Date.now()
  const lockAt = usedAt + minutes * 60_000
  await session.update((unlocked) => {
    const key = keyOf(unlocked?.key)
    return key ? { key, usedAt, lockAt } : null
  })
  await setAlarm('lock', lockAt)
}

export async function unlockWith(key: Hex, autoLockMinutes: number): Promise<void> {
  await armLock(autoLockMinutes, () => key)
  announceChange()
}

export async function lock(): Promise<void> {
  await session.set(null)
  announceChange()
}

/** The alarm may be late, as after sleep, so the time is checked at each use too. Setting the clock back locks as well. */
async function passwordKey(): Promise<Hex | undefined> {
  const unlocked = await session.get()
  if (!unlocked) return undefined
  if (Date.now() < unlocked.lockAt && Date.now() > unlocked.usedAt - 60_000) return unlocked.key
  await lock()
  return undefined
}

export const isUnlocked = async () => (await passwordKey()) !== undefined

export async function requirePasswordKey(): Promise<Hex> {
  const key = await passwordKey()
  if (key && (await isKeyOf((await read(requireVault)).password, key))) return key
  // A worker that stopped in the middle of a password change has left the old key. Nothing may be encrypted under it.
  if (key) await lock()
  throw new RpcError(codes.unauthorized, 'Countersign is locked. Unlock it and try again.')
}

/** Only the owner's own activity calls this: no site can keep the wallet unlocked. */
export async function postponeLock(minutes: number): Promise<void> {
  if (await isUnlocked()) await armLock(minutes, (current) => current)
}

type VaultStatus = { state: 'absent' | 'damaged' | 'locked' | 'unlocked'; cause?: string }

export async function vaultStatus(): Promise<VaultStatus> {
  const loaded = await read(loadVault)
  if (loaded.state !== 'present') return loaded
  return { state: (await isUnlocked()) ? 'unlocked' : 'locked' }
}
