import { type Hex, stringToBytes, zeroHash } from 'viem'
import { version as walletVersion } from '../../package.json'
import { stringify } from '../action/json.ts'
import { now } from '../store/clock.ts'
import type { JournalRow, Reader, Writer } from '../store/database.ts'
import { formatVersion, seal } from './line.ts'
import { fileUnderTopic } from './topics.ts'

export type Entry = { event: string; review?: string; [detail: string]: unknown }

export async function lastRow(reader: Reader): Promise<JournalRow | undefined> {
  return (await reader.objectStore('journal').openCursor(null, 'prev'))?.value
}

/** The text of the entry that follows `last`, before it is sealed. */
export function bodyAfter(last: { seq: number; hash: Hex } | undefined, entry: Entry) {
  const [seq, at] = [(last?.seq ?? 0) + 1, now()]
  const head = { version: formatVersion, seq, at: new Date(at).toISOString(), prev: last?.hash ?? zeroHash }
  return { seq, at, body: stringify({ ...head, wallet_version: walletVersion, ...entry }) }
}

/**
 * Adds an entry in the transaction that makes the change, so that neither is stored without the other.
 * Returns its size in bytes.
 */
export async function append(writer: Writer, entry: Entry): Promise<number> {
  const { seq, at, body } = bodyAfter(await lastRow(writer), entry)
  const sealed = seal(body)
  const bytes = stringToBytes(sealed.line).length
  await writer.objectStore('journal').add({ seq, at, review: entry.review, ...sealed })
  await fileUnderTopic(writer, JSON.parse(body), bytes)
  return bytes
}
