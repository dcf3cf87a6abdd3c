import { type Hex, stringToBytes, zeroHash } from 'viem'
import { version as walletVersion } from '../../../package.json'
import { stringify } from '../../core/action/json.ts'
import { now } from '../../platform/clock.ts'
import type { Writer } from '../database.ts'
import { addToGroup, groupOf } from './groups.ts'
import { formatVersion, withHash } from './line.ts'
import { lastRow } from './rows.ts'

export type NewEntry = { event: string; review?: string; [detail: string]: unknown }

/** The text of the entry that follows `last`, before it is hashed. */
export function bodyAfter(last: { seq: number; hash: Hex } | undefined, entry: NewEntry) {
  const [seq, at] = [(last?.seq ?? 0) + 1, now()]
  const head = { version: formatVersion, seq, at: new Date(at).toISOString(), prev: last?.hash ?? zeroHash }
  return { seq, at, body: stringify({ ...head, wallet_version: walletVersion, ...entry }) }
}

/**
 * Appends an entry in the same transaction as the change that it records, so that neither is stored without the other.
 * Returns the entry's size in bytes.
 */
export async function append(writer: Writer, entry: NewEntry): Promise<number> {
  // Each await is a round trip to the browser process, and five entries precede a card, so requests go in parallel.
  const [last, group] = await Promise.all([lastRow(writer), entry.review ? groupOf(writer, entry.review) : undefined])
  const { seq, at, body } = bodyAfter(last, entry)
  const hashed = withHash(body)
  const bytes = stringToBytes(hashed.line).length
  await Promise.all([
    writer.objectStore('journal').add({ seq, at, review: entry.review, ...hashed }),
    addToGroup(writer, JSON.parse(body), bytes, group),
  ])
  return bytes
}
