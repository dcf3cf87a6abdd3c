import type { Hex } from 'viem'
import type { PasskeyProof } from '../action/passkey.ts'
import { Refusal } from '../action/refusal.ts'
import { getReview, move, Overtaken, record } from '../journal/transitions.ts'
import { loadQueue } from '../prompts/queue.ts'
import { read, write } from '../store/database.ts'
import type { Review } from '../store/review.ts'
import { asSent, fail } from '../track/delivery.ts'
import { track } from '../track/tracker.ts'
import { isUnlocked } from '../vault/lock.ts'
import { openPasskeyKey } from '../vault/passkeys.ts'
import { requireVault } from '../vault/record.ts'
import { openCase, openSetting } from './case.ts'
import { refuse } from './endings.ts'
import { journalled, toRefusal } from './faults.ts'
import { recheck } from './recheck.ts'
import { consumeApproval, sign } from './sign.ts'
import { expiryOf } from './standing.ts'
import { consumingAlone, hasEnded, markVoided } from './unrecorded.ts'

export type Approval = { review_hash: Hex; proofs: PasskeyProof[] }

/** By review, from its approval until it is signed or refused. */
const passkeyKeys = new Map<string, Hex>()

/** An approval was consumed, but no signature came of it. */
async function abort({ id, subject }: Review, message: string): Promise<void> {
  try {
    await write(async (writer) => {
      const review = await getReview(writer, id)
      if (subject.kind === 'action') return fail(writer, asSent(review).review, 'DROPPED', message)
      await record(writer, { ...review, failure: { reason: 'DROPPED', message }, duty: undefined }, 'withheld', {
        message,
      })
    })
  } catch {
    const refusal = new Refusal('JOURNAL_UNAVAILABLE', 'The signature could not be recorded, and was discarded.')
    await markVoided(id, refusal.toJSON())
  }
}

async function finishApproved(review: Review): Promise<void> {
  const setting = openSetting(review)
  try {
    const subject = openCase(review, setting)
    const details = await recheck(subject, passkeyKeys.get(review.id))
    if (!(await isUnlocked())) throw new Refusal('CANCELLED', 'The wallet was locked before it signed.')
    await finishSigned(await consumingAlone(review.id, () => consumeApproval(subject, details)))
  } catch (error) {
    if (!(error instanceof Overtaken)) await refuse(review, toRefusal(error), setting.trace)
  }
}

async function finishSigned(review: Review): Promise<void> {
  try {
    const subject = openCase(review)
    if (expiryOf(subject.bound)) return await abort(review, 'It expired before the signature was made.')
    await sign(subject, passkeyKeys.get(review.id))
    void track()
  } catch {
    await abort(review, 'The wallet was locked or interrupted, or could not store the signature.')
  }
}

/** Takes an approved review to its signature, one at a time for an account. A worker that starts calls it too. */
export function finish({ id, account }: Review): Promise<void> {
  return navigator.locks.request(`sign ${account}`, async () => {
    const review = await read((reader) => getReview(reader, id))
    if (await hasEnded(review)) return
    if (review.state === 'approved') await finishApproved(review)
    if (review.state === 'signed') await finishSigned(review)
  })
}

async function keyFrom([proof]: PasskeyProof[], { card }: Review, hash: Hex): Promise<Hex | undefined> {
  if (!proof && !card?.needsPasskey) return undefined
  const key = proof && (await openPasskeyKey(await read(requireVault), proof, hash).catch(() => undefined))
  if (key) return key
  throw new Refusal('APPROVAL_MISMATCH', "This needs your passkey's answer to its review hash. Nothing was approved.")
}

async function approveInFront({ review_hash, proofs }: Approval): Promise<void> {
  const review = (await loadQueue()).current?.review
  const mismatch = new Refusal('APPROVAL_MISMATCH', 'That hash is not the one under review. Nothing was approved.')
  if (review?.state !== 'in_review' || review.hash !== review_hash) throw mismatch
  const key = await keyFrom(proofs, review, review_hash)
  // Before the transition, at which the scheduler may start to finish it too.
  if (key) passkeyKeys.set(review.id, key)
  try {
    const details = { approver: 'owner', proofs: proofs.map(({ prf: _, ...assertion }) => assertion) }
    await journalled(async (writer) =>
      move(writer, await getReview(writer, review.id), 'approved', { unanswered: undefined }, details),
    )
    await finish(review)
  } catch (error) {
    if (error instanceof Overtaken) throw mismatch
    await refuse(review, toRefusal(error))
  } finally {
    passkeyKeys.delete(review.id)
  }
}

/** The window sends the hash that it showed, and that must be the hash of the card in front. */
export function approve(approval: Approval): Promise<void> {
  // A second approval of the same card must not take the first one's key away.
  return navigator.locks.request(`approve ${approval.review_hash}`, () => approveInFront(approval))
}
