import { plainText } from '../../core/card/values.ts'
import { csvLines, escapeCell } from '../spreadsheet.ts'
import type { JournalEntry } from './entry.ts'
import type { TimelineItem } from './timeline.ts'

const columns = 'entry time review requester intent review_hash event state reason transaction_hash summary details'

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

/** One row for each journal line. */
export const toCsv = (lines: DrawnEntry[], isFirst: boolean) =>
  csvLines(lines.map(cellsOf), isFirst ? columns.split(' ') : undefined)
