import type { Row } from '../../core/card/model.ts'
import { plainText } from '../../core/card/values.ts'
import { type Reader, read, type Writer } from '../database.ts'
import type { JournalGroup, JournalRow } from '../schema.ts'
import { type JournalEntry, requestedCallsIn } from './entry.ts'
import { headlineOf, statusOf } from './headlines.ts'
import { isPacked, rowsIn, storedRowsOf } from './rows.ts'
import { normalise } from './search.ts'

// The index behind the journal page: one group for each review, and one for each entry that belongs to no review.
// Groups are kept in the object store named `topics`, and a group's status is stored in its `standing` field.

const maxPhraseLength = 300
const maxSearchTextPerEntry = 3000

export const sentenceOf = ({ message, difference, cause }: JournalEntry) =>
  typeof message === 'string' ? message : (difference ?? cause)

function searchPhrasesOf(entry: JournalEntry): string[] {
  const { card, subject, notes } = entry
  const proposalHash = subject?.proposal?.hash ?? entry.proposal_hash
  return [
    ...[entry.requester, entry.intent_id, entry.review_hash, entry.binding?.review_hash, entry.transaction_hash],
    ...[entry.account, entry.approver, entry.reason, entry.rule, sentenceOf(entry), card?.chain],
    ...(entry.accounts ?? []),
    ...[entry.payee?.name, entry.payee?.address],
    ...(requestedCallsIn(entry)?.calls.map(({ target }) => target) ?? []),
    ...((card ?? entry.summary)?.rows.map(({ value }) => plainText(value)) ?? []),
    ...(entry.entries?.flatMap(({ name, was, address }) => [name, was, address]) ?? []),
    ...[...(entry.lessons ?? []), ...(entry.chains ?? [])].map(({ name }) => name),
    ...[proposalHash, entry.claimed_reason, notes?.instruction, notes?.explanation],
  ].flatMap((phrase) => phrase || [])
}

export const groupOf = async (reader: Reader, review: string) =>
  reader.objectStore('topics').index('review').get(review)

function newGroup(entry: JournalEntry): JournalGroup {
  const { seq, at, review, requester, kind } = entry
  const request = kind === 'message' || kind === 'coapproval' ? 'Signature request' : 'Transaction request'
  return { seq, at, review, requester, title: review ? request : headlineOf(entry).title, words: '', bytes: 0 }
}

export function withPhrases(group: JournalGroup, phrases: string[]): JournalGroup {
  const known = group.words.split('\n')
  const added = [...new Set(phrases.map((phrase) => normalise(phrase.slice(0, maxPhraseLength))))].filter(
    (phrase) => !known.includes(phrase),
  )
  return { ...group, words: group.words + ['', ...added].join('\n').slice(0, maxSearchTextPerEntry) }
}

/** The first amount that leaves, arrives or is granted. */
export function amountIn(rows: Row[]): string | undefined {
  const [amount] = rows.flatMap(({ flow, value }) => (flow && value.type === 'amount' ? [value] : []))
  return amount && `${amount.number} ${amount.unit}`.slice(0, maxPhraseLength)
}

export async function addToGroup(
  writer: Writer,
  entry: JournalEntry,
  bytes: number,
  group = newGroup(entry),
): Promise<void> {
  const shown = entry.card ?? (entry.summary && { ...entry.summary, title: `Proposal: ${entry.summary.title}` })
  const status = statusOf(entry)
  await writer.objectStore('topics').put({
    ...withPhrases(group, searchPhrasesOf(entry)),
    ...(shown && { title: shown.title.slice(0, maxPhraseLength), amount: amountIn(shown.rows) }),
    ...(status && { standing: status, reason: entry.reason }),
    bytes: group.bytes + bytes,
  })
}

/** A damaged line becomes an entry with no event, so that the entries around it can still be read. */
export function parseLine({ seq, at, line }: JournalRow): JournalEntry {
  const header = { seq, at: new Date(at).toISOString(), event: '', wallet_version: '' }
  try {
    return { ...header, ...JSON.parse(line), seq }
  } catch {
    return header
  }
}

/** Inflating a pack outlasts the transaction, so the caller can ask nothing more of `reader` afterwards. */
export async function entriesOf(reader: Reader, { seq, review }: Pick<JournalGroup, 'seq' | 'review'>) {
  if (review) return (await rowsIn(await storedRowsOf(reader, review))).map(parseLine)
  return (await reader.objectStore('journal').getAll(seq)).flatMap((row) => (isPacked(row) ? [] : parseLine(row)))
}

/** How many entry numbers one transaction scans. Short transactions keep a long search from delaying a review. */
const scanSize = { browsing: 400, searching: 4000 }

/** The groups that began before entry `before`, newest first, some at a time. */
export async function* groupsBefore(before = Infinity, pace: keyof typeof scanSize = 'searching') {
  // Each scan starts at a group, because archiving leaves long stretches of numbers that have none.
  async function scan(reader: Reader, end: number) {
    const topics = reader.objectStore('topics')
    const newest = (await topics.openKeyCursor(IDBKeyRange.upperBound(end, true), 'prev'))?.key
    return newest === undefined ? [] : topics.getAll(IDBKeyRange.bound(newest - scanSize[pace], newest, true))
  }
  for (let end = before; ; ) {
    const groups = await read((reader) => scan(reader, end))
    if (!groups[0]) return
    end = groups[0].seq
    yield groups.reverse()
  }
}

/** The entries that are about no request, newest first. A request's group always has a status. */
export async function* settingsEntries(before?: number): AsyncGenerator<JournalEntry> {
  for await (const groups of groupsBefore(before)) {
    const wanted = groups.filter(({ review, standing }) => !review && !standing)
    yield* (await read((reader) => Promise.all(wanted.map((group) => entriesOf(reader, group))))).flat()
  }
}
