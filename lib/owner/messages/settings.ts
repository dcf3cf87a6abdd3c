import { listOf } from '../../action/primitives.ts'
import { z } from '../../action/zod.ts'
import { exportPage } from '../../journal/journal.ts'
import { policySchema } from '../../policy/document.ts'
import { addToBook, bookEntry } from '../../settings/book.ts'
import { chainList, changeChains, listChains } from '../../settings/chains.ts'
import { setPolicy } from '../../settings/policy.ts'
import { autoLockMinutes, preferences, selectedChain, setPreferences } from '../../settings/preferences.ts'
import { read } from '../../store/database.ts'
import { command, nothing, query } from '../message.ts'

export const settingsMessages = {
  'settings.get': query('unlocked', nothing, async () => ({
    autoLockMinutes: (await read(preferences.get)).autoLockMinutes,
  })),
  'settings.setAutoLock': command('unlocked', z.strictObject({ minutes: autoLockMinutes }), ({ minutes }) =>
    setPreferences({ autoLockMinutes: minutes }),
  ),
  'chains.list': query('unlocked', nothing, () =>
    read(async (reader) => ({ chains: await listChains(reader), selected: (await selectedChain(reader)).id })),
  ),
  'chains.replace': command('unlocked', z.strictObject({ chains: chainList }), async ({ chains }) => {
    await changeChains(() => chains)
    await setPreferences({ chainId: chains[0]?.id })
  }),
  'book.add': command('unlocked', z.strictObject({ entries: listOf(bookEntry, 1, 10_000) }), ({ entries }) =>
    addToBook(entries),
  ),
  'policy.set': command('password', z.strictObject({ policy: policySchema }), ({ policy }) => setPolicy(policy)),
  'journal.export': query('unlocked', z.strictObject({ after: z.int().optional() }), ({ after }) =>
    read((reader) => exportPage(reader, after)),
  ),
}
