import { keccak256, stringToHex } from 'viem'
import { z } from '../action/zod.ts'
import { append, type Entry } from '../journal/journal.ts'
import { type Reader, type Writer, write } from '../store/database.ts'
import { storedRecord } from '../store/records.ts'

/** `tag` is new at each change, so that not even a restored profile repeats a version. */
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
export type Scope = 'all' | number[]

export async function advanceVersion(writer: Writer, scope: Scope): Promise<void> {
  const { all, chains } = await revisions.get(writer)
  const next = ({ count } = unchanged) => ({ count: count + 1, tag: crypto.randomUUID() })
  const changed = Object.fromEntries((scope === 'all' ? [] : scope).map((id) => [id, next(chains[id])]))
  await revisions.put(writer, { version: 1, all: scope === 'all' ? next(all) : all, chains: { ...chains, ...changed } })
}

/** Every change to what a review rests on goes through here: it is stored, journalled and versioned at once. */
export function commit(entry: Entry, change: (writer: Writer) => Promise<Scope>): Promise<void> {
  return write(async (writer) => {
    await advanceVersion(writer, await change(writer))
    await append(writer, entry)
  })
}
