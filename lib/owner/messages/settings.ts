import { chainId } from '../../action/primitives.ts'
import { z } from '../../action/zod.ts'
import { removeChain, saveChain, typedChain } from '../../settings/chain-edits.ts'
import { chainList, changeChains, listChains, requireChain } from '../../settings/chains.ts'
import { autoLockMinutes, preferences, selectedChain, setPreferences } from '../../settings/preferences.ts'
import { capabilitiesOf } from '../../simulate/capabilities.ts'
import { nowSeconds } from '../../store/clock.ts'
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
  'chains.probe': query('unlocked', z.strictObject({ id: chainId }), async ({ id }) =>
    capabilitiesOf(await requireChain(id), nowSeconds()),
  ),
  'chains.replace': command('unlocked', z.strictObject({ chains: chainList }), async ({ chains }) => {
    await changeChains(() => chains)
    await setPreferences({ chainId: chains[0]?.id })
  }),
  'chains.add': command('unlocked', typedChain, (typed) => saveChain(typed, 'new')),
  'chains.edit': command('unlocked', typedChain, (typed) => saveChain(typed, 'listed')),
  'chains.remove': command('unlocked', z.strictObject({ id: chainId }), ({ id }) => removeChain(id)),
}
