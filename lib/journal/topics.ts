import { plainText } from '../card/values.ts'
import { type Reader, read, type Topic, type Writer } from '../store/database.ts'
import { headlineOf, standingOf } from './headlines.ts'
import { askedIn, type Written } from './written.ts'

// The journal's table of contents: one topic for each review, and one for each entry that belongs to none.

const maxPhrase = 300
const maxWordsAnEntry = 3000

export const sentenceOf = ({ message, difference, cause }: Written) =>
  typeof message === 'string' ? message : (difference ?? cause)

/** What a person might search for. */
function phrasesOf(entry: Written): string[] {
  const { card, subject, notes } = entry
  const proposalHash = subject?.proposal?.hash ?? entry.proposal_hash
  return [
    ...[entry.requester, entry.intent_id, entry.review_hash, entry.binding?.review_hash, entry.transaction_hash],
    ...[
      entry.account,
      entry.approver,
      entry.reason,
      entry.rule,
      sentenceOf(entry),
      card?.chain,
      ...(entry.accounts ?? []),
    ],
    ...(askedIn(entry)?.calls.map(({ target }) => target) ?? []),
    ...((card ?? entry.summary)?.rows.map(({ value }) => plainText(value)) ?? []),
    ...(entry.entries?.map(({ name, address }) => `${name} ${address}`) ?? []),
    ...[proposalHash, entry.claimed_reason, notes?.instruction, notes?.explanation],
  ].flatMap((phrase) => (phrase ? [phrase.slice(0, maxPhrase)] : []))
}

/** Amounts match with or without their commas, and reason codes with or without their underscores. */
const folded = (text: string) =>
  text
    .toLowerCase()
    .replace(/(?<=\d),(?=\d)/g, '')
    .replaceAll('_', ' ')

export const topicOf = async (reader: Reader, review: string) =>
  reader.objectStore('topics').index('review').get(review)

function newTopic(entry: Written): Topic {
  const { seq, at, review, requester, kind } = entry
  const request = kind === 'message' || kind === 'coapproval' ? 'Signature request' : 'Transaction request'
  return { seq, at, review, requester, title: review ? request : headlineOf(entry).title, words: '', bytes: 0 }
}

export async function fileUnderTopic(
  writer: Writer,
  entry: Written,
  bytes: number,
  topic = newTopic(entry),
): Promise<void> {
  const unseen = [...new Set(phrasesOf(entry).map(folded))].filter((phrase) => !topic.words.includes(phrase))
  const face = entry.card ?? (entry.summary && { ...entry.summary, title: `Proposal: ${entry.summary.title}` })
  const amounts = face?.rows.flatMap(({ flow, value }) =>
    flow && value.type === 'amount' ? [`${value.number} ${value.unit}`] : [],
  )
  const standing = standingOf(entry)
  await writer.objectStore('topics').put({
    ...topic,
    ...(face && { title: face.title.slice(0, maxPhrase), amount: amounts?.[0]?.slice(0, maxPhrase) }),
    ...(standing && { standing, reason: entry.reason }),
    words: topic.words + ['', ...unseen].join('\n').slice(0, maxWordsAnEntry),
    bytes: topic.bytes + bytes,
  })
}

export type Listed = Omit<Topic, 'words' | 'bytes'>

const pageTopics = 25
/** How many entries' topics are read at once. Each stretch has its own transaction, so a search holds up no review. */
const stretch = { browsing: 400, searching: 4000 }

/** The newest topics that began before entry `before` and hold every word. `next` is the `before` of the page after. */
export async function listTopics(search: string, before?: number): Promise<{ topics: Listed[]; next?: number }> {
  const wanted = folded(search).split(/\s+/).filter(Boolean)
  function matches({ title, standing, at, words }: Topic) {
    const text = folded(`${title} ${standing?.title ?? ''} ${at.slice(0, 10)}`) + words
    return wanted.every((word) => text.includes(word))
  }
  const newest = await read(async (reader) => (await reader.objectStore('topics').openKeyCursor(null, 'prev'))?.key)
  const step = wanted.length > 0 ? stretch.searching : stretch.browsing
  const found: Topic[] = []
  for (let end = Math.min(before ?? Infinity, (newest ?? 0) + 1); end > 1 && found.length <= pageTopics; end -= step) {
    const range = IDBKeyRange.bound(end - step, end, false, true)
    found.push(...(await read((reader) => reader.objectStore('topics').getAll(range))).filter(matches).reverse())
  }
  const topics = found.slice(0, pageTopics).map(({ words: _, bytes: __, ...listed }) => listed)
  return { topics, next: found.length > pageTopics ? topics.at(-1)?.seq : undefined }
}
