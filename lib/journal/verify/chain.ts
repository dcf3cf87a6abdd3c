import { type Hex, zeroHash } from 'viem'
import { parse } from '../../action/parse.ts'
import { bytes, bytes32 } from '../../action/primitives.ts'
import { z } from '../../action/zod.ts'
import { bufferOf } from '../../decode/bytes.ts'
import { checkpointScheme, fingerprintOf, formatVersion, hashOfBody, splitLast } from '../line.ts'
import { demand } from './fault.ts'
import { openProposals } from './proposals.ts'
import { type Counts, openReviews } from './reviews.ts'
import { openSafeguards, type Safeguards } from './safeguards.ts'

const head = z.looseObject({
  version: z.literal(formatVersion, `must be ${formatVersion}, the only version that this command reads`),
  seq: z.int(),
  at: z.iso.datetime(),
  prev: bytes32,
  event: z.string(),
})

export type Verified = Counts &
  Safeguards['counts'] & { entries: number; proposals: number; signedAt: string; fingerprint: string }

async function isSignedBy(publicKey: Hex, signature: Hex, text: string): Promise<boolean> {
  const key = await crypto.subtle.importKey('raw', bufferOf(publicKey), checkpointScheme, false, ['verify'])
  return crypto.subtle.verify(checkpointScheme, key, bufferOf(signature), new TextEncoder().encode(text))
}

/** Returns the fingerprint of the key that signed it. */
async function checkCheckpoint(body: string, entry: Record<string, unknown>): Promise<string> {
  const publicKey = parse(bytes, entry.public_key, 'public_key')
  const signed = splitLast(body, 'signature')
  demand(
    signed && (await isSignedBy(publicKey, signed.value, signed.body).catch(() => false)),
    "the checkpoint's signature is false: this line or an earlier one was changed, and the hashes were recomputed",
  )
  return fingerprintOf(publicKey)
}

/** Takes an export a line at a time, and keeps only what later lines are checked against. Throws at the first fault. */
export function openVerifier() {
  const safeguards = openSafeguards()
  const proposals = openProposals(safeguards)
  const reviews = openReviews(proposals, safeguards)
  let last: { seq: number; hash: Hex } = { seq: 0, hash: zeroHash }
  let verified: Verified | undefined

  async function take(line: string): Promise<void> {
    demand(!verified, 'it comes after the checkpoint, which must be last')
    const sealed = splitLast(line, 'hash')
    demand(sealed, 'it is cut off, or is no journal entry: it does not end in its hash')
    demand(hashOfBody(sealed.body) === sealed.value, 'it was edited: its hash is not that of its text')
    const entry = parse(head, JSON.parse(sealed.body), 'entry')
    demand(
      entry.seq === last.seq + 1,
      `it is entry ${entry.seq} where entry ${last.seq + 1} is due: a line was removed, added or moved`,
    )
    demand(entry.prev === last.hash, 'it does not follow the line before it: one of the two was replaced')
    if (entry.event === 'checkpoint') {
      const fingerprint = await checkCheckpoint(sealed.body, entry)
      verified = {
        entries: last.seq,
        proposals: proposals.count(),
        ...reviews.counts(),
        ...safeguards.counts,
        signedAt: entry.at,
        fingerprint,
      }
    } else if (entry.kind === 'proposal') proposals.take(entry)
    else if (entry.review !== undefined || entry.event === 'transition') await reviews.take(entry)
    else safeguards.take(entry)
    last = { seq: entry.seq, hash: sealed.value }
  }

  function finish(): Verified {
    demand(verified, 'the checkpoint is missing: the file is cut off')
    return verified
  }

  return { take, finish }
}
