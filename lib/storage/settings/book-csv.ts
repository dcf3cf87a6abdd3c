import Papa from 'papaparse'
import type { Address } from 'viem'
import type { Chain } from '../../chain/rpc/chain.ts'
import { parse, quote } from '../../core/action/parse.ts'
import { chainId } from '../../core/action/primitives.ts'
import { invalidParams, RpcError } from '../../core/action/rpc-error.ts'
import { parseAddress } from '../../core/action/user-input.ts'
import type { BookEntry } from '../schema.ts'
import { displayName } from './book.ts'

/** `number` is the row number that a spreadsheet shows, counted from 1. */
export type Row = { number: number; cells: string[] }
export type Columns = { address: number; name: number; chains: number[]; marks?: number[] }
type Table = { rows: Row[]; columns: Columns; width: number; titles: Row[]; ignored: string[] }

/** A comma and a space count as one separator, because the parser would miss a quotation mark after the space. */
const separators = [', ', ',', ';', '\t', '|']

/** The patterns for each column's heading, in order of preference for a file that has several matching columns. */
const headings = {
  address: [/^(wallet|account|contract|eth|ethereum|evm|public|recipient)?address(es)?$/, /^(wallet|addr)$/],
  name: [/^(contact|display|full|account|wallet)?names?$/, /^(label|nickname|alias|contact|nametag)$/],
  chain: /^(chain|network|blockchain)(id|name)?$/,
  paymentsOnly: /^payments?only$/,
}

const plain = (cell: string) => cell.toLowerCase().replace(/[^\p{L}\d]/gu, '')
const looksLikeAddress = (cell: string) => /^(0x[0-9a-f]{30,}|[0-9a-f]{40}|\d[.,]\d+e\+?\d\d)$/i.test(cell)
const filled = ({ cells }: Row) => cells.filter(Boolean)

