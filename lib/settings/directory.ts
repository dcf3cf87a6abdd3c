import { type Address, checksumAddress } from 'viem'
import { permit2Address } from '../action/asset.ts'
import { create2Deployer } from '../decode/deployment.ts'
import type { Directory, Listing } from '../policy/directory.ts'
import { read } from '../store/database.ts'
import { listAccounts } from '../vault/record.ts'
import { listBook } from './book.ts'
import { listDeployments } from './deployments.ts'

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

/** Without a `chainId`, the address holds the same code on every chain that has it. */
const listedContracts: { address: Address; name: string; chainId?: number }[] = [
  { address: permit2Address, name: 'Permit2' },
  { address: create2Deployer, name: 'CREATE2 deployer' },
  { address: '0x7a250d5630B4cF539739dF2C5dAcb4c659F2488D', name: 'Uniswap V2 Router', chainId: 1 },
]

export async function loadDirectory(chainId: number): Promise<Directory> {
  const [tokens, [book, accounts, deployments]] = await Promise.all([
    listedTokens(chainId),
    read((reader) => Promise.all([listBook(reader, chainId), listAccounts(reader), listDeployments(reader, chainId)])),
  ])
  const directory = new Map<Address, Listing>()
  const list = (address: Address, listing: Listing) => directory.set(address, { ...directory.get(address), ...listing })
  for (const contract of listedContracts) {
    if ((contract.chainId ?? chainId) === chainId) list(contract.address, { source: 'contract', name: contract.name })
  }
  for (const { address, name, symbol, decimals } of tokens)
    list(address, { source: 'token', name, token: { symbol, decimals } })
  for (const { address, name } of deployments) list(address, { source: 'deployment', name })
  for (const { address, name } of book) list(address, { source: 'book', name })
  for (const { address, name } of accounts) list(address, { source: 'account', name })
  return directory
}
