import type { Address, Hex } from 'viem'
import { isAgent } from '../../action/agent.ts'
import type { AddressValue } from '../../card/model.ts'
import { addressValue } from '../../card/values.ts'
import type { Chain } from '../../chain/chain.ts'
import { shortfall } from '../../policy/safeguards.ts'
import { chainName } from '../../settings/chains.ts'
import { loadDirectory } from '../../settings/directory.ts'
import { connectionOf } from '../../settings/sites.ts'
import { type Reader, read } from '../../store/database.ts'
import type { Filed, Summary } from '../../store/filed.ts'
import { isUndecided } from '../../store/review.ts'
import { owner } from '../standing.ts'
import { inOwnersWords } from '../units.ts'
import { demandsOf } from './filing.ts'
import { listLive, type Progress } from './progress.ts'

export type InboxItem = Summary & {
  id: string
  hash: Hex
  requester: string
  chain: string
  account: Address
  /** Unix seconds. */
  deadline: number
  /** Its review is in the queue. */
  isOpen: boolean
  /** The chain that its site has moved to since. */
  siteIsOn?: string
  /** Why the last binding of it came to nothing. */
  setback?: string
  isPolicyChange: boolean
  /** Set where the policy wants approvers. `missing` more must sign. */
  quorum?: { missing: number; approvers: (AddressValue & { hasSigned: boolean })[] }
}

/** The chain that a proposal's site is on, if it is another. A proposal outlasts its site's visit to one. */
export async function strayChainOf(reader: Reader, filed: Filed): Promise<Chain | undefined> {
  const chain =
    isAgent(filed.requester) || filed.requester === owner
      ? undefined
      : (await connectionOf(reader, filed.requester)).chain
  return chain?.id === filed.chainId ? undefined : chain
}

async function quorumOf(filed: Filed): Promise<InboxItem['quorum']> {
  // A policy that cannot be read is reported when the proposal is opened.
  const demands = await read((reader) => demandsOf(reader, filed)).catch(() => [])
  if (demands.length === 0) return undefined
  const directory = await loadDirectory(filed.chainId)
  const approvers = [...new Set(demands.flatMap(({ addresses }) => addresses))].map((address) => ({
    ...addressValue({ directory }, address),
    hasSigned: filed.approvals.some(({ approver }) => approver === address),
  }))
  return { missing: shortfall(demands, filed.approvals), approvers }
}

async function itemOf({ filed, review }: Progress): Promise<InboxItem> {
  const { id, hash, requester, chainId, account, deadline, summary } = filed
  const [chain, stray] = await read((reader) => Promise.all([chainName(reader, chainId), strayChainOf(reader, filed)]))
  const isOpen = review !== undefined && isUndecided(review)
  const setback = isOpen ? undefined : review?.refusal && (await inOwnersWords(chainId, review.refusal.message))
  const standing = {
    isOpen,
    siteIsOn: stray?.name,
    setback,
    isPolicyChange: !filed.stake,
    quorum: await quorumOf(filed),
  }
  return { ...summary, id, hash, requester, chain, account, deadline, ...standing }
}

/** The proposals of every account and chain, oldest first. */
export const inboxView = async () => Promise.all((await read(listLive)).map(itemOf))
