import { address, chainId } from '../../action/primitives.ts'
import { z } from '../../action/zod.ts'
import { requireChain } from '../../settings/chains.ts'
import { changeSite, listSites, originSchema } from '../../settings/sites.ts'
import { read } from '../../store/database.ts'
import { connectSite } from '../accept.ts'
import { command, nothing, query } from '../message.ts'

const site = z.strictObject({ origin: originSchema })

export const siteMessages = {
  'sites.list': query('unlocked', nothing, () => read(listSites)),
  'sites.connect': command('unlocked', site.extend({ accounts: z.array(address).optional() }), ({ origin, accounts }) =>
    connectSite(origin, accounts),
  ),
  'sites.disconnect': command('unlocked', site, ({ origin }) => changeSite(origin, { accounts: [] })),
  'sites.setChain': command('unlocked', site.extend({ chainId }), async ({ origin, chainId: id }) => {
    await requireChain(id)
    await changeSite(origin, { chainId: id })
  }),
}
