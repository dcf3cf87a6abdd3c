import { type Hex, zeroHash } from 'viem'
import { parse } from '../../../core/action/parse.ts'
import { bytes, bytes32 } from '../../../core/action/primitives.ts'
import { z } from '../../../core/action/zod.ts'
import { bufferOf } from '../../../core/decode/bytes.ts'
import {
  checkpointScheme,
  continuationVersion,
  fingerprintOf,
  foldHash,
  formatVersion,
  hashOfBody,
  splitLastField,
} from '../line.ts'
import { ensure } from './fault.ts'

// Checks that a file is whole: its hashes, their order and its signature. What its entries say is not looked at here.

const entrySchema = z.looseObject({
  version: z.literal(formatVersion, `must be ${formatVersion}, the only version that this command reads`),
  seq: z.int(),
  at: z.iso.datetime(),
  prev: bytes32,
  event: z.string(),
})
export type Entry = z.output<typeof entrySchema>

/** The entries through `after` are in an archive, whose last hash is `prev`. So many of them were `kept`, and follow. */
const continuationSchema = z.object({
  version: z.literal(continuationVersion),
  event: z.literal('continuation'),
  after: z.int().min(1),
  prev: bytes32,
  kept: z.int().min(0),
})
export type Continuation = z.output<typeof continuationSchema>

/** What a checkpoint vouches for: the chain as far as entry `through`, whose hash is `hash`. */
export type Checkpoint = {
  through: number
  hash: Hex
  keptHash?: Hex
  isArchive: boolean
  signedAt: string
  fingerprint: string
}

export type CheckedLine =
  | { kind: 'continuation'; continuation: Continuation }
  | { kind: 'entry' | 'kept'; entry: Entry; hash: Hex }
  | { kind: 'checkpoint' }

function readLine(line: string) {
  const hashed = splitLastField(line, 'hash')
  ensure(hashed, 'it is cut off, or is no journal entry: it does not end in its hash')
  ensure(hashOfBody(hashed.body) === hashed.value, 'it was edited: its hash is not that of its text')
  return { body: hashed.body, hash: hashed.value, json: JSON.parse(hashed.body) }
}

async function isSignedBy(publicKey: Hex, signature: Hex, text: string): Promise<boolean> {
  const key = await crypto.subtle.importKey('raw', bufferOf(publicKey), checkpointScheme, false, ['verify'])
  return crypto.subtle.verify(checkpointScheme, key, bufferOf(signature), new TextEncoder().encode(text))
}

/** Checks a checkpoint's signature. */
export async function readCheckpoint(line: string): Promise<Checkpoint> {
  const { body, json } = readLine(line)
  const { seq, prev, at, public_key, kept_hash, archive } = parse(entrySchema, json, 'entry')
  const publicKey = parse(bytes, public_key, 'public_key')
  const signed = splitLastField(body, 'signature')
  ensure(
    signed && (await isSignedBy(publicKey, signed.value, signed.body).catch(() => false)),
    "the checkpoint's signature is false: this line or an earlier one was changed, and the hashes were recomputed",
  )
  const keptHash = parse(bytes32.optional(), kept_hash, 'kept_hash')
  return {
    through: seq - 1,
    hash: prev,
    keptHash,
    isArchive: archive === true,
    signedAt: at,
    fingerprint: fingerprintOf(publicKey),
  }
}

/** Takes a file line by line, and throws at the first fault. */
export function createChainChecker() {
  let last: { seq: number; hash: Hex } = { seq: 0, hash: zeroHash }
  let kept: { left: number; seq: number; hash: Hex } | undefined
  let checkpoint: Checkpoint | undefined

  function checkContinuation(json: unknown, hash: Hex): CheckedLine {
    ensure(last.seq === 0, 'it says where the file begins, and is not its first line')
    const continuation = parse(continuationSchema, json, 'entry')
    last = { seq: continuation.after, hash: continuation.prev }
    kept = { left: continuation.kept, seq: 0, hash: foldHash(zeroHash, hash) }
    return { kind: 'continuation', continuation }
  }

  async function checkLine(line: string): Promise<CheckedLine> {
    ensure(!checkpoint, 'it comes after the checkpoint, which must be last')
    const { hash, json } = readLine(line)
    if (json.event === 'continuation') return checkContinuation(json, hash)
    const entry = parse(entrySchema, json, 'entry')
    if (kept?.left) {
      const isInPlace = entry.seq > kept.seq && entry.seq <= last.seq
      ensure(isInPlace, `it is entry ${entry.seq} where one kept from the archive is due: a line was removed or moved`)
      kept = { left: kept.left - 1, seq: entry.seq, hash: foldHash(kept.hash, hash) }
      return { kind: 'kept', entry, hash }
    }
    ensure(
      entry.seq === last.seq + 1,
      `it is entry ${entry.seq} where entry ${last.seq + 1} is due: a line was removed, added or moved`,
    )
    ensure(entry.prev === last.hash, 'it does not follow the line before it: one of the two was replaced')
    last = { seq: entry.seq, hash }
    if (entry.event !== 'checkpoint') return { kind: 'entry', entry, hash }
    const signed = await readCheckpoint(line)
    ensure(
      signed.keptHash === kept?.hash,
      'the file does not begin as it did when it was signed: its start was cut off or changed',
    )
    checkpoint = signed
    return { kind: 'checkpoint' }
  }

  function finish(): Checkpoint {
    ensure(checkpoint, 'the checkpoint is missing: the file is cut off')
    return checkpoint
  }

  return { checkLine, finish }
}
