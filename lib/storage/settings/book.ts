import { quote } from '../../core/action/parse.ts'
import { address, chainId } from '../../core/action/primitives.ts'
import { invalidParams } from '../../core/action/rpc-error.ts'
import { changedElsewhere } from '../../core/action/stale-edit.ts'
import { z } from '../../core/action/zod.ts'
import { type Reader, read, startingWith } from '../database.ts'
import type { BookEntry } from '../schema.ts'
import { commit } from './commit.ts'

export const displayName = z.string().trim().min(1, 'must not be empty').max(64, 'must be at most 64 characters')

export const bookEntry = z.strictObject({
  chain_id: chainId,
  address,
  name: displayName,
  payments_only: z.literal(true).optional(),
  asked_by: z.string().max(128).optional(),
})

export const listBook = async (reader: Reader, chain?: number) =>
  reader.objectStore('book').getAll(chain === undefined ? null : startingWith(chain))

/** `was` is the name that the owner saw for the address when making the edit, or null if it was not in the book. */
export const bookEdit = bookEntry.omit({ asked_by: true }).extend({ was: z.string().nullish() })

type BookEdit = z.output<typeof bookEdit>

/** `check` is given the name that the address has in the book now. An entry for payments only stays so. */
function putEntries(edits: BookEdit[], check?: (held: string | undefined) => void): Promise<void> {
  const entries: BookEdit[] = []
  return commit({ event: 'book_added', entries }, async (writer) => {
    const book = writer.objectStore('book')
    const held = await Promise.all(edits.map(({ chain_id, address }) => book.get([chain_id, address])))
    for (const [index, { was, ...entry }] of edits.entries()) {
      const name = held[index]?.name
      check?.(name)
      if (was !== undefined && (was ?? undefined) !== name && name !== entry.name)
        throw changedElsewhere(`${entry.address} was ${name ? `named ${quote(name)}` : 'removed from the book'}`)
      entries.push({ ...entry, was: name === entry.name ? undefined : name })
    }
    await Promise.all(
      edits.map(({ was: _, payments_only, ...entry }, index) =>
        book.put({ ...held[index], ...entry, ...(payments_only && { payments_only }) }),
      ),
    )
    return [...new Set(edits.map(({ chain_id }) => chain_id))]
  })
}

/** An address that is already in the book is renamed. */
export const addToBook = (entries: BookEdit[]) => putEntries(entries)

/** Adds an entry that the owner typed. A duplicate address is refused, as it is more likely a mistake than a rename. */
export function addNewToBook(entry: BookEntry): Promise<void> {
  return putEntries([entry], (held) => {
    if (held) throw invalidParams(`This address is already in the book for this chain, as ${quote(held)}.`)
  })
}

/** An address that is already in the book keeps its name. */
export async function addMissingToBook(entries: BookEntry[]): Promise<void> {
  const held = await read((reader) =>
    Promise.all(entries.map(({ chain_id, address }) => reader.objectStore('book').get([chain_id, address]))),
  )
  const missing = entries.filter((_, index) => !held[index])
  if (missing.length > 0) await putEntries(missing.map((entry) => ({ ...entry, was: null })))
}

/** It never adds the address, which would make it known to the policy again after the owner had removed it. */
export function renameInBook(edit: BookEdit): Promise<void> {
  return putEntries([edit], (held) => {
    if (!held) throw changedElsewhere('This address was removed from the book')
  })
}

type Place = Pick<BookEntry, 'chain_id' | 'address'>

/** The only way in which an entry for payments only comes to allow calls and allowances. */
export function widenInBook({ chain_id, address }: Place): Promise<void> {
  const entries: BookEntry[] = []
  return commit({ event: 'book_widened', entries }, async (writer) => {
    const held = await writer.objectStore('book').get([chain_id, address])
    if (!held) throw changedElsewhere('This address was removed from the book')
    const { payments_only: _, ...entry } = held
    entries.push(entry)
    await writer.objectStore('book').put(entry)
    return [chain_id]
  })
}

export function removeFromBook({ chain_id, address }: Place): Promise<void> {
  const entries: Partial<BookEntry>[] = []
  return commit({ event: 'book_removed', entries }, async (writer) => {
    entries.push((await writer.objectStore('book').get([chain_id, address])) ?? { chain_id, address })
    await writer.objectStore('book').delete([chain_id, address])
    return [chain_id]
  })
}
