import { keccak256, stringToHex } from 'viem'
import { z } from '../../core/action/zod.ts'
import { type Reader, type Writer, write } from '../database.ts'
import { append, type NewEntry } from '../journal/journal.ts'
import { storedRecord } from '../records.ts'

/** `tag` is random at each change, so that a profile restored from a backup never repeats a policy version. */
const revision = z.strictObject({ count: z.int(), tag: z.string() })
const unchanged = { count: 0, tag: '' }

const revisions = storedRecord(
  'revisions',
  z.strictObject({ version: z.literal(1), all: revision, chains: z.record(z.string(), revision) }),
  { version: 1, all: { ...unchanged, count: 1 }, chains: {} },
)

export async function policyVersion(reader: Reader, chainId: number): Promise<string> {
  const { all, chains } = await revisions.get(reader)
  const own = chains[chainId] ?? unchanged
  return `${all.count + own.count}-${keccak256(stringToHex(all.tag + own.tag)).slice(2, 10)}`
}

/** The chains whose policy version a change advances. */
export type AffectedChains = 'all' | number[]

export async function advanceVersion(writer: Writer, scope: AffectedChains): Promise<void> {
  const { all, chains } = await revisions.get(writer)
  const next = ({ count } = unchanged) => ({ count: count + 1, tag: crypto.randomUUID() })
  const changed = Object.fromEntries((scope === 'all' ? [] : scope).map((id) => [id, next(chains[id])]))
  await revisions.put(writer, { version: 1, all: scope === 'all' ? next(all) : all, chains: { ...chains, ...changed } })
}

/**
 * Stores, journals and versions a change in one transaction. Every setting that a review depends on changes here.
 * `entry` is journalled after `change` has run, which may still add to its lists.
 */
export function commit(entry: NewEntry, change: (writer: Writer) => Promise<AffectedChains>): Promise<void> {
  return write(async (writer) => {
    await advanceVersion(writer, await change(writer))
    await append(writer, entry)
  })
}