/** Trims a cell, and removes a spreadsheet's text markers (="…" and ') and quotes that followed a space. */
function tidy(cell: string): string {
  const bare = cell.replace(/^(?:=|\s+)"(.*)"$/s, '$1')
  return bare
    .replace(/\s+/g, ' ')
    .trim()
    .replace(/^'(?=0x)/i, '')
}

function split(text: string, delimiter: string) {
  const { data, errors } = Papa.parse<string[]>(text, { delimiter, newline: '\n' })
  const rows = data.map((cells, index) => ({ number: index + 1, cells: cells.map(tidy) }))
  return { rows: rows.filter((row) => filled(row).length > 0), errors }
}

const indexesOf = (cells: string[], pattern: RegExp) =>
  cells.flatMap((cell, index) => (pattern.test(plain(cell)) ? [index] : []))

const candidates = ({ cells }: Row, patterns: RegExp[]) =>
  patterns.map((pattern) => indexesOf(cells, pattern)).find((found) => found.length > 0) ?? []

const isHeader = (row: Row) =>
  filled(row).length > 1 && candidates(row, headings.address).length > 0 && !row.cells.some(looksLikeAddress)

const isEntry = (row: Row) => filled(row).length > 1 && row.cells.some(looksLikeAddress)

function underHeader(header: Row, rest: Row[]): Omit<Table, 'titles'> {
  function columnOf(kind: 'address' | 'name'): number {
    const [column, another] = candidates(header, headings[kind])
    if (column === undefined) throw invalidParams(`Row ${header.number}: the header has no column called Name.`)
    if (another !== undefined)
      throw invalidParams(`Row ${header.number}: two columns could hold the ${kind}. Rename one.`)
    return column
  }
  const columns = {
    address: columnOf('address'),
    name: columnOf('name'),
    chains: indexesOf(header.cells, headings.chain),
    marks: indexesOf(header.cells, headings.paymentsOnly),
  }
  const used = [columns.address, columns.name, ...columns.chains, ...columns.marks]
  return {
    columns,
    width: header.cells.length,
    // A file made by concatenating several files repeats the header row.
    rows: rest.filter(({ cells }) => cells.join() !== header.cells.join()),
    ignored: header.cells.filter((cell, index) => cell && !used.includes(index)),
  }
}

const needsHeader = () =>
  invalidParams(
    'It is not clear which column is which. Add a first row that names them: Name, Address and, if there is one, Chain.',
  )

function withoutHeader(rows: Row[], isChain: (cell: string) => boolean): Omit<Table, 'titles'> {
  const entries = rows.filter(isEntry)
  const used = [...new Set(entries.flatMap(({ cells }) => cells.flatMap((cell, index) => (cell ? [index] : []))))]
  const holding = (test: (cell: string) => boolean) =>
    used.filter((index) => entries.some(({ cells }) => test(cells[index] ?? '')))
  const [addresses, chains] = [holding(looksLikeAddress), holding(isChain)]
  const [address] = addresses
  const others = used.filter((index) => index !== address)
  // A single other column holds the names, even if one contact is called Base, unless every cell in it is a chain.
  const isAllChains = (index: number) => entries.every(({ cells }) => isChain(cells[index] ?? ''))
  const [name, ...more] = others.filter((index) =>
    others.length === 1 ? !isAllChains(index) : !chains.includes(index),
  )
  if (address === undefined || name === undefined || addresses.length > 1 || more.length > 0 || others.length > 2)
    throw needsHeader()
  const columns = { address, name, chains: others.filter((index) => index !== name) }
  return { rows, columns, width: Math.max(...used) + 1, ignored: [] }
}

/** Finds the table in a CSV file, and which of its columns is which. */
function readTable(text: string, isChain: (cell: string) => boolean): Table {
  const lines = text.replace(/\r\n?/g, '\n')
  // The parser guesses the separator from the first rows, where a title misleads it, so each separator is scored here.
  const score = (separator: string) =>
    split(lines.trimStart().slice(0, 20_000), separator).rows.filter((row) => isHeader(row) || isEntry(row)).length
  const [separator = ','] = separators.toSorted((a, b) => score(b) - score(a))
  const { rows, errors } = split(lines, separator)
  if (errors[0])
    throw invalidParams(`Row ${(errors[0].row ?? 0) + 1}: a quotation mark is out of place, or never closed.`)
  if (rows.length === 0) throw invalidParams('This file is empty.')

  const start = rows.findIndex((row) => isHeader(row) || row.cells.some(looksLikeAddress))
  const first = rows[start]
  if (!first)
    throw invalidParams(
      'No column of addresses was found. The file must be CSV, with a name and an address in each row.',
    )
  const titles = rows.slice(0, start)
  if (isHeader(first)) return { titles, ...underHeader(first, rows.slice(start + 1)) }
  if (!rows.some(isEntry)) throw invalidParams('This file has addresses but no names. Add a column of names.')
  // Without a header, a row of several cells may be an entry with a damaged address, so it is not skipped as a title.
  const stray = titles.find((row) => filled(row).length > 1)
  if (stray) {
    throw invalidParams(
      `Row ${stray.number} has no address. If it is the header, call the columns Name, Address and Chain.`,
    )
  }
  return { titles, ...withoutHeader(rows.slice(start), isChain) }
}

export const maxRows = 10_000
const maxLength = 2_000_000

/** `entries` is empty if there is any problem. `notes` tell the owner which parts of the file were skipped. */
type BookFile = { entries: BookEntry[]; problems: string[]; notes: string[] }

type NamedChain = Pick<Chain, 'id' | 'name'>

function chainsMatching(cell: string, chains: NamedChain[]): NamedChain[] {
  const digits = cell.replace(/^eip155:|[.,]0{1,2}$|[\s,.'’](?=\d{3}\b)/gi, '')
  // A spreadsheet may round a chain id into scientific notation. The rounded id then matches no chain and is refused.
  const { data: id } = chainId.safeParse(/^\d(\.\d+)?e\+\d+$/i.test(cell) ? Number(cell) : digits)
  const names = [cell, cell.replace(/ (mainnet|one)$/i, '')].map((name) => name.toLowerCase())
  const matches = names.map((name) => chains.filter((chain) => chain.id === id || chain.name.toLowerCase() === name))
  return matches.find((found) => found.length > 0) ?? []
}

function readChain(cells: string[], chains: NamedChain[]): number {
  const ids = cells.filter(Boolean).flatMap((cell) => {
    const found = chainsMatching(cell, chains)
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

function isYes(cell: string): boolean {
  if (/^(|n|no|false|0)$/i.test(cell)) return false
  if (/^(y|yes|true|x|1)$/i.test(cell)) return true
  throw invalidParams(`Payments only must be yes, no or empty, and not ${quote(cell)}.`)
}

function readRow({ cells }: Row, { columns, width }: Table, chains: NamedChain[], defaultChain: number): BookEntry {
  const at = (index: number) => cells[index] ?? ''
  if (cells.slice(width).some(Boolean)) {
    throw invalidParams('There are more cells than columns. A name that holds the separator needs quotation marks.')
  }
  return {
    address: readAddress(at(columns.address)),
    name: parse(displayName, at(columns.name), 'Name'),
    chain_id: columns.chains.length > 0 ? readChain(columns.chains.map(at), chains) : defaultChain,
    ...(columns.marks?.map(at).map(isYes).includes(true) && { payments_only: true }),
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

/** `defaultChain` is used for every row if the file has no chain column. */
export function readBookCsv(text: string, chains: NamedChain[], defaultChain: number): BookFile {
  if (text.length > maxLength) throw invalidParams('An address book file can be at most 2 MB.')
  if (text.includes('\ufffd') || text.includes('\0')) {
    throw invalidParams('This file is not text in UTF-8. In your spreadsheet, save it as “CSV UTF-8”.')
  }
  const table = readTable(text, (cell) => chainsMatching(cell, chains).length > 0)
  if (table.rows.length === 0) throw invalidParams('This file has a header and no addresses.')
  if (table.rows.length > maxRows) throw invalidParams('A file can hold at most 10,000 addresses. Split it.')

  const seen = new Map<string, { entry: BookEntry; number: number }>()
  const problems: string[] = []
  for (const row of table.rows) {
    try {
      const entry = readRow(row, table, chains, defaultChain)
      const key = `${entry.chain_id} ${entry.address}`
      const earlier = seen.get(key) ?? { entry, number: row.number }
      if (earlier.entry.name !== entry.name) {
        throw invalidParams(
          `This address is ${quote(entry.name)} here and ${quote(earlier.entry.name)} in row ${earlier.number}. Keep one.`,
        )
      }
      if (earlier.entry.payments_only !== entry.payments_only)
        throw invalidParams(`This row and row ${earlier.number} differ on whether the address is for payments only.`)
      seen.set(key, earlier)
    } catch (error) {
      if (!(error instanceof RpcError)) throw error
      problems.push(`Row ${row.number}: ${error.message}`)
    }
  }
  const entries = problems.length > 0 ? [] : [...seen.values()].map(({ entry }) => entry)
  return { entries, problems, notes: notesOn(table) }
}
