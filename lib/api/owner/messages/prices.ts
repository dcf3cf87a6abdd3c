import { assetSchema } from '../../../core/action/asset.ts'
import { chainId } from '../../../core/action/primitives.ts'
import { z } from '../../../core/action/zod.ts'
import { arePricesOn, forgetPrices, latestPrices } from '../../../portfolio/prices/latest.ts'
import { requireChain } from '../../../storage/settings/chains.ts'
import { setPreferences } from '../../../storage/settings/preferences.ts'
import { command, noParams, query } from '../message.ts'

export const priceMessages = {
  'prices.get': query('unlocked', z.strictObject({ chainId, assets: z.array(assetSchema) }), async (wanted) =>
    latestPrices(await requireChain(wanted.chainId), wanted.assets),
  ),
  'prices.isOn': query('unlocked', noParams, arePricesOn),
  'prices.set': command('unlocked', z.strictObject({ isOn: z.boolean() }), ({ isOn }) => {
    forgetPrices()
    return setPreferences({ prices: isOn })
  }),
}
