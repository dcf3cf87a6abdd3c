import type { Address, Hex } from 'viem'
import { isAgent } from '../../action/agent.ts'
import type { Chain } from '../../chain/chain.ts'
import { chainName } from '../../settings/chains.ts'
import { connectionOf } from '../../settings/sites.ts'
import { type Reader, read } from '../../store/database.ts'
import type { Filed, Summary } from '../../store/filed.ts'
import { isUndecided } from '../endings.ts'
import { inOwnersWords } from '../units.ts'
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
}

/** The chain that a proposal's site is on, if it is another. A proposal outlasts its site's visit to one. */
export async function strayChainOf(reader: Reader, filed: Filed): Promise<Chain | undefined> {
  const chain = isAgent(filed.requester) ? undefined : (await connectionOf(reader, filed.requester)).chain
  return chain?.id === filed.chainId ? undefined : chain
}

async function itemOf({ filed, review }: Progress): Promise<InboxItem> {
  const { id, hash, requester, chainId, account, deadline, summary } = filed
  const [chain, stray] = await read((reader) => Promise.all([chainName(reader, chainId), strayChainOf(reader, filed)]))
  const isOpen = review !== undefined && isUndecided(review)
  const setback = isOpen ? undefined : review?.refusal && (await inOwnersWords(chainId, review.refusal.message))
  return { ...summary, id, hash, requester, chain, account, deadline, isOpen, siteIsOn: stray?.name, setback }
}

/** The proposals of every account and chain, oldest first. */
export const inboxView = async () => Promise.all((await read(listLive)).map(itemOf))
