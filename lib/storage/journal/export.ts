import { hexOf } from '../../core/decode/bytes.ts'
import { read, write } from '../database.ts'
import type { JournalRow } from '../schema.ts'
import { bodyAfter, lastRow } from './journal.ts'
import { appendField, checkpointScheme, fingerprintOf, withHash } from './line.ts'

/** The key pair that signs exports, created on first use. Its private key is not extractable. */
async function installationKey(): Promise<CryptoKeyPair> {
  const stored = await read((reader) => reader.objectStore('checkpointKey').get(1))
  if (stored) return stored
  const generated = await crypto.subtle.generateKey(checkpointScheme, false, ['sign', 'verify'])
  return write(async (writer) => {
    const storedMeanwhile = await writer.objectStore('checkpointKey').get(1)
    if (!storedMeanwhile) await writer.objectStore('checkpointKey').add(generated, 1)
    return storedMeanwhile ?? generated
  })
}

const publicKeyOf = async ({ publicKey }: CryptoKeyPair) => hexOf(await crypto.subtle.exportKey('raw', publicKey))

export const installationFingerprint = async () => fingerprintOf(await publicKeyOf(await installationKey()))

async function checkpointAfter(last: JournalRow | undefined): Promise<string> {
  const key = await installationKey()
  const { body } = bodyAfter(last, { event: 'checkpoint', public_key: await publicKeyOf(key) })
  const signature = await crypto.subtle.sign(checkpointScheme, key.privateKey, new TextEncoder().encode(body))
  return withHash(appendField(body, 'signature', hexOf(signature))).line
}

const pageRows = 500
/** Well under the size limit of an extension message. */
const pageCharacters = 4_000_000

/** The final page reads `last` in the same transaction as its lines, so the checkpoint follows its last line. */
export function readPage(after = 0): Promise<{ rows: JournalRow[]; next?: number; last?: JournalRow }> {
  return read(async (reader) => {
    const rows: JournalRow[] = []
    let characters = 0
    for await (const { value } of reader.objectStore('journal').iterate(IDBKeyRange.lowerBound(after, true))) {
      rows.push(value)
      characters += value.line.length
      if (rows.length === pageRows || characters > pageCharacters) return { rows, next: value.seq }
    }
    return { rows, last: await lastRow(reader) }
  })
}

/** Every page but the final one has `next`, the cursor of the following page. The final page has the checkpoint. */
export async function exportPage(after?: number): Promise<{ lines: string[]; next?: number; checkpoint?: string }> {
  const { rows, next, last } = await readPage(after)
  const lines = rows.map(({ line }) => line)
  return next === undefined ? { lines, checkpoint: await checkpointAfter(last) } : { lines, next }
}
