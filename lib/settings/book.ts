import type { Address } from 'viem'
import { quote } from '../action/parse.ts'
import { address, chainId } from '../action/primitives.ts'
import { invalidParams } from '../action/rpc-error.ts'
import { z } from '../action/zod.ts'
import { type BookEntry, type Reader, startingWith } from '../store/database.ts'
import { commit } from './commit.ts'

export const displayName = z.string().trim().min(1, 'must not be empty').max(64, 'must be at most 64 characters')

export const bookEntry = z.strictObject({ chain_id: chainId, address, name: displayName })

export const listBook = async (reader: Reader, chain?: number) =>
  reader.objectStore('book').getAll(chain === undefined ? null : startingWith(chain))

/** An address that is already there takes the new name. */
export function addToBook(entries: BookEntry[]): Promise<void> {
  return commit({ event: 'book_added', entries }, async (writer) => {
    await Promise.all(entries.map((entry) => writer.objectStore('book').put(entry)))
    return [...new Set(entries.map(({ chain_id }) => chain_id))]
  })
}

/** For an entry typed by hand, where an address that is already there is more likely a slip than a new name. */
export function addNewToBook(entry: BookEntry): Promise<void> {
  return commit({ event: 'book_added', entries: [entry] }, async (writer) => {
    const held = await writer.objectStore('book').get([entry.chain_id, entry.address])
    if (held) throw invalidParams(`This address is already in the book for this chain, as ${quote(held.name)}.`)
    await writer.objectStore('book').put(entry)
    return [entry.chain_id]
  })
}

export function removeFromBook(entry: { chain_id: number; address: Address }): Promise<void> {
  return commit({ event: 'book_removed', entries: [entry] }, async (writer) => {
    await writer.objectStore('book').delete([entry.chain_id, entry.address])
    return [entry.chain_id]
  })
}
