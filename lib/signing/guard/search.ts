import { type Exposure, findExposures } from '../../chain/guard/exposure.ts'
import { inTime, type Lead, loggedLeads, merged, type Searcher } from '../../chain/guard/leads.ts'
import type { Route } from '../../chain/guard/routes.ts'
import type { Traits } from '../../chain/guard/traits.ts'
import type { Block } from '../../chain/rpc/blocks.ts'
import { sessionValue } from '../../platform/session.ts'
import { read, startingWith } from '../../storage/database.ts'
import { listOwnTokens } from '../../storage/settings/tokens.ts'
import type { ReviewContext } from '../context.ts'
import { unwrap } from '../facts.ts'

// Gives a search for exposures all that the wallet knows, and keeps what it finds for the next.

/** `leads` have every log below block `scanned`. `traits` and `exposed` are what a requester's next terms must allow for. */
type Memory = { leads: Lead[]; scanned: number; traits: Traits; exposed?: Exposure[] }

const maxLeads = 1000
/** Blocks this near the head are read again, since they may be replaced or a backend may lack them. */
const rereadBlocks = 128

export const memoryOf = ({ wallet: { scope } }: ReviewContext) =>
  sessionValue<Memory>(`exposure ${scope.chainId} ${scope.account}`, {
    leads: [],
    scanned: 0,
    traits: { rounding: [], whole: [], unreadable: [] },
  })

/** With `isWhole`, these leads and the remembered ones have all of the account's history. */
async function scanLogs(context: ReviewContext, searcher: Searcher) {
  const [memory, { number, isDevelopment }] = [memoryOf(context), searcher.block]
  // A development chain may have been reset or rolled back.
  const from = isDevelopment ? 0 : Math.min((await memory.get()).scanned, number)
  const logged = await loggedLeads(searcher, from)
  await memory.update((known) => {
    const leads = merged([...known.leads, ...logged.leads])
    const scanned = logged.isWhole && leads.length <= maxLeads ? Math.max(0, number - rereadBlocks) : known.scanned
    return { ...known, leads: leads.slice(0, maxLeads), scanned }
  })
  return logged
}

/** What the calls could take, also with the allowances that are `given` by them. Without `routes`, what any could. */
export async function searchExposures(context: ReviewContext, block: Block, routes?: Route[], given: Lead[] = []) {
  const { chainId, account } = context.wallet.scope
  const [memory, searcher] = [memoryOf(context), { network: unwrap(context.chain).network, block, account }]
  const [[grants, added], logged] = await Promise.all([
    read((reader) =>
      Promise.all([
        reader.objectStore('grants').getAll(startingWith(chainId, account)),
        listOwnTokens(reader, chainId),
      ]),
    ),
    inTime(scanLogs(context, searcher)),
  ])
  const granted = grants.map(({ asset, spender, permitUntil = block.timestamp }) => ({
    asset,
    spender,
    isSigned: permitUntil >= block.timestamp,
  }))
  const leads = [...given, ...granted, ...(await memory.get()).leads, ...(logged?.leads ?? [])]
  const { learnt, ...found } = await findExposures({ ...searcher, directory: context.directory, added, leads, routes })
  await memory.update((known) => ({ ...known, leads: merged([...learnt, ...known.leads]).slice(0, maxLeads) }))
  return { ...found, isWhole: found.isWhole && logged?.isWhole === true }
}
