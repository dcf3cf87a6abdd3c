import { type Address, checksumAddress } from 'viem'
import { create2Deployer } from '../decode/deployment.ts'
import type { Directory, Listing } from '../policy/directory.ts'
import { read } from '../store/database.ts'
import { listAccounts } from '../vault/record.ts'
import { listBook } from './book.ts'
import { listDeployments } from './deployments.ts'
import { protocolsOn } from './protocols.ts'

export type ListedToken = { address: Address; symbol: string; name: string; decimals: number }

let bundled: Promise<Record<number, Record<Address, Omit<ListedToken, 'address'>>>> | undefined
const tokensByChain = new Map<number, ListedToken[]>()

/** The bundled token list. It is a file of the extension, so that the worker's script does not carry it. */
export async function listedTokens(chainId: number): Promise<ListedToken[]> {
  bundled ??= fetch('/tokens.json').then((response) => response.json())
  const entries = Object.entries((await bundled)[chainId] ?? {})
  const tokens =
    tokensByChain.get(chainId) ??
    entries.map(([address, token]) => ({ ...token, address: checksumAddress(address as Address) }))
  tokensByChain.set(chainId, tokens)
  return tokens
}

export async function loadDirectory(chainId: number): Promise<Directory> {
  const [tokens, [book, accounts, deployments]] = await Promise.all([
    listedTokens(chainId),
    read((reader) => Promise.all([listBook(reader, chainId), listAccounts(reader), listDeployments(reader, chainId)])),
  ])
  const directory = new Map<Address, Listing>()
  const list = (address: Address, listing: Listing) => directory.set(address, { ...directory.get(address), ...listing })
  list(create2Deployer, { source: 'contract', name: 'CREATE2 deployer' })
  for (const { address, name } of protocolsOn(chainId)) list(address, { source: 'contract', name })
  for (const { address, name, symbol, decimals } of tokens)
    list(address, { source: 'token', name, token: { symbol, decimals } })
  for (const { address, name } of deployments) list(address, { source: 'deployment', name })
  for (const { address, name } of book) list(address, { source: 'book', name })
  for (const { address, name } of accounts) list(address, { source: 'account', name })
  return directory
}
