import { type Hex, keccak256 } from 'viem'
import { consensusOf, requireSuccess } from '../chain/simulate/consensus.ts'
import type { Device } from '../core/action/device.ts'
import type { PasskeyProof } from '../core/action/passkey.ts'
import { Refusal } from '../core/action/refusal.ts'
import { asSent, fail, isDropped, pendingOf, rememberCounterparties, unsendable } from '../delivery/status.ts'
import { track } from '../delivery/tracker.ts'
import { keepCoapproval, keepForRequester } from '../keys/signatures.ts'
import { now } from '../platform/clock.ts'
import { type Writer, write } from '../storage/database.ts'
import type { Trace } from '../storage/journal/entry.ts'
import type { CardFields, Review, ReviewIn } from '../storage/review.ts'
import { hashedObjectOf, isWalletBound, kindOf, replacedReviewOf } from '../storage/review.ts'
import {
  type Details,
  getReview,
  getReviewIn,
  recordEvent,
  transition,
  writeOrRefuse,
} from '../storage/review-transitions.ts'
import { markApprovalsUsed } from '../storage/settings/used-approvals.ts'
import { recordSignedRequest } from '../storage/signed-requests.ts'
import { recordSpending } from '../storage/spending.ts'
import { allowanceUseOf, countedApprovals, countedSpending, evidenceOf, quorumsOf } from './exposure.ts'
import type { ActionEffects, ChainFacts, EffectFacts, Facts, LastFacts } from './facts.ts'
import type { BoundRequest } from './gather.ts'
import { drawnCards } from './memory.ts'
import { decodersOf } from './trace.ts'
import { markUnrecorded, requireNotEnded } from './unrecorded.ts'

// What each step of the pipeline stores and journals once it has passed.

function simulationDetails({ chain, witnesses, records }: ActionEffects): Details {
  const consensus = consensusOf(chain, witnesses)
  return { simulation: requireSuccess(consensus).simulation, records, witnesses: consensus.reports }
}

/** A worker that resumes a review runs every check again, and journals only the states that are new. */
export async function recordPassed(
  review: Review,
  { subject, hash }: BoundRequest,
  state: 'bound' | 'simulated',
  facts: ChainFacts | EffectFacts,
  { block, decoders }: Trace,
): Promise<void> {
  const isNew = state === 'bound' ? review.state === 'received' : review.state !== 'simulated'
  if (!isNew || (state === 'simulated' && kindOf(review) === 'message')) return
  const effects = 'effects' in facts ? facts.effects : undefined
  const simulated =
    effects?.kind === 'action'
      ? {
          block,
          caps: effects.guard?.caps,
          decoders: decodersOf(evidenceOf(effects).readings),
          ...simulationDetails(effects),
        }
      : { decoders }
  const details =
    state === 'bound'
      ? { [subject.kind]: hashedObjectOf(subject), guard: subject.kind === 'action' ? subject.guard : undefined }
      : simulated
  // Only one of these changes needs announcing: the window of a submitted action opens once it is bound.
  const mode = state === 'bound' && !isWalletBound(review) ? 'relaxed' : 'quiet'
  await writeOrRefuse(async (writer) => {
    const stored = await getReviewIn(writer, review.id, 'received', 'bound')
    await transition(writer, stored, { ...stored, state, subject, hash }, details)
  }, mode)
}

export async function recordCard(id: string, drawn: CardFields, facts: Facts, { tokens, decoders }: Trace) {
  drawnCards.set(id, drawn.card)
  const isPlainMessage = facts.kind === 'message' && !facts.cosigns
  const details = { policy_version: facts.policyVersion, tokens, ...(isPlainMessage && { decoders }) }
  await writeOrRefuse(async (writer) => {
    const stored = await getReviewIn(writer, id, 'bound', 'simulated')
    await transition(writer, stored, { ...stored, ...drawn, state: 'allowed' }, details)
  }, 'quiet')
}

/** A passkey's PRF output opens the keys, so only the rest of its answer is journalled. */
export async function recordApproved(id: string, proofs: PasskeyProof[]): Promise<void> {
  const details = { approver: 'owner', proofs: proofs.map(({ prf: _, ...assertion }) => assertion) }
  await writeOrRefuse(async (writer) => {
    const stored = await getReviewIn(writer, id, 'in_review')
    await transition(writer, stored, { ...stored, state: 'approved', unanswered: undefined }, details)
  })
}

