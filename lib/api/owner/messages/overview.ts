import { address, chainId } from '../../../core/action/primitives.ts'
import { z } from '../../../core/action/zod.ts'
import { guardSetting } from '../../../portfolio/delegation.ts'
import { keepSnapshot, lastSnapshot, lastSnapshots, lastTotals } from '../../../portfolio/last-known.ts'
import { arePricesOn } from '../../../portfolio/prices/latest.ts'
import { readSnapshot } from '../../../portfolio/snapshot.ts'
import { read } from '../../../storage/database.ts'
import { requireChain } from '../../../storage/settings/chains.ts'
import { loadDirectory } from '../../../storage/settings/directory.ts'
import { preferences, setPreferences } from '../../../storage/settings/preferences.ts'
import { listOwnTokens } from '../../../storage/settings/tokens.ts'
import { command, noParams, query } from '../message.ts'

async function overviewSettings() {
  const { prices = true, allChains = true } = await read(preferences.get)
  return { prices, allChains }
}

export const overviewMessages = {
  'assets.balances': query('unlocked', z.strictObject({ chainId, account: address }), async (scope) => {
    const [chain, added, directory, last, setting] = await Promise.all([
      requireChain(scope.chainId),
      read((reader) => listOwnTokens(reader, scope.chainId)),
      loadDirectory(scope.chainId),
      lastSnapshot(scope),
      // The balances are shown even if the list of guarded accounts is damaged.
      guardSetting(scope).catch(() => ({ isOn: false, pending: undefined })),
    ])
    const { snapshot, delegation } = await readSnapshot(chain, { account: scope.account, added, directory, last })
    await keepSnapshot(scope, snapshot)
    return { ...snapshot, delegation, setting }
  }),
  /** What the home screen draws before any RPC has answered. */
  'overview.lastKnown': query('unlocked', z.strictObject({ account: address }), async ({ account }) => {
    const [settings, snapshots] = await Promise.all([overviewSettings(), lastSnapshots(account)])
    return { ...settings, snapshots }
  }),
  'overview.totals': query('unlocked', noParams, async () => ((await arePricesOn()) ? lastTotals() : [])),
  'overview.settings': query('unlocked', noParams, overviewSettings),
  'overview.setAllChains': command('unlocked', z.strictObject({ isOn: z.boolean() }), ({ isOn }) =>
    setPreferences({ allChains: isOn }),
  ),
}
