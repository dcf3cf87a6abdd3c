import type { Address } from 'viem'
import { invalidParams } from '../../action/rpc-error.ts'
import { z } from '../../action/zod.ts'
import { addressValue, ceilingValue } from '../../card/values.ts'
import type { TokenFacts } from '../../decode/reading.ts'
import { toCsv } from '../../journal/csv.ts'
import { exportPage, installationFingerprint, readPage } from '../../journal/export.ts'
import { type Naming, timelineOf } from '../../journal/timeline.ts'
import { listTopics, topicOf } from '../../journal/topics.ts'
import type { Written } from '../../journal/written.ts'
import { findChain } from '../../settings/chains.ts'
import { loadDirectory } from '../../settings/directory.ts'
import { type Reader, read } from '../../store/database.ts'
import { nothing, query } from '../message.ts'

const seq = z.int().min(0)
const page = z.strictObject({ after: seq.optional() })

/** By today's names. A chain that has since been removed leaves its amounts in wei. */
async function namingFor(entries: Written[]): Promise<Naming> {
  const chainId = entries[0]?.chain_id ?? 0
  const tokens = new Map(entries.flatMap((entry) => Object.entries(entry.tokens ?? {}) as [Address, TokenFacts][]))
  const [chain, directory] = await Promise.all([read((reader) => findChain(reader, chainId)), loadDirectory(chainId)])
  const vocabulary = { currency: chain?.currency ?? { symbol: 'wei', decimals: 0 }, directory, tokens }
  return {
    amount: (asset, amount) => ceilingValue(vocabulary, asset, amount),
    address: (address) => addressValue(vocabulary, address),
  }
}

/** `of` is a review's id, or the number of a topic's first entry. */
async function entriesOf(reader: Reader, of: string | number) {
  const topic = await (typeof of === 'string' ? topicOf(reader, of) : reader.objectStore('topics').get(of))
  if (!topic) throw invalidParams('The journal has no such entry.')
  const journal = reader.objectStore('journal')
  const rows = await (topic.review ? journal.index('review').getAll(topic.review) : journal.getAll(topic.seq))
  const { title, amount, requester, standing, at } = topic
  return {
    about: { title, amount, requester, standing, at },
    entries: rows.map(({ line }): Written => JSON.parse(line)),
  }
}

export const journalMessages = {
  'journal.list': query(
    'unlocked',
    z.strictObject({ search: z.string().max(500, 'must be at most 500 characters'), before: seq.optional() }),
    ({ search, before }) => listTopics(search, before),
  ),
  'journal.timeline': query('unlocked', z.strictObject({ of: z.union([z.string(), seq]) }), async ({ of }) => {
    const { about, entries } = await read((reader) => entriesOf(reader, of))
    return { ...about, moments: timelineOf(await namingFor(entries), entries) }
  }),
  'journal.key': query('unlocked', nothing, async () => ({ fingerprint: await installationFingerprint() })),
  'journal.export': query('unlocked', page, ({ after }) => exportPage(after)),
  'journal.exportCsv': query('unlocked', page, async ({ after }) => {
    const { lines, next } = await readPage(after)
    return { text: toCsv(lines, !after), next }
  }),
}
