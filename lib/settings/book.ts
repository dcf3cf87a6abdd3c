import { address, chainId } from '../action/primitives.ts'
import { z } from '../action/zod.ts'
import { type BookEntry, type Reader, startingWith } from '../store/database.ts'
import { commit } from './commit.ts'

export const displayName = z.string().trim().min(1, 'must not be empty').max(64, 'must be at most 64 characters')

export const bookEntry = z.strictObject({ chain_id: chainId, address, name: displayName })

export const listBook = (reader: Reader, chain?: number) =>
  reader.objectStore('book').getAll(chain === undefined ? null : startingWith(chain))

/** An address that is already there takes the new name. */
export function addToBook(entries: BookEntry[]): Promise<void> {
  return commit({ event: 'book_added', entries }, async (writer) => {
    await Promise.all(entries.map((entry) => writer.objectStore('book').put(entry)))
    return [...new Set(entries.map(({ chain_id }) => chain_id))]
  })
}
