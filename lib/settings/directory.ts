import { type Address, checksumAddress } from 'viem'
import { create2Deployer } from '../decode/deployment.ts'
import type { Directory, Listing } from '../policy/directory.ts'
import { type Reader, read } from '../store/database.ts'
import { keptWhile } from '../store/kept.ts'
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
  const listed = (await bundled)[chainId] ?? {}
  const tokens =
    tokensByChain.get(chainId) ??
    Object.entries(listed).map(([address, token]) => ({ ...token, address: checksumAddress(address as Address) }))
  tokensByChain.set(chainId, tokens)
  return tokens
}

/** Every change to the book advances the revisions. */
const bookStamp = async (reader: Reader) => JSON.stringify(await reader.objectStore('records').getAll('revisions'))
const keptBook = keptWhile(bookStamp, listBook)

/** The address book of every chain, and all whom the owner has paid or granted to. That list only grows. */
export const loadAcquaintances = keptWhile<void, { booked: Address[]; familiar: Set<Address> }>(
  async (reader) => (await Promise.all([bookStamp(reader), reader.objectStore('familiar').count()])).join(),
  async (reader) => ({
    booked: (await reader.objectStore('book').getAllKeys()).map(([, address]) => address),
    familiar: new Set(await reader.objectStore('familiar').getAllKeys()),
  }),
)

export async function loadDirectory(chainId: number): Promise<Directory> {
  const [tokens, book, [accounts, deployments]] = await Promise.all([
    listedTokens(chainId),
    keptBook(chainId),
    read((reader) => Promise.all([listAccounts(reader), listDeployments(reader, chainId)])),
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
