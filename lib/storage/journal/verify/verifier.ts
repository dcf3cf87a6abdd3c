import { type Hex, zeroHash } from 'viem'
import { parse } from '../../../core/action/parse.ts'
import { bytes, bytes32 } from '../../../core/action/primitives.ts'
import { z } from '../../../core/action/zod.ts'
import { bufferOf } from '../../../core/decode/bytes.ts'
import { checkpointScheme, fingerprintOf, formatVersion, hashOfBody, splitLastField } from '../line.ts'
import { ensure } from './fault.ts'
import { createProposalVerifier } from './proposals.ts'
import { createReviewVerifier, type ReviewCounts } from './reviews.ts'
import { createSafeguardVerifier, type SafeguardVerifier } from './safeguards.ts'

const headerSchema = z.looseObject({
  version: z.literal(formatVersion, `must be ${formatVersion}, the only version that this command reads`),
  seq: z.int(),
  at: z.iso.datetime(),
  prev: bytes32,
  event: z.string(),
})

export type Verified = ReviewCounts &
  SafeguardVerifier['counts'] & { entries: number; proposals: number; signedAt: string; fingerprint: string }

async function isSignedBy(publicKey: Hex, signature: Hex, text: string): Promise<boolean> {
  const key = await crypto.subtle.importKey('raw', bufferOf(publicKey), checkpointScheme, false, ['verify'])
  return crypto.subtle.verify(checkpointScheme, key, bufferOf(signature), new TextEncoder().encode(text))
}

/** Checks the checkpoint's signature, and returns the fingerprint of the key that made it. */
async function checkCheckpoint(body: string, entry: Record<string, unknown>): Promise<string> {
  const publicKey = parse(bytes, entry.public_key, 'public_key')
  const signed = splitLastField(body, 'signature')
  ensure(
    signed && (await isSignedBy(publicKey, signed.value, signed.body).catch(() => false)),
    "the checkpoint's signature is false: this line or an earlier one was changed, and the hashes were recomputed",
  )
  return fingerprintOf(publicKey)
}

/** Verifies an export line by line, keeping only what later lines are checked against. Throws at the first fault. */
export function createVerifier() {
  const safeguards = createSafeguardVerifier()
  const proposals = createProposalVerifier(safeguards)
  const reviews = createReviewVerifier(proposals, safeguards)
  let last: { seq: number; hash: Hex } = { seq: 0, hash: zeroHash }
  let verified: Verified | undefined

  async function checkLine(line: string): Promise<void> {
    ensure(!verified, 'it comes after the checkpoint, which must be last')
    const hashed = splitLastField(line, 'hash')
    ensure(hashed, 'it is cut off, or is no journal entry: it does not end in its hash')
    ensure(hashOfBody(hashed.body) === hashed.value, 'it was edited: its hash is not that of its text')
    const entry = parse(headerSchema, JSON.parse(hashed.body), 'entry')
    ensure(
      entry.seq === last.seq + 1,
      `it is entry ${entry.seq} where entry ${last.seq + 1} is due: a line was removed, added or moved`,
    )
    ensure(entry.prev === last.hash, 'it does not follow the line before it: one of the two was replaced')
    if (entry.event === 'checkpoint') {
      const fingerprint = await checkCheckpoint(hashed.body, entry)
      const counts = { entries: last.seq, proposals: proposals.count(), ...reviews.counts(), ...safeguards.counts }
      verified = { ...counts, signedAt: entry.at, fingerprint }
    } else if (entry.kind === 'proposal') proposals.checkEntry(entry)
    else if (entry.review !== undefined || entry.event === 'transition') await reviews.checkEntry(entry)
    else safeguards.checkEntry(entry)
    last = { seq: entry.seq, hash: hashed.value }
  }

  function finish(): Verified {
    ensure(verified, 'the checkpoint is missing: the file is cut off')
    return verified
  }

  return { checkLine, finish }
}
