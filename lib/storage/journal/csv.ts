import Papa from 'papaparse'
import { plainText } from '../../core/card/values.ts'
import type { JournalEntry } from './entry.ts'
import type { TimelineItem } from './timeline.ts'

const columns = 'entry time review requester intent review_hash event state reason transaction_hash summary details'

/** Excel holds 32,767 characters in a cell. */
const maxCell = 30_000
const invisible = /(?!\n)[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}]/gu
/** Finds where a formula could start. With another separator, a cell also starts after a semicolon or a line break. */
const formulaStart = /(^|[;,\n])(?=[^\S\n]*"*[=+\-@＝＋－＠])/g

function escapeCell(value: string | number | undefined): string {
  const whole = String(value ?? '').replace(invisible, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`)
  const safe = whole.slice(0, maxCell).replace(formulaStart, "$1'")
  return safe.length < maxCell ? safe : `${safe.slice(0, maxCell)}…`
}

type DrawnEntry = { entry: JournalEntry; item: TimelineItem }

function cellsOf({ entry, item }: DrawnEntry): string[] {
  const { seq, at, review, requester, intent_id, review_hash, event, state, reason, transaction_hash } = entry
  const { title, sentence, facts, details, card } = item
  const rows = [...(card?.rows ?? []), ...facts, ...details].map(({ label, value, remarks = [] }) =>
    [`${label}: ${plainText(value)}`, ...remarks.map((remark) => `(${remark.text})`)].join(' '),
  )
  const summary = [title, sentence ?? card?.title].filter(Boolean).join(': ')
  const about = [seq, at, review, requester, intent_id, review_hash, event, state, reason, transaction_hash]
  return [...about, summary, rows.join('\n')].map(escapeCell)
}

/** One row for each journal line. The first page starts with a byte order mark, by which Excel recognises UTF-8. */
export function toCsv(lines: DrawnEntry[], isFirst: boolean): string {
  const rows = [...(isFirst ? [columns.split(' ')] : []), ...lines.map(cellsOf)]
  return (isFirst ? '\uFEFF' : '') + rows.map((row) => `${Papa.unparse([row], { quotes: true })}\r\n`).join('')
}
