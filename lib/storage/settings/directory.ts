import { type Address, checksumAddress } from 'viem'
import { create2Deployer } from '../../core/decode/deployment.ts'
import type { Creates } from '../../core/decode/reading.ts'
import type { Directory, Listing } from '../../core/policy/directory.ts'
import { bundledJson } from '../../platform/files.ts'
import { type Reader, read, startingWith, type Writer } from '../database.ts'
import { isWatched, listAccounts } from '../vault.ts'
import { listBook } from './book.ts'
import { protocolsOn } from './protocols.ts'

/** The contracts that the owner's own actions deployed. The policy counts them as the owner's addresses. */
const listDeployments = (reader: Reader, chainId: number) =>
  reader.objectStore('deployments').getAll(startingWith(chainId))

export async function putDeployment(writer: Writer, chainId: number, creates: Creates): Promise<void> {
  await writer.objectStore('deployments').put({ ...creates, chainId })
}

type ListedToken = { address: Address; symbol: string; name: string; decimals: number }

type TokenList = Record<number, Record<Address, Omit<ListedToken, 'address'>>>

/** The tokens of the bundled list on one chain. */
export async function listedTokens(chainId: number): Promise<ListedToken[]> {
  const listed = (await bundledJson<TokenList>('tokens.json'))[chainId] ?? {}
  return Object.entries(listed).map(([address, token]) => ({ ...token, address: checksumAddress(address as Address) }))
}

export const listedToken = async (chainId: number, token: Address) =>
  (await bundledJson<TokenList>('tokens.json'))[chainId]?.[token.toLowerCase() as Address]

/** What look-alike addresses are compared with: the address book of every chain, the watched accounts, and everyone paid or granted to. */
export function loadKnownAddresses(): Promise<{ booked: Address[]; watched: Address[]; familiar: Set<Address> }> {
  return read(async (reader) => {
    const [accounts, book, familiar] = await Promise.all([
      listAccounts(reader),
      reader.objectStore('book').getAllKeys(),
      reader.objectStore('familiar').getAllKeys(),
    ])
    const watched = accounts.filter(isWatched).map(({ address }) => address)
    return { booked: book.map(([, address]) => address), watched, familiar: new Set(familiar) }
  })
}

/**
 * Every address that has a name on one chain. Where sources differ, the later one below wins. A name vouches for an
 * address, and anyone's can be watched, so a watched account is listed only if it is `viewer`, whose request this is.
 */
export async function loadDirectory(chainId: number, viewer?: Address): Promise<Directory> {
  const [tokens, contracts, [book, accounts, deployments]] = await Promise.all([
    listedTokens(chainId),
    bundledJson<Record<number, Record<Address, string>>>('contracts.json'),
    read((reader) => Promise.all([listBook(reader, chainId), listAccounts(reader), listDeployments(reader, chainId)])),
  ])
  const directory = new Map<Address, Listing>()
  const list = (address: Address, listing: Listing) => directory.set(address, { ...directory.get(address), ...listing })
  list(create2Deployer, { source: 'contract', name: 'CREATE2 deployer' })
  for (const [address, name] of Object.entries(contracts[chainId] ?? {}))
    list(address as Address, { source: 'contract', name })
  for (const { address, name } of protocolsOn(chainId)) list(address, { source: 'contract', name })
  for (const { address, name, symbol, decimals } of tokens)
    list(address, { source: 'token', name, token: { symbol, decimals } })
  for (const { address, name, payments_only } of book) if (payments_only) list(address, { source: 'payee', name })
  for (const { address, name } of deployments) list(address, { source: 'deployment', name })
  for (const { address, name, payments_only } of book) if (!payments_only) list(address, { source: 'book', name })
  for (const account of accounts) {
    const { address, name } = account
    if (!isWatched(account)) list(address, { source: 'account', name })
    else if (address === viewer) list(address, { source: 'watched', name })
  }
  return directory
}
