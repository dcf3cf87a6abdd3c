import { type Hex, zeroHash } from 'viem'
import { invalidParams } from '../../core/action/rpc-error.ts'
import { hexOf } from '../../core/decode/bytes.ts'
import { type Reader, read, write } from '../database.ts'
import type { ArchiveRow, Link } from '../schema.ts'
import { bodyAfter } from './journal.ts'
import { appendField, checkpointScheme, continuationVersion, fingerprintOf, foldHash, withHash } from './line.ts'
import { lastRow, readRow, readRows } from './rows.ts'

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

export async function latestArchive(reader: Reader): Promise<ArchiveRow | undefined> {
  return (await reader.objectStore('archives').openCursor(null, 'prev'))?.value
}

/** The first line of an export whose earlier entries are in an archive. */
function continuationOf({ through, hash, kept }: ArchiveRow) {
  const fields = { version: continuationVersion, event: 'continuation', after: through, prev: hash, kept }
  return withHash(JSON.stringify(fields))
}

/** The hash chain does not cover the continuation line and the kept entries, so a checkpoint signs this hash of them. */
export async function keptHashOf(archive: ArchiveRow | undefined): Promise<Hex | undefined> {
  if (!archive) return undefined
  let folded = foldHash(zeroHash, continuationOf(archive).hash)
  for (let after: number | undefined = 0; after !== undefined; ) {
    const { rows, next } = await readRows(after, archive.through)
    folded = rows.reduce((sofar, { hash }) => foldHash(sofar, hash), folded)
    after = next
  }
  return folded
}

async function checkpointAfter(
  last: Link | undefined,
  archive: ArchiveRow | undefined,
  isArchive: boolean,
): Promise<string> {
  const [key, kept_hash] = await Promise.all([installationKey(), keptHashOf(archive)])
  const { body } = bodyAfter(last, {
    event: 'checkpoint',
    ...(isArchive && { archive: true }),
    kept_hash,
    public_key: await publicKeyOf(key),
  })
  const signature = await crypto.subtle.sign(checkpointScheme, key.privateKey, new TextEncoder().encode(body))
  return withHash(appendField(body, 'signature', hexOf(signature))).line
}

type ExportPage = { lines: string[]; next?: number; checkpoint?: string }

/**
 * Every page but the final one has `next`, the cursor of the following page. The final page has the checkpoint.
 * An archive is an export that stops at the entry `through`. Its checkpoint says so, or it could pass for the whole.
 */
export async function exportPage(after = 0, through?: number): Promise<ExportPage> {
  const [archive, newest] = await read((reader) => Promise.all([latestArchive(reader), lastRow(reader)]))
  const last = through === undefined ? newest : await readRow(through)
  if (through !== undefined && (!last || through <= (archive?.through ?? 0))) {
    throw invalidParams(`The journal has no entry ${through} that is not archived yet.`)
  }
  const { rows, next } = await readRows(after, last?.seq ?? 0)
  const lines = [...(archive && after === 0 ? [continuationOf(archive)] : []), ...rows].map(({ line }) => line)
  return next === undefined
    ? { lines, checkpoint: await checkpointAfter(last, archive, through !== undefined) }
    : { lines, next }
}