/** A device may sign what it is handed even if the review then ends unsigned, so the journal says that it had it. */
export async function recordHandover(
  id: string,
  { kind, path }: Device,
  lastChecks: (writer: Writer, review: ReviewIn<'approved'>) => Promise<unknown>,
) {
  await writeOrRefuse(async (writer) => {
    const stored = await getReviewIn(writer, id, 'approved')
    await lastChecks(writer, stored)
    await recordEvent(writer, stored, 'handed_over', { signer: kind, path })
  }, 'strict')
}

/** Counts the signature against limits and uses up its approvers' signatures. It returns what the journal is told. */
export async function recordConsumed(writer: Writer, facts: LastFacts): Promise<Details> {
  const { review, proposal, effects } = facts
  const { chainId, account, grants = [] } = review
  const [spending, quorums] = [countedSpending(facts), quorumsOf(facts)]
  if (proposal && quorums.length > 0) await markApprovalsUsed(writer, { [proposal.hash]: proposal.deadline })
  const [store, signedUntil] = [
    writer.objectStore('grants'),
    effects.kind === 'message' ? Number(effects.reading.deadline || Number.MAX_SAFE_INTEGER) : 0,
  ]
  for (const grant of grants) {
    const earlier = await store.get([chainId, account, grant.asset, grant.spender])
    const permitUntil = Math.max(signedUntil, earlier?.permitUntil ?? 0)
    await store.put({ chainId, account, ...grant, grantedAt: now(), permitUntil })
  }
  // This follows the grants, since an approval is the latest of its allowance only if no grant is newer than its row.
  await recordSpending(writer, review, { spending, ...allowanceUseOf(facts) })
  await recordSignedRequest(writer, review, now())
  if (kindOf(review) === 'message') await rememberCounterparties(writer, review)

  const approvers = quorums.length > 0 && { demands: quorums, approvals: countedApprovals(facts) }
  if (facts.kind !== 'action' || effects.kind !== 'action') return { spending, ...approvers }
  const { number, hash } = effects.block
  return { spending, ...approvers, head: { number, hash }, ...simulationDetails(effects) }
}

async function getSigned(writer: Writer, id: string) {
  const review = await getReviewIn(writer, id, 'signed')
  await requireNotEnded(review)
  return review
}

/** What a replacement competes with: the account's pending actions, and the one that it names, which may be dropped. */
async function outbidBy(writer: Writer, review: Review) {
  const named = replacedReviewOf(review)
  if (!named) return []
  const pending = (await pendingOf(writer, review.chainId, review.account)).filter(({ id }) => id !== review.id)
  const original = asSent(await getReview(writer, named))
  return isDropped(original) ? [...pending, original] : pending
}

/** Stores signed transactions for delivery to send. What they replace, and the rest of its batch, is never sent again. */
async function releaseTransactions(id: string, raws: Hex[]): Promise<void> {
  const transactions = raws.map((raw) => ({ raw, hash: keccak256(raw), progress: 'unsent' as const }))
  await write(async (writer) => {
    const review = asSent(await getSigned(writer, id))
    const stored = { ...review, duty: 'track' as const, delivery: { ...review.delivery, transactions } }
    await recordEvent(writer, stored, 'stored', { transaction_hashes: transactions.map(({ hash }) => hash) })
    for (const rival of await outbidBy(writer, review)) {
      await recordEvent(writer, { ...unsendable(rival), outbidBy: [...(rival.outbidBy ?? []), id] }, 'outbid', {
        by: id,
      })
    }
  })
  void track()
}

/** A message's signature is given out only once the journal has its hash: see outcome.ts. */
export async function release(review: ReviewIn<'signed'>, signatures: Hex[]): Promise<void> {
  if (review.subject.kind === 'action') return releaseTransactions(review.id, signatures)
  const [signature] = signatures
  if (!signature) throw new Error('The signer gave no signature.')
  await (review.subject.cosigns ? keepCoapproval : keepForRequester)(review.id, signature)
  await write(async (writer) => {
    const released = { ...(await getSigned(writer, review.id)), duty: undefined }
    await recordEvent(writer, released, 'released', { signature_hash: keccak256(signature) })
  })
}

/** The approval was consumed, but no signature leaves the wallet. */
export async function withhold({ id }: Review, message: string): Promise<void> {
  try {
    await write(async (writer) => {
      const review = await getReviewIn(writer, id, 'signed')
      if (review.delivery) return fail(writer, review, 'DROPPED', message)
      const failure = { reason: 'DROPPED' as const, message }
      await recordEvent(writer, { ...review, failure, duty: undefined }, 'withheld', { message })
    })
  } catch {
    const refusal = new Refusal('JOURNAL_UNAVAILABLE', 'The signature could not be recorded, and was discarded.')
    await markUnrecorded(id, refusal.toJSON())
  }
}
