import { parse } from '../../../core/action/parse.ts'
import { address, chainId, listOf } from '../../../core/action/primitives.ts'
import { parseAddress } from '../../../core/action/user-input.ts'
import { z } from '../../../core/action/zod.ts'
import { read } from '../../../storage/database.ts'
import {
  addNewToBook,
  addToBook,
  bookEdit,
  displayName,
  listBook,
  removeFromBook,
  renameInBook,
  widenInBook,
} from '../../../storage/settings/book.ts'
import { maxRows, readBookCsv } from '../../../storage/settings/book-csv.ts'
import { listChains } from '../../../storage/settings/chains.ts'
import { command, guarded, noParams, query } from '../message.ts'

/** A row's `heldAs` is the name under which its address is already in the book, and `isHeldPayee` its mark there. */
async function previewImport(text: string, defaultChainId: number) {
  const [chains, book] = await read((reader) => Promise.all([listChains(reader), listBook(reader)]))
  const byPlace = new Map(book.map((entry) => [`${entry.chain_id} ${entry.address}`, entry]))
  const { entries, ...rest } = readBookCsv(text, chains, defaultChainId)
  const rows = entries.map((entry) => {
    const held = byPlace.get(`${entry.chain_id} ${entry.address}`)
    return { entry, heldAs: held?.name, isHeldPayee: held?.payments_only }
  })
  return { ...rest, rows }
}

export const bookMessages = {
  'book.list': query('unlocked', noParams, () => read((reader) => listBook(reader))),
  'book.addTyped': guarded(
    'unlocked',
    bookEdit.omit({ was: true }).extend({ address: z.string(), name: z.string() }),
    (typed) =>
      addNewToBook({ ...typed, address: parseAddress(typed.address), name: parse(displayName, typed.name, 'Name') }),
  ),
  'book.rename': guarded('unlocked', bookEdit.extend({ name: z.string() }), (entry) =>
    renameInBook({ ...entry, name: parse(displayName, entry.name, 'Name') }),
  ),
  'book.widen': guarded('password', z.strictObject({ chain_id: chainId, address }), widenInBook),
  'book.remove': guarded('unlocked', z.strictObject({ chain_id: chainId, address }), removeFromBook),
  'book.add': guarded('unlocked', z.strictObject({ entries: listOf(bookEdit, 1, maxRows) }), ({ entries }) =>
    addToBook(entries),
  ),
  /** Parses a CSV file without storing it. `chainId` is used if the file has no chain column. */
  'book.preview': command('unlocked', z.strictObject({ text: z.string(), chainId }), (file) =>
    previewImport(file.text, file.chainId),
  ),
}
