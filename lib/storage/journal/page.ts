import { invalidParams } from '../../core/action/rpc-error.ts'
import { changeRows } from '../../core/card/coapproval.ts'
import type { Row } from '../../core/card/model.ts'
import { textRow } from '../../core/card/values.ts'
import { policySchema } from '../../core/policy/document.ts'
import { defaultPolicy } from '../../core/policy/edits.ts'
import { read } from '../database.ts'
import type { JournalGroup } from '../schema.ts'
import { changesBetween } from '../settings/policy-assets.ts'
import { toCsv } from './csv.ts'
import type { JournalEntry } from './entry.ts'
import { entriesOf, groupOf, parseLine, settingsEntries } from './groups.ts'
import { completed, listed } from './list.ts'
import { type NamesOf, openNames } from './naming.ts'
import { requestedRows } from './requested.ts'
import { readRows } from './rows.ts'
import { type TimelineItem, timelineOf, unreadableItem } from './timeline.ts'

// Reads what a timeline or a page of CSV needs, so that both say the same of an entry.

async function policyBefore(seq: number) {
  for await (const { policy } of settingsEntries(seq)) if (policy) return policySchema.parse(policy)
  return defaultPolicy
}

/** An entry holds the whole new policy, so it is compared with the one before it in the journal. */
async function policyRows({ seq, policy }: JournalEntry): Promise<Row[]> {
  const rows = changeRows(await changesBetween(await policyBefore(seq), policySchema.parse(policy)))
  const unrecorded = policy?.service
    ? " The journal does not record the path of the policy service's URL, or a key in it."
    : ''
  return rows.length > 0 ? rows : [textRow('Policy', `No rule changed its effect.${unrecorded}`)]
}

async function itemsOf(namesOf: NamesOf, entries: JournalEntry[]): Promise<TimelineItem[]> {
  const [first] = entries
  try {
    const names = await namesOf(entries)
    return timelineOf(names.naming, entries, await (first?.policy ? policyRows(first) : requestedRows(names, entries)))
  } catch {
    return entries.map(unreadableItem)
  }
}

/** `of` is a review's id, or the number of a group's first entry. */
export async function readTimeline(of: string | number) {
  const stored = await read((reader) =>
    typeof of === 'string' ? groupOf(reader, of) : reader.objectStore('topics').get(of),
  )
  if (!stored) throw invalidParams('The journal has no such entry. It may be in an archive.')
  const namesOf = await openNames()
  const [group = stored] = await completed([stored], namesOf)
  return { ...listed(group), items: await itemsOf(namesOf, await read((reader) => entriesOf(reader, group))) }
}

export async function readCsvPage(after?: number): Promise<{ text: string; next?: number }> {
  const [{ rows, next }, namesOf] = await Promise.all([readRows(after), openNames()])
  // A review's entries may span pages, and its first entries name its chain and its tokens.
  const groups = new Map<unknown, Pick<JournalGroup, 'seq' | 'review'>>(rows.map((row) => [row.review ?? row.seq, row]))
  const entries = await read((reader) => Promise.all([...groups.values()].map((group) => entriesOf(reader, group))))
  const drawn = await Promise.all(entries.map((each) => itemsOf(namesOf, each)))
  const items = new Map(drawn.flat().map((item) => [item.seq, item]))
  const lines = rows.map(parseLine).map((entry) => ({ entry, item: items.get(entry.seq) ?? unreadableItem(entry) }))
  return { text: toCsv(lines, !after), next }
}
