import type { Address } from 'viem'
import { parse, quote } from '../action/parse.ts'
import { chainId } from '../action/primitives.ts'
import { invalidParams, RpcError } from '../action/rpc-error.ts'
import { parseAddress } from '../action/typed.ts'
import type { Chain } from '../chain/chain.ts'
import type { BookEntry } from '../store/database.ts'
import { displayName } from './book.ts'
import { type Row, readTable, type Table } from './book-table.ts'

export const maxRows = 10_000
const maxLength = 2_000_000

/** With any problem there are no entries. `notes` say what in the file was passed over. */
export type BookFile = { entries: BookEntry[]; problems: string[]; notes: string[] }

type Named = Pick<Chain, 'id' | 'name'>

function chainsCalled(cell: string, chains: Named[]): Named[] {
  const digits = cell.replace(/^eip155:|[.,]0{1,2}$|[\s,.'’](?=\d{3}\b)/gi, '')
  // A chain that scientific notation has rounded is most likely none of the wallet's, and is refused as such.
  const { data: id } = chainId.safeParse(/^\d(\.\d+)?e\+\d+$/i.test(cell) ? Number(cell) : digits)
  const names = [cell, cell.replace(/ (mainnet|one)$/i, '')].map((name) => name.toLowerCase())
  const matches = names.map((name) => chains.filter((chain) => chain.id === id || chain.name.toLowerCase() === name))
  return matches.find((found) => found.length > 0) ?? []
}

function readChain(cells: string[], chains: Named[]): number {
  const ids = cells.filter(Boolean).flatMap((cell) => {
    const found = chainsCalled(cell, chains)
    if (found.length > 0) return found.map(({ id }) => id)
    throw invalidParams(
      `${quote(cell)} is not the name or ID of one of your chains. Correct it, or add the chain first.`,
    )
  })
  const [id, another] = new Set(ids)
  if (id === undefined) throw invalidParams('The chain is missing.')
  if (another !== undefined) throw invalidParams(`This could mean chain ${id} or chain ${another}. Give one ID.`)
  return id
}

function readAddress(cell: string): Address {
  if (cell === '') throw invalidParams('The address is missing.')
  if (/^\d[\d.,' ]*(e[+-]?\d{1,3})?$/i.test(cell) && !/^(?=.*e)[\de]{40}$/i.test(cell)) {
    throw invalidParams(
      `The spreadsheet turned the address into the number ${quote(cell)}, and its digits are lost. Format the column as text and paste it again.`,
    )
  }
  return parseAddress(cell)
}

function readRow({ cells }: Row, { columns, width }: Table, chains: Named[], chosen: number): BookEntry {
  const at = (index: number) => cells[index] ?? ''
  if (cells.slice(width).some(Boolean)) {
    throw invalidParams('There are more cells than columns. A name that holds the separator needs quotation marks.')
  }
  return {
    address: readAddress(at(columns.address)),
    name: parse(displayName, at(columns.name), 'Name'),
    chain_id: columns.chains.length > 0 ? readChain(columns.chains.map(at), chains) : chosen,
  }
}

function notesOn({ titles, ignored }: Table): string[] {
  const some = (texts: string[]) =>
    texts
      .slice(0, 5)
      .map((text) => quote(text, 40))
      .join(', ') + (texts.length > 5 ? ', …' : '')
  const above = titles.map(({ cells }) => cells.filter(Boolean).join(' '))
  return [
    ...(above.length > 0 ? [`Skipped above the table: ${some(above)}.`] : []),
    ...(ignored.length > 0 ? [`Columns that are not imported: ${some(ignored)}.`] : []),
  ]
}

/** `chosen` is the chain of a file that has no column for it. */
export function readBookCsv(text: string, chains: Named[], chosen: number): BookFile {
  if (text.length > maxLength) throw invalidParams('An address book file can be at most 2 MB.')
  if (text.includes('\ufffd') || text.includes('\0')) {
    throw invalidParams('This file is not text in UTF-8. In your spreadsheet, save it as “CSV UTF-8”.')
  }
  const table = readTable(text, (cell) => chainsCalled(cell, chains).length > 0)
  if (table.rows.length === 0) throw invalidParams('This file has a header and no addresses.')
  if (table.rows.length > maxRows) throw invalidParams('A file can hold at most 10,000 addresses. Split it.')

  const seen = new Map<string, { entry: BookEntry; number: number }>()
  const problems: string[] = []
  for (const row of table.rows) {
    try {
      const entry = readRow(row, table, chains, chosen)
      const key = `${entry.chain_id} ${entry.address}`
      const earlier = seen.get(key) ?? { entry, number: row.number }
      if (earlier.entry.name !== entry.name) {
        throw invalidParams(
          `This address is ${quote(entry.name)} here and ${quote(earlier.entry.name)} in row ${earlier.number}. Keep one.`,
        )
      }
      seen.set(key, earlier)
    } catch (error) {
      if (!(error instanceof RpcError)) throw error
      problems.push(`Row ${row.number}: ${error.message}`)
    }
  }
  const entries = problems.length > 0 ? [] : [...seen.values()].map(({ entry }) => entry)
  return { entries, problems, notes: notesOn(table) }
}
