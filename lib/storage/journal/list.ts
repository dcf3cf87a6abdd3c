import type { Row } from '../../core/card/model.ts'
import { plainText } from '../../core/card/values.ts'
import { type Reader, read, write } from '../database.ts'
import { progressOf } from '../proposal-progress.ts'
import type { JournalGroup } from '../schema.ts'
import { amountIn, entriesOf, groupOf, groupsBefore, withPhrases } from './groups.ts'
import { openedStatus, statusOf } from './headlines.ts'
import { type NamesOf, openNames } from './naming.ts'
import { requestedRows } from './requested.ts'
import { matcherOf } from './search.ts'

export type ListedGroup = Omit<JournalGroup, 'words' | 'bytes' | 'isDecoded'>

const pageSize = 25

/** A proposal's own entries end when it is opened. From then on, its status is that of its latest review. */
async function withOutcome(reader: Reader, group: JournalGroup): Promise<JournalGroup> {
  const isOpened = group.standing?.title === openedStatus
  const proposal = isOpened && group.review ? await reader.objectStore('proposals').get(group.review) : undefined
  const progress = proposal && (await progressOf(reader, proposal).catch(() => undefined))
  if (!progress?.review) return group
  if (progress.stage === 'waiting') return { ...group, standing: statusOf({ event: 'transition', state: 'queued' }) }
  const { standing = group.standing, reason } = (await groupOf(reader, progress.review.id)) ?? {}
  return { ...group, standing, reason }
}

function withRequest(group: JournalGroup, rows: Row[]): JournalGroup {
  const { role, value } = rows.find((row) => row.role) ?? {}
  const party =
    value?.type === 'address' ? `${role === 'spender' ? 'for' : 'to'} ${value.name ?? value.address}` : undefined
  const phrases = rows.map((row) => plainText(row.value))
  return { ...withPhrases(group, phrases), amount: amountIn(rows), party, isDecoded: true }
}

/**
 * Adds the amount and the payee to the groups of refusals. Decoding cannot be done in the transaction that journals a
 * refusal, so it is done when the group is first listed, and then stored.
 */
async function withRequests(groups: JournalGroup[], namesOf: NamesOf) {
  const complete = new Map<number, Row[]>()
  async function decode(group: JournalGroup) {
    if (!group.reason || group.amount || group.isDecoded) return group
    const entries = await read((reader) => entriesOf(reader, group))
    const names = await namesOf(entries)
    const rows = await requestedRows(names, entries)
    if (names.isComplete()) complete.set(group.seq, rows)
    return withRequest(group, rows)
  }
  const decoded = await Promise.all(groups.map((group) => decode(group).catch(() => group)))
  if (complete.size === 0) return decoded
  await write(async (writer) => {
    for (const [seq, rows] of complete) {
      const stored = await writer.objectStore('topics').get(seq)
      if (stored) await writer.objectStore('topics').put(withRequest(stored, rows))
    }
    // On a full disk the groups are decoded again next time.
  }, 'quiet').catch(() => undefined)
  return decoded
}

/** Adds what a group's own entries did not say when they were written. */
export async function completed(groups: JournalGroup[], namesOf: NamesOf) {
  const decoded = await withRequests(groups, namesOf)
  return read((reader) => Promise.all(decoded.map((group) => withOutcome(reader, group))))
}

export const listed = ({ words: _, bytes: __, isDecoded: ___, ...group }: JournalGroup): ListedGroup => group

/** The newest groups that began before entry `before` and match every word. `next` is `before` for the next page. */
export async function listGroups(search: string, before?: number): Promise<{ groups: ListedGroup[]; next?: number }> {
  const [isSearch, matches, namesOf] = [search.trim() !== '', matcherOf(search), await openNames()]
  const found: JournalGroup[] = []
  for await (const some of groupsBefore(before, isSearch ? 'searching' : 'browsing')) {
    found.push(...(await completed(isSearch ? some : some.slice(0, pageSize + 1), namesOf)).filter(matches))
    if (found.length > pageSize) break
  }
  const groups = found.slice(0, pageSize).map(listed)
  return { groups, next: found.length > pageSize ? groups.at(-1)?.seq : undefined }
}
