import { type Hex, stringToBytes, zeroHash } from 'viem'
import { version as walletVersion } from '../../package.json'
import { stringify } from '../action/json.ts'
import { now } from '../store/clock.ts'
import type { JournalRow, Reader, Writer } from '../store/database.ts'
import { formatVersion, seal } from './line.ts'
import { fileUnderTopic, topicOf } from './topics.ts'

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
  // Each wait is a trip to the browser's own process, and a card comes after five entries.
  const [last, topic] = await Promise.all([lastRow(writer), entry.review ? topicOf(writer, entry.review) : undefined])
  const { seq, at, body } = bodyAfter(last, entry)
  const sealed = seal(body)
  const bytes = stringToBytes(sealed.line).length
  await Promise.all([
    writer.objectStore('journal').add({ seq, at, review: entry.review, ...sealed }),
    fileUnderTopic(writer, JSON.parse(body), bytes, topic),
  ])
  return bytes
}
