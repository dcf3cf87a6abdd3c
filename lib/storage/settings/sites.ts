import type { Address } from 'viem'
import type { Chain } from '../../chain/rpc/chain.ts'
import { isAgent, nameOfAgent } from '../../core/action/agent.ts'
import { z } from '../../core/action/zod.ts'
import { announceChange } from '../../platform/changes.ts'
import { now } from '../../platform/clock.ts'
import { sessionValue } from '../../platform/session.ts'
import { type Reader, read, write } from '../database.ts'
import { append } from '../journal/journal.ts'
import { listAccounts } from '../vault.ts'
import { accessOf } from './agents.ts'
import { listChains } from './chains.ts'
import { selectedChain } from './preferences.ts'

export const originSchema = z
  .string()
  .trim()
  .pipe(z.url({ protocol: /^https?$/, error: 'must be a site, such as https://app.example' }))
  .transform((url) => new URL(url).origin)

/** What one requester may see and use. The first account is its current one. Only an agent has `chains`, or `isPaused`. */
export type Connection = {
  accounts: Address[]
  chain: Chain
  chains?: Chain[]
  isPaused?: boolean
  connectedAt?: number
}

/** The chains that sites switched to without ever being connected, newest first. They end with the browser. */
export const visitors = sessionValue<{ origin: string; chainId: number; tab?: number }[]>('visitors', [])

const maxVisitors = 100
/** One tab can visit any number of origins, and must not push out the choices of the sites in other tabs. */
const maxVisitorsOfTab = 10

function noteVisitor(origin: string, chainId: number, tab: number | undefined): Promise<void> {
  return visitors.update((all) => {
    const newestFirst = [{ origin, chainId, tab }, ...all.filter((each) => each.origin !== origin)]
    const surplus = newestFirst.filter((each) => tab !== undefined && each.tab === tab).slice(maxVisitorsOfTab)
    return newestFirst.filter((each) => !surplus.includes(each)).slice(0, maxVisitors)
  })
}

/** Accounts and chains that the owner has since removed are left out. */
export async function connectionOf(reader: Reader, requester: string): Promise<Connection> {
  if (isAgent(requester)) {
    const access = await accessOf(reader, nameOfAgent(requester))
    return { ...access, chain: access.chains[0] ?? (await selectedChain(reader)) }
  }
  const [site, own, chains, visits] = await Promise.all([
    reader.objectStore('sites').get(requester),
    listAccounts(reader),
    listChains(reader),
    visitors.get(),
  ])
  const accounts = (site?.accounts ?? []).filter((account) => own.some(({ address }) => address === account))
  const { chainId } = site ?? visits.find(({ origin }) => origin === requester) ?? {}
  const chain = chains.find(({ id }) => id === chainId) ?? (await selectedChain(reader))
  return { accounts, chain, connectedAt: site?.connectedAt }
}

export async function listSites(reader: Reader) {
  const origins = await reader.objectStore('sites').getAllKeys()
  const sites = await Promise.all(origins.map(async (origin) => ({ origin, ...(await connectionOf(reader, origin)) })))
  return sites
    .filter(({ accounts }) => accounts.length > 0)
    .map(({ origin, accounts, chain }) => ({ origin, accounts, chainId: chain.id }))
}

/** `tab` is the tab that asked, if the site itself did. */
type SiteChange = { accounts?: Address[]; chainId?: number; tab?: number }

/** An empty `accounts` list disconnects the site, which still keeps its selected chain. Only connecting stores a site. */
export async function changeSite(origin: string, change: SiteChange): Promise<void> {
  const isStored = change.accounts?.length || (await read((reader) => reader.objectStore('sites').getKey(origin)))
  if (!isStored) {
    const { chainId } = change
    if (chainId === undefined) return
    await noteVisitor(origin, chainId, change.tab)
    return announceChange()
  }
  return write(async (writer) => {
    const before = await connectionOf(writer, origin)
    const { accounts = before.accounts, chainId = before.chain.id } = change
    const connectedAt = accounts.length > 0 ? (before.connectedAt ?? now()) : undefined
    await writer.objectStore('sites').put({ origin, accounts, chainId, connectedAt })
    if (accounts.join() !== before.accounts.join())
      await append(writer, { event: 'site_accounts', requester: origin, accounts })
  })
}
