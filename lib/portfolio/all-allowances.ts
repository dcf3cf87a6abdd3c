import type { Address } from 'viem'
import type { Chain } from '../chain/rpc/chain.ts'
import { unlessRefused } from '../core/action/refusal.ts'
import { read, startingWith } from '../storage/database.ts'
import { type Candidate, readAllowances } from './allowances.ts'
import { openView } from './chain-view.ts'
import { judgeOf, loadKnowledge } from './history/dust.ts'
import { emptyHistory, histories } from './history/store.ts'
import { findLikelyGrants, searches } from './likely-grants.ts'

/** The operator that OpenSea's listings approve. It is never called, so no decoder names it. */
const openSeaConduit = '0x1E0049783F008A0085193E00003D00cd54003c71'

/**
 * The allowances that stand, wherever they were granted: those signed here, those that logs have shown, and those that
 * a search of known spenders finds. `isRefresh` reuses the last search. `searched` is absent if the search failed.
 */
export async function listAllowances(chain: Chain, account: Address, isRefresh = false) {
  const scope = { chainId: chain.id, account }
  const [opened, known, history = emptyHistory(), last, recorded] = await Promise.all([
    openView(chain),
    loadKnowledge(scope),
    histories.get(scope),
    searches.get(scope),
    read((reader) => reader.objectStore('grants').getAll(startingWith(chain.id, account))),
  ])
  const conduit = [openSeaConduit, { source: 'contract', name: 'OpenSea conduit' }] as const
  const view = { ...opened, directory: new Map([conduit, ...known.directory]) }
  const judge = judgeOf(history, known)
  const search = isRefresh && last ? last : await unlessRefused(findLikelyGrants(view, known, history, judge))
  const logged = history.approvals.map(({ asset, spender }) => ({ asset, spender, isClaim: !judge.isBelieved(asset) }))
  const candidates: Candidate[] = [
    ...recorded.sort((a, b) => b.grantedAt - a.grantedAt).map((grant) => ({ ...grant, isRecorded: true })),
    ...logged.filter(({ isClaim }) => !isClaim),
    ...((search ?? last)?.found ?? []),
    ...logged.filter(({ isClaim }) => isClaim),
  ]
  const allowances = await readAllowances(view, account, candidates)
  if (search && search !== last) await searches.put(scope, search)
  return {
    allowances,
    searched: search && { tokens: search.tokens, spenders: search.spenders, unasked: search.unasked },
  }
}
