import { type Hex, keccak256 } from 'viem'
import { Refusal } from '../action/refusal.ts'
import { toTransactions } from '../action/transactions.ts'
import { departureFrom } from '../action/within.ts'
import { getReview, move, Overtaken, record } from '../journal/transitions.ts'
import { markApprovalsUsed } from '../settings/used-approvals.ts'
import { now } from '../store/clock.ts'
import { type Writer, write } from '../store/database.ts'
import { boundOf, mandateOf, type Review } from '../store/review.ts'
import { asSent, makeFamiliar, pendingOf, unsendable } from '../track/delivery.ts'
import { signDigest, signTransactions } from '../vault/sign.ts'
import type { Case } from './case.ts'
import { hashIsTrue } from './checks.ts'
import { journalled } from './faults.ts'
import { stillLive } from './inbox/endings.ts'
import { reserve } from './ledger.ts'
import type { Rechecked } from './recheck.ts'
import {
  requireConnected,
  requireCurrentChain,
  requireCurrentPolicy,
  requireNonePending,
  requireUnexpired,
  requireUnusedIntent,
} from './standing.ts'
import { hasEnded } from './unrecorded.ts'

// The end of the one road to the key.

async function getUnended(writer: Writer, id: string): Promise<Review> {
  const review = await getReview(writer, id)
  if (await hasEnded(review)) throw new Overtaken('This review has ended.')
  return review
}

async function rememberGrants(writer: Writer, { chainId, account, grants = [] }: Review): Promise<void> {
  await Promise.all(
    grants.map((grant) => writer.objectStore('grants').put({ chainId, account, ...grant, grantedAt: now() })),
  )
}

async function requireWithinProposal(writer: Writer, review: Review): Promise<void> {
  const [mandate, bound] = [mandateOf(review), boundOf(review)]
  if (!mandate || !bound) return
  const live = await stillLive(writer, mandate.id)
  if (live?.review?.id !== review.id || live.filed.hash !== mandate.hash)
    throw new Refusal('CANCELLED', 'Its proposal has ended.')
  const departure = departureFrom(mandate, bound)
  if (departure) throw new Refusal('APPROVAL_MISMATCH', `It is not within its proposal: ${departure}.`)
}

/** One strict transaction, with no network call inside: the last checks, the nonce, the intent, the limits and the approval. */
export function consumeApproval({ review: checked, bound, kind }: Case, details: Rechecked): Promise<Review> {
  return journalled(async (writer) => {
    const review = await getUnended(writer, checked.id)
    if (review.hash !== checked.hash)
      throw new Refusal('APPROVAL_MISMATCH', 'The review changed after it was approved.')
    await requireConnected(writer, review)
    await requireCurrentChain(writer, review)
    await requireUnusedIntent(writer, review)
    await requireUnexpired(writer, review, bound)
    await requireCurrentPolicy(writer, bound)
    await requireNonePending(writer, review)
    await requireWithinProposal(writer, review)
    await reserve(writer, review, details.spending)
    const mandate = mandateOf(review)
    if (mandate && details.approvals) await markApprovalsUsed(writer, { [mandate.hash]: mandate.deadline })
    const delivery = kind === 'action' ? { transactions: [], holdsNonce: true, sendable: true } : undefined
    const signed = await move(writer, review, 'signed', { signedAt: now(), delivery }, details)
    await rememberGrants(writer, review)
    if (kind === 'message') await makeFamiliar(writer, review)
    return signed
  }, 'strict')
}

/** What a replacement stands in for must not be sent again, nor the rest of its batch at all. */
async function retireReplaced(writer: Writer, { id, subject, chainId, account }: Review): Promise<void> {
  if (subject.kind !== 'action' || !subject.replaces) return
  for (const rival of (await pendingOf(writer, chainId, account)).filter((each) => each.id !== id)) {
    await record(writer, { ...unsendable(asSent(rival).review), outbidBy: [...(rival.outbidBy ?? []), id] }, 'outbid', {
      by: id,
    })
  }
}

/** Signs what the bound object says, and nothing else, once its approval has been consumed. */
export async function sign(subject: Case, passkeyKey: Hex | undefined): Promise<void> {
  hashIsTrue(subject)
  const { id } = subject.review
  if (subject.kind !== 'action') {
    const signature = await signDigest(subject.bound.account, subject.bound.digest, passkeyKey)
    await write(async (writer) =>
      record(writer, { ...(await getUnended(writer, id)), signature, duty: undefined }, 'released', {
        signature_hash: keccak256(signature),
      }),
    )
    return
  }
  const raws = await signTransactions(
    subject.bound.account,
    toTransactions(subject.bound, subject.review.baseFee),
    passkeyKey,
  )
  const transactions = raws.map((raw) => ({ raw, hash: keccak256(raw), progress: 'unsent' as const }))
  await write(async (writer) => {
    const { review } = asSent(await getUnended(writer, id))
    const stored = { ...review, duty: 'track' as const, delivery: { ...review.delivery, transactions } }
    await record(writer, stored, 'stored', { transaction_hashes: transactions.map(({ hash }) => hash) })
    await retireReplaced(writer, review)
  })
}
