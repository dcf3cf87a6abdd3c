import { sha256 } from '@noble/hashes/sha2.js'
import { bytesToHex, type Hex, stringToBytes, zeroHash } from 'viem'
import { stringify } from '../action/json.ts'
import { now } from '../store/clock.ts'
import type { JournalRow, Reader, Writer } from '../store/database.ts'

export type Entry = { event: string; review?: string; [detail: string]: unknown }

/** The hash is of the line's own bytes, less its last member, so that a verifier needs no canonical form of JSON. */
function seal(body: string): { hash: Hex; line: string } {
  const hash = bytesToHex(sha256(stringToBytes(body)))
  return { hash, line: `${body.slice(0, -1)},"hash":"${hash}"}` }
}

export async function lastRow(reader: Reader): Promise<JournalRow | undefined> {
  return (await reader.objectStore('journal').openCursor(null, 'prev'))?.value
}

/** Adds an entry in the transaction that makes the change, so that neither is stored without the other. */
export async function append(writer: Writer, entry: Entry): Promise<number> {
  const last = await lastRow(writer)
  const seq = (last?.seq ?? 0) + 1
  const at = now()
  const body = stringify({ version: 1, seq, at: new Date(at).toISOString(), prev: last?.hash ?? zeroHash, ...entry })
  await writer.objectStore('journal').add({ seq, at, review: entry.review, ...seal(body) })
  return seq
}

const pageRows = 500
/** Well under the size limit of an extension message. */
const pageCharacters = 4_000_000

export async function exportPage(reader: Reader, after = 0): Promise<{ lines: string[]; next?: number }> {
  const lines: string[] = []
  let characters = 0
  for await (const { value } of reader.objectStore('journal').iterate(IDBKeyRange.lowerBound(after, true))) {
    lines.push(value.line)
    characters += value.line.length
    if (lines.length === pageRows || characters > pageCharacters) return { lines, next: value.seq }
  }
  return { lines }
}
