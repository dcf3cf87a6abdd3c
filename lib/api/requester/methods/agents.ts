import type { Address } from 'viem'
import type { Chain } from '../../../chain/rpc/chain.ts'
import { quote } from '../../../core/action/parse.ts'
import { chainId } from '../../../core/action/primitives.ts'
import { codes, RpcError } from '../../../core/action/rpc-error.ts'
import { z } from '../../../core/action/zod.ts'
import { chainNotGranted } from '../../../signing/checks/request.ts'
import { read } from '../../../storage/database.ts'
import { listBook } from '../../../storage/settings/book.ts'
import { listedTokens } from '../../../storage/settings/directory.ts'
import { isWatched, listAccounts } from '../../../storage/vault.ts'
import { type Caller, type Method, method } from '../caller.ts'
import { publicAccounts } from '../connections.ts'
import { chainIdParams } from './chains.ts'
import { getLimits } from './limits.ts'
import { payeeMethods } from './payees.ts'
import { chainReadMethods } from './reads.ts'

// Only the owner grants an agent its accounts and chains, so an agent has no method that asks for more.

const grantedChain = ({ chains = [] }: Caller, id: number) => chains.find((chain) => chain.id === id)

function requireGranted(caller: Caller, id: number): Chain {
  const chain = grantedChain(caller, id)
  if (!chain) throw chainNotGranted(caller.requester, id)
  return chain
}

/** If the owner has revoked the chosen chain, the request is refused, so that it never runs on another chain. */
export function onChosenChain(caller: Caller, chosen: number | undefined): Caller {
  if (caller.accounts.length === 0 || !caller.chains?.length) {
    const message = `${caller.requester} has no account or no chain left. The owner can grant one in Settings, under Agents.`
    throw new RpcError(codes.unauthorized, message)
  }
  return chosen === undefined ? caller : { ...caller, chain: requireGranted(caller, chosen) }
}

type Entry = {
  address: Address
  name: string
  kind: 'account' | 'book' | 'token'
  payments_only?: true
  symbol?: string
  decimals?: number
}

/** An agent's accounts for which nothing can be signed. A site is not told, or it could ask those for something else. */
export async function watchOnlyOf({ accounts, chains }: Caller): Promise<Address[]> {
  const watched = chains ? (await read(listAccounts)).filter(isWatched) : []
  return accounts.filter((account) => watched.some(({ address }) => address === account))
}

/** Lists the addresses that an agent may name. It leaves out accounts that it was not granted, and watched ones. */
async function directoryFor({ accounts }: Caller, id: number): Promise<Entry[]> {
  const [tokens, [book, ownAccounts]] = await Promise.all([
    listedTokens(id),
    read((reader) => Promise.all([listBook(reader, id), listAccounts(reader)])),
  ])
  const entries = new Map<Address, Entry>(tokens.map((token) => [token.address, { ...token, kind: 'token' }]))
  const list = (kind: Entry['kind'], { address, name, payments_only }: Omit<Entry, 'kind'>) =>
    entries.set(address, { ...entries.get(address), address, name, kind, payments_only })
  for (const entry of book) list('book', entry)
  for (const account of ownAccounts)
    if (accounts.includes(account.address) && !isWatched(account))
      list('account', { address: account.address, name: account.name })
  return [...entries.values()].sort((a, b) => a.kind.localeCompare(b.kind))
}

/** What `countersign_getContext` adds for an agent. */
export async function agentContext(caller: Caller, id: number) {
  const { chains, accounts } = caller
  if (!chains) return undefined
  requireGranted(caller, id)
  const [watched, directory] = await Promise.all([watchOnlyOf(caller), directoryFor(caller, id)])
  const watch_only_accounts = watched.length > 0 ? watched : undefined
  return { accounts, watch_only_accounts, chains: chains.map(({ id, name }) => ({ id, name })), directory }
}

const readParams = z.strictObject({ chain_id: chainId, method: z.string(), params: z.array(z.unknown()).default([]) })

const readable = new Map(Object.entries(chainReadMethods))

export const agentMethods: Record<string, Method> = {
  ...payeeMethods,

  countersign_getLimits: getLimits,

  eth_requestAccounts: async ({ accounts }) => publicAccounts(accounts),

  // Nothing is stored: each client names its chain in every request, so that it cannot switch another client's.
  wallet_switchEthereumChain: method(chainIdParams, (caller, [{ chainId: id }]) => {
    if (!grantedChain(caller, id)) throw new RpcError(codes.unknownChain, chainNotGranted(caller.requester, id).message)
  }),

  countersign_read: method(z.tuple([readParams]), (caller, [{ chain_id, method: name, params }]) => {
    const readMethod = readable.get(name)
    if (!readMethod)
      throw new RpcError(codes.unsupportedMethod, `countersign_read does not pass on the method ${quote(name)}.`)
    return readMethod({ ...caller, chain: requireGranted(caller, chain_id) }, params)
  }),
}
