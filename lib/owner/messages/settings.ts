import { chainId } from '../../action/primitives.ts'
import { z } from '../../action/zod.ts'
import { removeChain, saveChain, typedChain } from '../../settings/chain-edits.ts'
import { chainList, changeChains, listChains, requireChain } from '../../settings/chains.ts'
import {
  autoLockMinutes,
  minutesToLock,
  preferences,
  selectedChain,
  setPreferences,
} from '../../settings/preferences.ts'
import { capabilitiesOf } from '../../simulate/capabilities.ts'
import { nowSeconds } from '../../store/clock.ts'
import { read } from '../../store/database.ts'
import { guarded, nothing, query } from '../message.ts'

export const settingsMessages = {
  'settings.get': query('unlocked', nothing, async () => ({
    autoLockMinutes: (await read(preferences.get)).autoLockMinutes,
  })),
  'settings.setAutoLock': guarded(
    'unlocked',
    z.strictObject({ minutes: autoLockMinutes }),
    ({ minutes }) => setPreferences({ autoLockMinutes: minutes }),
    async ({ minutes }) => minutes > (await minutesToLock()),
  ),
  'chains.list': query('unlocked', nothing, () =>
    read(async (reader) => ({ chains: await listChains(reader), selected: (await selectedChain(reader)).id })),
  ),
  'chains.probe': query('unlocked', z.strictObject({ id: chainId }), async ({ id }) =>
    capabilitiesOf(await requireChain(id), nowSeconds()),
  ),
  'chains.replace': guarded('unlocked', z.strictObject({ chains: chainList }), async ({ chains }) => {
    await changeChains(() => chains)
    await setPreferences({ chainId: chains[0]?.id })
  }),
  'chains.add': guarded('unlocked', typedChain, (typed) => saveChain(typed, 'new')),
  'chains.edit': guarded('unlocked', typedChain, (typed) => saveChain(typed, 'listed')),
  'chains.remove': guarded('unlocked', z.strictObject({ id: chainId }), ({ id }) => removeChain(id)),
}
