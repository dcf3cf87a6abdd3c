import Papa from 'papaparse'
import { invalidParams } from '../action/rpc-error.ts'

// Finds the table in a CSV file, and which of its columns is which.

/** `number` is the row's as a spreadsheet shows it. */
export type Row = { number: number; cells: string[] }
export type Columns = { address: number; name: number; chains: number[] }
export type Table = { rows: Row[]; columns: Columns; width: number; titles: Row[]; ignored: string[] }

/** The first is as people type it: the parser would not see a quotation mark behind that space. */
const separators = [', ', ',', ';', '\t', '|']

/** In order of preference, where a file has several. */
const headings = {
  address: [/^(wallet|account|contract|eth|ethereum|evm|public|recipient)?address(es)?$/, /^(wallet|addr)$/],
  name: [/^(contact|display|full|account|wallet)?names?$/, /^(label|nickname|alias|contact|nametag)$/],
  chain: /^(chain|network|blockchain)(id|name)?$/,
}

const plain = (cell: string) => cell.toLowerCase().replace(/[^\p{L}\d]/gu, '')
const looksLikeAddress = (cell: string) => /^(0x[0-9a-f]{30,}|[0-9a-f]{40}|\d[.,]\d+e\+?\d\d)$/i.test(cell)
const filled = ({ cells }: Row) => cells.filter(Boolean)

/** Also takes off what keeps a cell as text in a spreadsheet, and quotes that a space hid from the parser. */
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
  }
  const used = [columns.address, columns.name, ...columns.chains]
  return {
    columns,
    width: header.cells.length,
    // Files that were joined repeat their header.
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
  // A lone column beside the addresses is the names, even if someone is called Base, unless it holds nothing but chains.
  const isAllChains = (index: number) => entries.every(({ cells }) => isChain(cells[index] ?? ''))
  const [name, ...more] = others.filter((index) =>
    others.length === 1 ? !isAllChains(index) : !chains.includes(index),
  )
  if (address === undefined || name === undefined || addresses.length > 1 || more.length > 0 || others.length > 2)
    throw needsHeader()
  const columns = { address, name, chains: others.filter((index) => index !== name) }
  return { rows, columns, width: Math.max(...used) + 1, ignored: [] }
}

export function readTable(text: string, isChain: (cell: string) => boolean): Table {
  const lines = text.replace(/\r\n?/g, '\n')
  // The parser's own guess goes by the first rows, and a title misleads it.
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
  // With no header, a row of several cells is no title. It may be an entry whose address was spoilt.
  const stray = titles.find((row) => filled(row).length > 1)
  if (stray) {
    throw invalidParams(
      `Row ${stray.number} has no address. If it is the header, call the columns Name, Address and Chain.`,
    )
  }
  return { titles, ...withoutHeader(rows.slice(start), isChain) }
}
