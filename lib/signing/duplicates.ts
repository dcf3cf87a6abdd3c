import type { Address, Hex } from 'viem'
import type { Fate } from '../core/action/fate.ts'
import { fateOfCall, type Standing } from '../core/action/standing.ts'
import { isOpen } from '../core/action/states.ts'
import { type Duplicate, type Original, withDuplicates } from '../core/card/duplicates.ts'
import type { Card } from '../core/card/model.ts'
import type { Payment } from '../core/decode/payments.ts'
import type { Directory } from '../core/policy/directory.ts'
import { type Mark, marksOf, type PayingRequest, recentPaymentMs } from '../core/policy/likeness.ts'
import { outcomeOnChain } from '../delivery/fate.ts'
import { now } from '../platform/clock.ts'
import { type Reader, withDuty } from '../storage/database.ts'
import { listLive } from '../storage/proposal-progress.ts'
import { kindOf, type Review, replacedReviewOf } from '../storage/review.ts'
import { signedWithMark } from '../storage/signed-requests.ts'

// Finds the waiting and signed requests that one seems to repeat. That warns, and refuses nothing.

type Other = PayingRequest & { id: string; at: number; account?: Address; proposalHash?: Hex }

/** The wallet cannot tell whether a signed message was used, unless it never gave the signature out. */
export async function outcomeOfSigned(reader: Reader, id: string): Promise<{ fate: Fate; made: Hex[] }> {
  const review = await reader.objectStore('reviews').get(id)
  if (review?.delivery) return outcomeOnChain(reader, review)
  const archived = review ? undefined : await reader.objectStore('archivedReviews').get(id)
  const isWithheld = review ? (review.failure ?? review.refusal) : archived?.reason
  return archived?.outcome ?? { fate: isWithheld ? 'no' : 'unknown', made: [] }
}

/** Every request that can still be signed, with its marks. */
async function waitingRequests(reader: Reader) {
  const [live, reviews] = await Promise.all([listLive(reader), withDuty(reader, 'review')])
  const asked = reviews.filter((review) => isOpen(review.state) && !review.subject.proposal && mayRepeat(review))
  return [
    ...live.map(({ proposal }) => ({ ...proposal, proposalHash: proposal.hash })),
    ...asked.filter(({ card }) => card),
  ].map((each) => {
    const other: Other = { ...each, at: each.createdAt, payments: each.payments ?? [] }
    return { other, marks: marksOf(other) }
  })
}

function originalOf(other: Other, matched: Payment | undefined, standing: Original['standing'], hash?: Hex): Original {
  const { requester, intentId, account, at, proposalHash, payments } = other
  // The match was by the intent, so the reference of its one payment must not be quoted for it.
  const only = payments.length === 1 && payments[0] ? { ...payments[0], reference: undefined } : undefined
  return { requester, intentId, account, at, proposalHash, standing, payment: matched ?? only, transactionHash: hash }
}

/** `mayKnow` keeps from a requester what it must not learn. The owner may know everything. */
type Asked = PayingRequest & { replaces?: string; mayKnow?: (original: Original, mark: Mark) => boolean }

/** Reads the waiting requests once, for any number of searches in the same transaction. */
export async function duplicateFinder(reader: Reader) {
  const waiting = await waitingRequests(reader)

  async function* originalsOf(asked: Asked, { key, same }: Mark): AsyncGenerator<Original> {
    const isItself = ({ id, requester, intentId }: Other) =>
      id === asked.replaces || (requester === asked.requester && intentId === asked.intentId)
    const hasKey = (mark: Mark) => mark.key === key
    for await (const other of signedWithMark(reader, key, same === 'payment' ? now() - recentPaymentMs : 0)) {
      if (isItself(other)) continue
      const outcome = await outcomeOfSigned(reader, other.id)
      for (const { payment } of marksOf(other).filter(hasKey)) {
        const { fate, hash }: { fate: Standing; hash?: Hex } = payment
          ? fateOfCall(payment.call, outcome)
          : { fate: outcome.fate, hash: outcome.made.at(-1) }
        if (fate !== 'no') yield originalOf(other, payment, fate, hash)
      }
    }
    for (const { other, marks } of waiting) {
      const mark = !isItself(other) && marks.find(hasKey)
      if (mark) yield originalOf(other, mark.payment, 'waiting')
    }
  }

  async function firstOriginal(asked: Asked, mark: Mark, earlierMarks: Mark[]): Promise<Original | undefined> {
    for await (const original of originalsOf(asked, mark)) if (asked.mayKnow?.(original, mark) ?? true) return original
    // Lines of one request may well share its intent, or a reference such as "Payroll" among several payees.
    if (mark.same === 'intent_id' || mark.isOfRequester) return undefined
    const twin = earlierMarks.find(
      ({ key, same, payment }) =>
        key === mark.key && same === mark.same && (same === 'payment' || payment?.call !== mark.payment?.call),
    )
    const { requester, intentId } = asked
    return twin && { requester, intentId, at: 0, standing: 'same_request', payment: twin.payment }
  }

  /** At most one for each payment, by its strongest likeness, and one for the intent. */
  return async (asked: Asked): Promise<Duplicate[]> => {
    const marks = marksOf(asked)
    const found = new Map<Payment | undefined, Duplicate>()
    for (const [at, mark] of marks.entries()) {
      const { same, payment } = mark
      const original = !found.has(payment) && (await firstOriginal(asked, mark, marks.slice(0, at)))
      if (original) found.set(payment, { same, payment, original })
    }
    const ofIntent = found.get(undefined)?.original
    const saysTheSame = ({ same, payment, original }: Duplicate) =>
      payment &&
      same !== 'payment' &&
      original.requester === ofIntent?.requester &&
      original.intentId === ofIntent.intentId
    const all = [...found.values()]
    const shown = all.some(saysTheSame) ? all.filter(({ payment }) => payment) : all
    return shown.filter((each) => each.payment === undefined || !repeatsIntent(each, shown))
  }
}

/** Whether a likeness of amounts only adds to that of two whole requests, each of one payment or none. */
const repeatsIntent = ({ same, original }: Duplicate, all: Duplicate[]) =>
  same === 'payment' &&
  all.length === 2 &&
  all.some(({ payment, original: whole }) => !payment && whole.intentId === original.intentId)

/** A speed-up repeats its original on purpose, and an approver's signature pays nothing of this wallet's. */
const mayRepeat = (review: Review) =>
  kindOf(review) !== 'coapproval' && !(review.subject.kind === 'action' && review.subject.replaces)

/** A function that adds to the review's card the warning of whatever it seems to repeat. */
export async function duplicateFlagger(reader: Reader, review: Review, directory: Directory) {
  const asked = { ...review, payments: review.payments ?? [], replaces: replacedReviewOf(review) }
  const duplicates = mayRepeat(review) ? await (await duplicateFinder(reader))(asked) : []
  return (card: Card) => withDuplicates(card, { ...review, directory }, duplicates)
}
