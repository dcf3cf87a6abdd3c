import { csvLines, escapeCell } from '../storage/spreadsheet.ts'

export const paymentColumns = [
  'time',
  'chain',
  'chain_id',
  'account',
  'requester',
  'reference',
  'status',
  'direction',
  'payer',
  'payee',
  'payee_name',
  'asset',
  'token',
  'amount',
  'base_units',
  'fee',
  'fee_asset',
  'fee_base_units',
  'transaction',
  'block',
  'intent_id',
  'remark',
] as const

type Column = (typeof paymentColumns)[number]
export type PaymentRow = Record<Column, string>

const foreignColumns: Column[] = ['chain', 'requester', 'reference', 'payee_name', 'asset', 'fee_asset', 'intent_id']

/** A spreadsheet shows a whole number of up to 15 digits as it was written. */
const survives = /^(0|[1-9]\d{0,14})$/
const month = '(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*'
/** What a spreadsheet would turn into a number, a date, a time, a truth value or an error, such as 0042 or 1e5. */
const converted = new RegExp(
  `^(?=.*\\d)([\\d\\s.,:/()%\\p{Sc}-]|(?<=\\d)e\\+?(?=-?\\d)|(?<=\\d\\s?)[ap]m$|${month})+$|^(true|false|#[a-z/0]+[!?]?)$`,
  'iu',
)

function textCell(text: string): string {
  const cell = escapeCell(text)
  return !cell.startsWith("'") && converted.test(text.trim()) && !survives.test(text) ? `'${cell}` : cell
}

/** Whichever review a transaction is found through, an archive of an earlier release adds no second row for it. */
function withoutRepeats(rows: PaymentRow[]): PaymentRow[] {
  const keyOf = ({ chain_id, transaction }: PaymentRow) => `${chain_id} ${transaction}`
  const seen = new Set(rows.filter(({ fee }) => fee !== '').map(keyOf))
  return rows.filter((row) => {
    if (row.block !== '' || row.transaction === '') return true
    return !seen.has(keyOf(row)) && seen.add(keyOf(row))
  })
}

/** Oldest first. The sort is stable, so the rows of a transaction stay together and in order. */
export const inBookOrder = (rows: PaymentRow[]) =>
  withoutRepeats(rows).sort((a, b) =>
    a.time === b.time ? Number(a.block) - Number(b.block) : a.time < b.time ? -1 : 1,
  )

export function paymentsCsv(rows: PaymentRow[]): string {
  const cellsOf = (row: PaymentRow) =>
    paymentColumns.map((column) => (foreignColumns.includes(column) ? textCell(row[column]) : row[column]))
  return csvLines(rows.map(cellsOf), paymentColumns)
}
