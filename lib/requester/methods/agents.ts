import { type Address, numberToHex } from 'viem'
import { parse, quote } from '../../action/parse.ts'
import { chainId } from '../../action/primitives.ts'
import { codes, RpcError } from '../../action/rpc-error.ts'
import { z } from '../../action/zod.ts'
import type { Chain } from '../../chain/chain.ts'
import { chainNotGranted } from '../../review/standing.ts'
import { listBook } from '../../settings/book.ts'
import { listedTokens } from '../../settings/directory.ts'
import { read } from '../../store/database.ts'
import { listAccounts } from '../../vault/record.ts'
import { type Caller, type Method, method } from '../caller.ts'
import { publicAccounts } from '../page-state.ts'
import { nodeMethods } from './reads.ts'

// An agent gets accounts and chains from the owner alone, so it has no method that asks for more.

const grantedChain = ({ chains = [] }: Caller, id: number) => chains.find((chain) => chain.id === id)

function requireGranted(caller: Caller, id: number): Chain {
  const chain = grantedChain(caller, id)
  if (!chain) throw chainNotGranted(caller.requester, id)
  return chain
}

/** An agent whose chain was taken from it is refused, and is never moved to another. */
export function onChosenChain(caller: Caller, chosen: number | undefined): Caller {
  if (caller.accounts.length === 0 || !caller.chains?.length) {
    const message = `${caller.requester} has no account or no chain left. The owner can grant one in Settings, under Agents.`
    throw new RpcError(codes.unauthorized, message)
  }
  return chosen === undefined ? caller : { ...caller, chain: requireGranted(caller, chosen) }
}

type Entry = { address: Address; name: string; kind: 'account' | 'book' | 'token'; symbol?: string; decimals?: number }

/** The owner's other accounts are left out: the agent was not given them to see. */
async function directoryFor({ accounts }: Caller, id: number): Promise<Entry[]> {
  const [tokens, [book, held]] = await Promise.all([
    listedTokens(id),
    read((reader) => Promise.all([listBook(reader, id), listAccounts(reader)])),
  ])
  const entries = new Map<Address, Entry>(tokens.map((token) => [token.address, { ...token, kind: 'token' }]))
  const list = (kind: Entry['kind'], { address, name }: { address: Address; name: string }) =>
    entries.set(address, { ...entries.get(address), address, name, kind })
  for (const entry of book) list('book', entry)
  for (const account of held) if (accounts.includes(account.address)) list('account', account)
  return [...entries.values()].sort((a, b) => a.kind.localeCompare(b.kind))
}

/** What `countersign_getContext` adds for an agent. */
export async function agentContext(caller: Caller, id: number) {
  const { chains, accounts } = caller
  if (!chains) return undefined
  requireGranted(caller, id)
  return { accounts, chains: chains.map(({ id, name }) => ({ id, name })), directory: await directoryFor(caller, id) }
}

const reading = z.strictObject({ chain_id: chainId, method: z.string(), params: z.array(z.unknown()).default([]) })

const chainMethods: Record<string, Method> = {
  eth_chainId: async ({ chain }) => numberToHex(chain.id),
  net_version: async ({ chain }) => String(chain.id),
}

const readable = new Map(Object.entries({ ...nodeMethods, ...chainMethods }))

export const agentMethods: Record<string, Method> = {
  ...chainMethods,
  eth_accounts: async ({ accounts }) => publicAccounts(accounts),
  eth_coinbase: async ({ accounts }) => publicAccounts(accounts)[0],
  eth_requestAccounts: async ({ accounts }) => publicAccounts(accounts),

  // The client remembers the choice and names it in each request, so that one program cannot switch another.
  async wallet_switchEthereumChain(caller, params) {
    const [{ chainId: id }] = parse(z.tuple([z.looseObject({ chainId })], z.unknown()), params, 'params')
    if (!grantedChain(caller, id)) throw new RpcError(codes.unknownChain, chainNotGranted(caller.requester, id).message)
  },

  countersign_read: method(z.tuple([reading]), (caller, [{ chain_id, method: name, params }]) => {
    const ask = readable.get(name)
    if (!ask)
      throw new RpcError(codes.unsupportedMethod, `countersign_read does not pass on the method ${quote(name)}.`)
    return ask({ ...caller, chain: requireGranted(caller, chain_id) }, params)
  }),
}
