import { parse } from '../../action/parse.ts'
import { address, chainId, listOf } from '../../action/primitives.ts'
import { parseAddress } from '../../action/typed.ts'
import { z } from '../../action/zod.ts'
import { exportPage } from '../../journal/journal.ts'
import { policySchema } from '../../policy/document.ts'
import { addNewToBook, addToBook, bookEntry, displayName, listBook, removeFromBook } from '../../settings/book.ts'
import { removeChain, saveChain, typedChain } from '../../settings/chain-edits.ts'
import { chainList, changeChains, listChains } from '../../settings/chains.ts'
import { loadPolicy, setPolicy } from '../../settings/policy.ts'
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
  'chains.add': command('unlocked', typedChain, (typed) => saveChain(typed, 'new')),
  'chains.edit': command('unlocked', typedChain, (typed) => saveChain(typed, 'listed')),
  'chains.remove': command('unlocked', z.strictObject({ id: chainId }), ({ id }) => removeChain(id)),
  'book.list': query('unlocked', nothing, () => read((reader) => listBook(reader))),
  'book.addTyped': command('unlocked', bookEntry.extend({ address: z.string(), name: z.string() }), (typed) =>
    addNewToBook({ ...typed, address: parseAddress(typed.address), name: parse(displayName, typed.name, 'Name') }),
  ),
  'book.rename': command('unlocked', bookEntry.extend({ name: z.string() }), (entry) =>
    addToBook([{ ...entry, name: parse(displayName, entry.name, 'Name') }]),
  ),
  'book.remove': command('unlocked', z.strictObject({ chain_id: chainId, address }), removeFromBook),
  'book.add': command('unlocked', z.strictObject({ entries: listOf(bookEntry, 1, 10_000) }), ({ entries }) =>
    addToBook(entries),
  ),
  /** `policy` is null if it cannot be read. */
  'policy.get': query('unlocked', nothing, async () => ({
    policy: await read((reader) => loadPolicy(reader).catch(() => null)),
  })),
  'policy.set': command('password', z.strictObject({ policy: policySchema }), ({ policy }) => setPolicy(policy)),
  'journal.export': query('unlocked', z.strictObject({ after: z.int().optional() }), ({ after }) =>
    read((reader) => exportPage(reader, after)),
  ),
}
