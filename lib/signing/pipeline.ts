import type { Hex } from 'viem'
import type { PasskeyProof } from '../core/action/passkey.ts'
import { Refusal } from '../core/action/refusal.ts'
import { invalidParams } from '../core/action/rpc-error.ts'
import type { Card } from '../core/card/model.ts'
import { type ConsumedApproval, consumeApproval, resumeApproval } from '../keys/approval.ts'
import { openPasskeyKey } from '../keys/passkeys.ts'
import { needsHeader } from '../keys/payload.ts'
import { deviceSigner, type Signer, vaultSigner } from '../keys/signer.ts'
import { announceChange } from '../platform/changes.ts'
import { nowSeconds } from '../platform/clock.ts'
import { read, type Writer } from '../storage/database.ts'
import type { Trace } from '../storage/journal/entry.ts'
import { actionOf, isIn, isWalletBound, type Review, type ReviewIn } from '../storage/review.ts'
import { getReview, ReviewMovedOn } from '../storage/review-transitions.ts'
import { requireVault } from '../storage/vault.ts'
import { bindReview } from './binding.ts'
import { drawCard } from './card.ts'
import { ApproversMissing } from './checks/policy.ts'
import { expiryOf, watchOnly } from './checks/request.ts'
import { checks, runChecks } from './checks/table.ts'
import { openReviewContext, type ReviewContext } from './context.ts'
import { deferToInbox } from './defer.ts'
import { duplicateFlagger } from './duplicates.ts'
import { refuse } from './endings.ts'
import { type ChainFacts, type EffectFacts, type Phase, toRefusal, unwrap } from './facts.ts'
import type { BoundRequest } from './gather.ts'
import {
  fetchPinned,
  gatherChain,
  gatherEffects,
  gatherLast,
  gatherOwner,
  gatherPolicy,
  gatherRequest,
} from './gather.ts'
import { addSignature, forgetHandover, handOver, handoverOf, isAwaitingDevice } from './handover.ts'
import { drawnCards, passkeyKeys, trustedCard } from './memory.ts'
import { waitIfPooled } from './queue/pooled.ts'
import { loadQueue } from './queue/queue.ts'
import { rebindIfStale } from './rebind.ts'
import {
  recordApproved,
  recordCard,
  recordConsumed,
  recordHandover,
  recordPassed,
  release,
  withhold,
} from './records.ts'
import { withReplacementNotes } from './replacements.ts'
import { consumeUnderLock, hasEnded, requireNotEnded } from './unrecorded.ts'

// The road from a stored request to its signature:
//
//   intake → bind → gather → checks → card → [owner] → gather at the head → checks → consume → Signer → delivery
//
// For a device's account, the checks at the head run twice, with a handover to the device between them.
// Each step starts from the review's stored state, so a worker that was stopped carries on where it left off.

/** The step that a review in this state is due for, unless it waits for the owner or has ended. */
export function nextStep(review: Review): (() => Promise<void>) | undefined {
  if (isIn(review, 'received', 'bound', 'simulated')) return () => prepareCard(review)
  if (isIn(review, 'in_review') && !trustedCard(review)) return () => redrawCard(review)
  if (isIn(review, 'approved', 'signed')) return () => signApproved(review)
  return undefined
}

type OnPassed = (state: 'bound' | 'simulated', facts: ChainFacts | EffectFacts) => Promise<void>

/** Gathers and checks, step by step. It returns the facts only if every check of the phase has passed. */
export async function inspect(context: ReviewContext, request: BoundRequest, phase: Phase, onPassed?: OnPassed) {
  const asked = runChecks(checks.request, gatherRequest(context, request, phase))
  const current = runChecks(checks.chain, await gatherChain(context, asked, request.boundAt))
  await onPassed?.('bound', current)
  const simulated = runChecks(checks.effects, await gatherEffects(context, current))
  await onPassed?.('simulated', simulated)
  return runChecks(checks.policy, await gatherPolicy(simulated))
}

/** received → bound → simulated → allowed. The queue shows the card when its turn comes: see queue/present.ts. */
async function prepareCard(review: ReviewIn<'received' | 'bound' | 'simulated'>): Promise<void> {
  const trace: Trace = {}
  let context: ReviewContext | undefined
  try {
    context = await openReviewContext(review, trace)
    const request = await bindReview(context, review)
    try {
      const facts = await inspect(context, request, 'card', (state, passed) =>
        recordPassed(review, request, state, passed, trace),
      )
      const drawn = withReplacementNotes(await drawCard(context, facts), facts)
      await recordCard(review.id, { ...drawn, lookedUp: context.lookUps?.answers() }, facts, trace)
    } catch (error) {
      if (!(error instanceof ApproversMissing) || !isWalletBound(review)) throw error
      await deferToInbox(context, review, error.facts)
    }
  } catch (error) {
    if (error instanceof ReviewMovedOn) return
    const refusal = toRefusal(error)
    if (await waitIfPooled(review, refusal).catch(() => false)) return
    if (!(await rebindIfStale(review, refusal, trace))) await refuse(review, refusal, trace, context)
  }
}

/** A card that needs a passkey is shown only from memory, so after a restart it is checked and drawn again. */
async function redrawCard(review: ReviewIn<'in_review'>): Promise<void> {
  try {
    const context = await openReviewContext(review, {}, { lookedUp: review.lookedUp, mustConfirm: true })
    const facts = await inspect(context, review, 'redraw')
    const { card } = withReplacementNotes(await drawCard(context, facts), facts)
    const flag = await read((reader) => duplicateFlagger(reader, review, context.directory))
    drawnCards.set(review.id, flag(card))
    announceChange()
  } catch (error) {
    await refuse(review, toRefusal(error))
  }
}

