import type { Address } from 'viem'
import type { Reader } from '../storage/database.ts'
import { listBook } from '../storage/settings/book.ts'
import { isWatched, listAccounts } from '../storage/vault.ts'

export type Suggestion = { address: Address; name: string; isOwn: boolean }

const maxSuggestions = 30

/** Searches the owner's other accounts and the address book, by part of a name or the start of an address. */
export async function suggestRecipients(reader: Reader, chainId: number, from: Address, text: string) {
  const [all, book] = await Promise.all([listAccounts(reader), listBook(reader, chainId)])
  const accounts = all.filter((each) => !isWatched(each))
  const own = new Set(accounts.map(({ address }) => address))
  const booked = book.filter(({ address }) => !own.has(address)).sort((a, b) => a.name.localeCompare(b.name, 'en'))
  const wanted = text.trim().toLowerCase()
  return [...accounts, ...booked]
    .filter(({ address }) => address !== from)
    .filter(({ address, name }) => name.toLowerCase().includes(wanted) || address.toLowerCase().startsWith(wanted))
    .slice(0, maxSuggestions)
    .map(({ address, name }): Suggestion => ({ address, name, isOwn: own.has(address) }))
}
