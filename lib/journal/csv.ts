import Papa from 'papaparse'
import { plainText, text } from '../card/values.ts'
import { momentOf, type Naming } from './timeline.ts'
import type { Written } from './written.ts'

const columns = 'entry time review requester intent review_hash event state reason transaction_hash summary details'

const bare: Naming = {
  amount: (asset, amount) => text(`${amount} base units of ${asset}`),
  address: (address) => text(address),
}

/** Excel holds 32,767 characters in a cell. */
const maxCell = 30_000
const unseen = /(?!\n)[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu
/** A spreadsheet that is set to another separator starts a cell after a semicolon or a line break too. */
const formulaStart = /(^|[;,\n])(?=[^\S\n]*"*[=+\-@＝＋－＠])/g

function asText(value: string | number | undefined): string {
  const whole = String(value ?? '').replace(unseen, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`)
  const safe = whole.slice(0, maxCell).replace(formulaStart, "$1'")
  return safe.length < maxCell ? safe : `${safe.slice(0, maxCell)}…`
}

function cellsOf(entry: Written): string[] {
  const { seq, at, review, requester, intent_id, review_hash, event, state, reason, transaction_hash } = entry
  const { title, sentence, facts, details, card } = momentOf(bare, entry)
  const rows = [...(card?.rows ?? []), ...facts, ...details].map(({ label, value, remarks = [] }) =>
    [`${label}: ${plainText(value)}`, ...remarks.map((remark) => `(${remark.text})`)].join(' '),
  )
  const summary = [title, sentence ?? card?.title].filter(Boolean).join(': ')
  const about = [seq, at, review, requester, intent_id, review_hash, event, state, reason, transaction_hash]
  return [...about, summary, rows.join('\n')].map(asText)
}

/** One row for each line. The first page opens with the byte order mark by which Excel knows UTF-8. */
export function toCsv(lines: string[], isFirst: boolean): string {
  const rows = [...(isFirst ? [columns.split(' ')] : []), ...lines.map((line) => cellsOf(JSON.parse(line)))]
  return (isFirst ? '\uFEFF' : '') + rows.map((row) => `${Papa.unparse([row], { quotes: true })}\r\n`).join('')
}
