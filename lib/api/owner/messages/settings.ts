import { chainSchema } from '../../../chain/rpc/chain.ts'
import { capabilitiesOf } from '../../../chain/simulate/capabilities.ts'
import { chainId } from '../../../core/action/primitives.ts'
import { z } from '../../../core/action/zod.ts'
import { nowSeconds } from '../../../platform/clock.ts'
import { read } from '../../../storage/database.ts'
import { removeChain, saveChain, typedChain } from '../../../storage/settings/chain-edits.ts'
import { chainList, changeChains, listChains, requireChain } from '../../../storage/settings/chains.ts'
import {
  autoLockMinutes,
  minutesToLock,
  preferences,
  selectedChain,
  setPreferences,
} from '../../../storage/settings/preferences.ts'
import { guarded, noParams, query } from '../message.ts'

export const settingsMessages = {
  'settings.get': query('unlocked', noParams, async () => ({
    autoLockMinutes: (await read(preferences.get)).autoLockMinutes,
  })),
  'settings.setAutoLock': guarded(
    'unlocked',
    z.strictObject({ minutes: autoLockMinutes }),
    ({ minutes }) => setPreferences({ autoLockMinutes: minutes }),
    async ({ minutes }) => minutes > (await minutesToLock()),
  ),
  'chains.list': query('unlocked', noParams, () =>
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
  'chains.edit': guarded('unlocked', typedChain.extend({ was: chainSchema.optional() }), ({ was, ...typed }) =>
    saveChain(typed, 'listed', was),
  ),
  'chains.remove': guarded('unlocked', z.strictObject({ id: chainId }), ({ id }) => removeChain(id)),
}
