import { parse } from '../../action/parse.ts'
import { address, chainId, listOf } from '../../action/primitives.ts'
import { parseAddress } from '../../action/typed.ts'
import { z } from '../../action/zod.ts'
import { addNewToBook, addToBook, bookEntry, displayName, listBook, removeFromBook } from '../../settings/book.ts'
import { maxRows, readBookCsv } from '../../settings/book-csv.ts'
import { listChains } from '../../settings/chains.ts'
import { read } from '../../store/database.ts'
import { command, guarded, nothing, query } from '../message.ts'

/** `heldAs` is the name that an address has in the book now. */
async function previewImport(text: string, chosen: number) {
  const [chains, book] = await read((reader) => Promise.all([listChains(reader), listBook(reader)]))
  const held = new Map(book.map(({ chain_id, address, name }) => [`${chain_id} ${address}`, name]))
  const { entries, ...rest } = readBookCsv(text, chains, chosen)
  return { ...rest, rows: entries.map((entry) => ({ entry, heldAs: held.get(`${entry.chain_id} ${entry.address}`) })) }
}

export const bookMessages = {
  'book.list': query('unlocked', nothing, () => read((reader) => listBook(reader))),
  'book.addTyped': guarded('unlocked', bookEntry.extend({ address: z.string(), name: z.string() }), (typed) =>
    addNewToBook({ ...typed, address: parseAddress(typed.address), name: parse(displayName, typed.name, 'Name') }),
  ),
  'book.rename': guarded('unlocked', bookEntry.extend({ name: z.string() }), (entry) =>
    addToBook([{ ...entry, name: parse(displayName, entry.name, 'Name') }]),
  ),
  'book.remove': guarded('unlocked', z.strictObject({ chain_id: chainId, address }), removeFromBook),
  'book.add': guarded('unlocked', z.strictObject({ entries: listOf(bookEntry, 1, maxRows) }), ({ entries }) =>
    addToBook(entries),
  ),
  /** Stores nothing. `chainId` is for a file that names no chain. */
  'book.preview': command('unlocked', z.strictObject({ text: z.string(), chainId }), (file) =>
    previewImport(file.text, file.chainId),
  ),
}
