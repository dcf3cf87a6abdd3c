import { address, chainId } from '../../../core/action/primitives.ts'
import { z } from '../../../core/action/zod.ts'
import { read } from '../../../storage/database.ts'
import { requireChain } from '../../../storage/settings/chains.ts'
import { changeSite, listSites, originSchema } from '../../../storage/settings/sites.ts'
import { connectSite } from '../accept.ts'
import { command, noParams, query } from '../message.ts'

const site = z.strictObject({ origin: originSchema })

export const siteMessages = {
  'sites.list': query('unlocked', noParams, () => read(listSites)),
  'sites.connect': command('unlocked', site.extend({ accounts: z.array(address).optional() }), ({ origin, accounts }) =>
    connectSite(origin, accounts),
  ),
  'sites.disconnect': command('unlocked', site, ({ origin }) => changeSite(origin, { accounts: [] })),
  'sites.setChain': command('unlocked', site.extend({ chainId }), async ({ origin, chainId: id }) => {
    await requireChain(id)
    await changeSite(origin, { chainId: id })
  }),
}
