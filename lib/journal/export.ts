import { hexOf } from '../decode/bytes.ts'
import { type JournalRow, read, write } from '../store/database.ts'
import { bodyAfter, lastRow } from './journal.ts'
import { checkpointScheme, fingerprintOf, seal, withLast } from './line.ts'

/** Made when it is first needed. The browser will sign with the private half, and will not give it out. */
async function installationKey(): Promise<CryptoKeyPair> {
  const stored = await read((reader) => reader.objectStore('checkpointKey').get(1))
  if (stored) return stored
  const made = await crypto.subtle.generateKey(checkpointScheme, false, ['sign', 'verify'])
  return write(async (writer) => {
    const rival = await writer.objectStore('checkpointKey').get(1)
    if (!rival) await writer.objectStore('checkpointKey').add(made, 1)
    return rival ?? made
  })
}

const publicHalfOf = async ({ publicKey }: CryptoKeyPair) => hexOf(await crypto.subtle.exportKey('raw', publicKey))

export const installationFingerprint = async () => fingerprintOf(await publicHalfOf(await installationKey()))

async function checkpointAfter(last: JournalRow | undefined): Promise<string> {
  const key = await installationKey()
  const { body } = bodyAfter(last, { event: 'checkpoint', public_key: await publicHalfOf(key) })
  const signature = await crypto.subtle.sign(checkpointScheme, key.privateKey, new TextEncoder().encode(body))
  return seal(withLast(body, 'signature', hexOf(signature))).line
}

const pageRows = 500
/** Well under the size limit of an extension message. */
const pageCharacters = 4_000_000

/** `last` is read in the same transaction as the lines, so the final page ends in it, whatever is added meanwhile. */
export function readPage(after = 0): Promise<{ lines: string[]; next?: number; last?: JournalRow }> {
  return read(async (reader) => {
    const lines: string[] = []
    let characters = 0
    for await (const { value } of reader.objectStore('journal').iterate(IDBKeyRange.lowerBound(after, true))) {
      lines.push(value.line)
      characters += value.line.length
      if (lines.length === pageRows || characters > pageCharacters) return { lines, next: value.seq }
    }
    return { lines, last: await lastRow(reader) }
  })
}

/** Each page has `next`, to ask for the one after it, or else the checkpoint that ends the export. */
export async function exportPage(after?: number): Promise<{ lines: string[]; next?: number; checkpoint?: string }> {
  const { lines, next, last } = await readPage(after)
  return next === undefined ? { lines, checkpoint: await checkpointAfter(last) } : { lines, next }
}
