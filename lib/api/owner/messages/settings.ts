import { diagnose } from '../../../chain/doctor/diagnose.ts'
import { chainSchema } from '../../../chain/rpc/chain.ts'
import { chainId } from '../../../core/action/primitives.ts'
import { z } from '../../../core/action/zod.ts'
import { failingRpcs } from '../../../portfolio/failing-rpcs.ts'
import { forgetRemoved } from '../../../portfolio/last-known.ts'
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
import { command, guarded, noParams, query } from '../message.ts'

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
  'chains.probe': command('unlocked', z.strictObject({ id: chainId }), async ({ id }) => {
    const chain = await requireChain(id)
    return diagnose(chain.rpcUrls, () => chain)
  }),
  'chains.failing': query('unlocked', z.strictObject({ id: chainId }), async ({ id }) =>
    failingRpcs(await requireChain(id)),
  ),
  'chains.replace': guarded('unlocked', z.strictObject({ chains: chainList }), async ({ chains }) => {
    await changeChains(() => chains)
    await setPreferences({ chainId: chains[0]?.id })
    await forgetRemoved()
  }),
  'chains.add': guarded('unlocked', typedChain, (typed) => saveChain(typed, 'new')),
  'chains.edit': guarded('unlocked', typedChain.extend({ was: chainSchema.optional() }), ({ was, ...typed }) =>
    saveChain(typed, 'listed', was),
  ),
  'chains.remove': guarded('unlocked', z.strictObject({ id: chainId }), ({ id }) =>
    removeChain(id).then(forgetRemoved),
  ),
}