type OwnersApproval = { review_hash: Hex; proofs: PasskeyProof[] }

const mismatch = () => new Refusal('APPROVAL_MISMATCH', 'That hash is not the one under review. Nothing was approved.')

async function passkeyKeyFrom({ review_hash, proofs: [proof] }: OwnersApproval, card: Card): Promise<Hex | undefined> {
  if (!proof && !card.needsPasskey) return undefined
  const key = proof && (await openPasskeyKey(await read(requireVault), proof, review_hash).catch(() => undefined))
  if (key) return key
  throw new Refusal('APPROVAL_MISMATCH', "This needs your passkey's answer to its review hash. Nothing was approved.")
}

/** in_review → approved. The window sends the hash that it showed, which must be that of the card in front. */
export function approve(approval: OwnersApproval): Promise<void> {
  // Without the lock, a second approval of the same card would delete the passkey key that the first is using.
  return navigator.locks.request(`approve ${approval.review_hash}`, async () => {
    const review = (await loadQueue()).current?.review
    if (review?.state !== 'in_review' || review.hash !== approval.review_hash) throw mismatch()
    if (review.card.signer?.kind === 'watch') throw new Refusal('APPROVAL_MISMATCH', watchOnly)
    const key = await passkeyKeyFrom(approval, review.card)
    // The key is set before the transition, because from then on the scheduler may finish the review too.
    if (key) passkeyKeys.set(review.id, key)
    try {
      await recordApproved(review.id, approval.proofs)
      await signApproved(review)
    } catch (error) {
      if (error instanceof ReviewMovedOn) throw mismatch()
      await refuse(review, toRefusal(error))
    } finally {
      passkeyKeys.delete(review.id)
    }
  })
}

/** The window brings the signature of one step. With the last of them, the review goes on to be checked and signed. */
export async function acceptDeviceSignature(id: string, request: string, signature: Hex): Promise<void> {
  const review = await navigator.locks.request(`device ${id}`, async () => {
    const stored = await read((reader) => reader.objectStore('reviews').get(id))
    if (!stored || !isIn(stored, 'approved') || (await hasEnded(stored)))
      throw invalidParams('This request no longer waits for a signature, so that one was not used.')
    await addSignature(stored, request, signature)
    return stored
  })
  await signApproved(review)
}

/** approved → signed, for one review of an account at a time. */
function signApproved({ id, account }: Review): Promise<void> {
  return navigator.locks.request(`sign ${account}`, async () => {
    const [review, handover] = await Promise.all([read((reader) => getReview(reader, id)), handoverOf(id)])
    if ((await hasEnded(review)) || isAwaitingDevice(handover)) return
    const signer = handover ? deviceSigner(handover.signatures) : vaultSigner(passkeyKeys.get(id))
    if (isIn(review, 'signed')) await sign(review, resume(review), signer)
    const approval = isIn(review, 'approved') ? await checkAndConsume(review, handover !== undefined) : undefined
    if (approval) await sign(approval.review, approval, signer)
    if (handover) await forgetHandover(id)
  })
}

/**
 * Checks everything that could have changed while the owner read the card, or while a device signed. It returns
 * undefined after a refusal, and after handing the review over to a device that has yet to sign.
 */
async function checkAndConsume(review: ReviewIn<'approved'>, isDeviceSigned: boolean) {
  const trace: Trace = {}
  try {
    const context = await openReviewContext(review, trace, { lookedUp: review.lookedUp })
    const facts = await inspect(context, review, 'approval')
    runChecks(checks.owner, await gatherOwner(facts, review, passkeyKeys.get(review.id), isDeviceSigned))
    const pinned = facts.kind === 'action' ? unwrap(facts.pinned) : undefined
    async function lastChecks(writer: Writer, stored: ReviewIn<'approved'>) {
      await requireNotEnded(stored)
      return runChecks(checks.last, await gatherLast(writer, facts, stored))
    }
    const { signer } = facts
    if (!isDeviceSigned && signer && 'path' in signer) {
      await recordHandover(review.id, signer, lastChecks)
      await handOver(review, signer, pinned)
      return undefined
    }
    return await consumeUnderLock(review.id, () =>
      consumeApproval(review.id, pinned, async (writer, stored) =>
        recordConsumed(writer, await lastChecks(writer, stored)),
      ),
    )
  } catch (error) {
    if (!(error instanceof ReviewMovedOn)) await refuse(review, toRefusal(error), trace)
    return undefined
  }
}

/** An earlier worker consumed this approval, and was stopped before it stored a signature. */
async function resume(review: ReviewIn<'signed'>): Promise<ConsumedApproval> {
  const action = actionOf(review)
  const pinned = action && needsHeader(action) ? await fetchPinned(await openReviewContext(review), action) : undefined
  return resumeApproval(review.id, pinned)
}

/** The approval is spent whatever happens here. A signer may be slow, so the expiry is checked after it too. */
async function sign(
  review: ReviewIn<'signed'>,
  consumed: ConsumedApproval | Promise<ConsumedApproval>,
  signer: Signer,
): Promise<void> {
  const isExpired = () => expiryOf(review.subject, nowSeconds()) !== undefined
  try {
    const approval = await consumed
    const signatures = isExpired() ? [] : await signer.sign(approval)
    if (isExpired()) return await withhold(review, 'It expired before the signature was made.')
    await release(review, signatures)
  } catch (error) {
    const interrupted = 'The wallet was locked or interrupted, or could not store the signature.'
    await withhold(review, error instanceof Refusal ? error.message : interrupted)
  }
}
