import type { Address } from 'viem'
import { isAgent, nameOfAgent } from '../action/agent.ts'
import { z } from '../action/zod.ts'
import type { Chain } from '../chain/chain.ts'
import { append } from '../journal/journal.ts'
import { now } from '../store/clock.ts'
import { type Reader, write } from '../store/database.ts'
import { listAccounts } from '../vault/record.ts'
import { accessOf } from './agents.ts'
import { listChains } from './chains.ts'
import { selectedChain } from './preferences.ts'

export const originSchema = z
  .string()
  .trim()
  .pipe(z.url({ protocol: /^https?$/, error: 'must be a site, such as https://app.example' }))
  .transform((url) => new URL(url).origin)

/** What one requester may see and use. The first account is its current one. Only an agent has `chains`. */
export type Connection = { accounts: Address[]; chain: Chain; chains?: Chain[]; connectedAt?: number }

async function agentConnection(reader: Reader, name: string): Promise<Connection> {
  const access = await accessOf(reader, name)
  return { ...access, chain: access.chains[0] ?? (await selectedChain(reader)) }
}

/** Accounts and chains that the owner has since removed are left out. */
export async function connectionOf(reader: Reader, requester: string): Promise<Connection> {
  if (isAgent(requester)) return agentConnection(reader, nameOfAgent(requester))
  const [site, held, chains] = await Promise.all([
    reader.objectStore('sites').get(requester),
    listAccounts(reader),
    listChains(reader),
  ])
  const accounts = (site?.accounts ?? []).filter((account) => held.some(({ address }) => address === account))
  const chain = chains.find(({ id }) => id === site?.chainId) ?? (await selectedChain(reader))
  return { accounts, chain, connectedAt: site?.connectedAt }
}

export async function listSites(reader: Reader) {
  const origins = await reader.objectStore('sites').getAllKeys()
  const sites = await Promise.all(origins.map(async (origin) => ({ origin, ...(await connectionOf(reader, origin)) })))
  return sites
    .filter(({ accounts }) => accounts.length > 0)
    .map(({ origin, accounts, chain }) => ({ origin, accounts, chainId: chain.id }))
}

/** No accounts disconnects the site. It keeps its chain. */
export function changeSite(origin: string, change: { accounts?: Address[]; chainId?: number }): Promise<void> {
  return write(async (writer) => {
    const before = await connectionOf(writer, origin)
    const { accounts = before.accounts, chainId = before.chain.id } = change
    const connectedAt = accounts.length > 0 ? (before.connectedAt ?? now()) : undefined
    await writer.objectStore('sites').put({ origin, accounts, chainId, connectedAt })
    if (accounts.join() !== before.accounts.join())
      await append(writer, { event: 'site_accounts', requester: origin, accounts })
  })
}
