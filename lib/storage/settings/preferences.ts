import type { Chain } from '../../chain/rpc/chain.ts'
import { address } from '../../core/action/primitives.ts'
import { z } from '../../core/action/zod.ts'
import { type Reader, read, write } from '../database.ts'
import { storedRecord } from '../records.ts'
import { type Account, listAccounts } from '../vault.ts'
import { listChains } from './chains.ts'
import { defaultChains } from './default-chains.ts'

export const autoLockMinutes = z
  .number()
  .min(1, 'must be at least 1 minute')
  .max(24 * 60, 'must be at most 24 hours')

const defaultAutoLock = 15

export const preferencesSchema = z.strictObject({
  version: z.literal(1),
  autoLockMinutes,
  account: address.optional(),
  chainId: z.int().optional(),
  sourcify: z.url().optional(),
  /** Whether unknown contracts are looked up. It is absent until the owner has chosen. */
  lookUps: z.boolean().optional(),
  /** Whether dollar values are shown. They are unless this is false. */
  prices: z.boolean().optional(),
  /** Whether the popup reads every chain, or only the selected one. It reads all unless this is false. */
  allChains: z.boolean().optional(),
})

export const defaultPreferences: z.output<typeof preferencesSchema> = { version: 1, autoLockMinutes: defaultAutoLock }

/** No review depends on the preferences, so changing them does not advance the policy version. */
export const preferences = storedRecord('preferences', preferencesSchema, defaultPreferences)

/** Uses the default if the preferences are damaged, because the owner must be able to unlock to restore them. */
export function minutesToLock(): Promise<number> {
  return read(preferences.get).then(
    (stored) => stored.autoLockMinutes,
    () => defaultAutoLock,
  )
}

export function setPreferences(change: Partial<z.output<typeof preferencesSchema>>): Promise<void> {
  return write(async (writer) => preferences.put(writer, { ...(await preferences.get(writer)), ...change }))
}

/** The chain that the popup shows, and that a new site starts on. */
export async function selectedChain(reader: Reader): Promise<Chain> {
  const [{ chainId }, chains] = await Promise.all([preferences.get(reader), listChains(reader)])
  return chains.find(({ id }) => id === chainId) ?? chains[0] ?? defaultChains[0]
}

export async function selectedAccount(reader: Reader): Promise<Account | undefined> {
  const [{ account }, accounts] = await Promise.all([preferences.get(reader), listAccounts(reader)])
  return accounts.find(({ address }) => address === account) ?? accounts[0]
}
