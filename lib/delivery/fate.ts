import type { Hex } from 'viem'
import type { Call } from '../core/action/action.ts'
import type { Fate, NonceWinner } from '../core/action/fate.ts'
import { isSigned } from '../core/action/states.ts'
import type { Reader } from '../storage/database.ts'
import { type Review, replacedReviewOf } from '../storage/review.ts'
import { getReview, reviewsOfIntent } from '../storage/review-transitions.ts'
import { asSent, asSigned, callsAt, isInFlight, type Sent } from './status.ts'

// Whether a signed action's calls were made, by its own transactions or by one that took their nonce.

type Payload = Pick<Call, 'target' | 'value' | 'calldata'>

export const isSameCall = (a: Payload, b: Payload) =>
  a.target === b.target && a.value === b.value && a.calldata === b.calldata

export const areSameCalls = (a: Payload[], b: Payload[]) =>
  a.length === b.length && a.every((call, at) => b[at] && isSameCall(call, b[at]))

/** Whether one transaction makes the calls of the review's own at this index: as they were asked for, or as sent. */
export const repeats = (call: Payload, review: Sent, index: number) =>
  !review.subject.guard?.delegate &&
  [callsAt(review, index), asSigned(review).calls.slice(index, index + 1)].some((own) => areSameCalls([call], own))

export const isCancellation = ({ subject }: Review) => subject.kind === 'action' && subject.replaces?.cancels === true

/** The address that the review is meant to delegate to. A cancellation's authorisation only restates what the account had. */
export const delegationOf = (review: Sent) => (isCancellation(review) ? undefined : review.subject.guard?.delegate)

/** The index of the first call that has no receipt, or -1. */
export const firstUnmined = ({ delivery }: Sent) => delivery.transactions.findIndex(({ receipt }) => !receipt)

/** The other signed reviews that compete for one of this review's nonces: the original, and all its replacements. */
export async function rivalsOf(reader: Reader, review: Review): Promise<Sent[]> {
  const found = new Map([[review.id, review]])
  for (const each of found.values()) {
    for (const id of [replacedReviewOf(each) ?? [], each.outbidBy ?? []].flat()) {
      if (!found.has(id)) found.set(id, await getReview(reader, id))
    }
  }
  return [...found.values()].slice(1).map(asSent)
}

/** A speed-up of a whole balance sends a little less, and still makes the same payment. */
const isLowered = ({ subject }: Sent) => subject.replaces?.lowersBy !== undefined

/** The transaction that was mined at the nonce of the review's first unmined call, if the wallet knows it. */
export async function winnerOver(reader: Reader, review: Sent): Promise<NonceWinner | undefined> {
  const { action } = review.subject
  const index = firstUnmined(review)
  if (index < 0) return undefined
  const rivals = await rivalsOf(reader, review)
  for (const rival of rivals) {
    const { subject, delivery } = rival
    const at = action.nonce + index - subject.action.nonce
    const { hash, receipt } = delivery.transactions[at] ?? {}
    if (!hash || !receipt) continue
    const isRepeat = isCancellation(rival) === isCancellation(review) && [review, ...rivals].some(isLowered)
    const made = (by: Sent, nth: number) => callsAt(by, nth).map((call) => (isRepeat ? { ...call, value: 0n } : call))
    const isSame = areSameCalls(made(rival, at), made(review, index)) && delegationOf(rival) === delegationOf(review)
    return { hash, isSameCall: isSame, succeeded: receipt.status }
  }
  return review.failure && review.delivery.lostTo
}

/** `made` lists the transactions that made the action's calls, and `winner` is the one that took its nonce. */
export type Outcome = { fate: Fate; made: Hex[]; winner?: NonceWinner }

export async function outcomeOnChain(reader: Reader, review: Sent): Promise<Outcome> {
  const { delivery, failure } = review
  const winner = await winnerOver(reader, review)
  const made = delivery.transactions.filter(({ receipt }) => receipt?.status).map(({ hash }) => hash)
  if (winner?.isSameCall && winner.succeeded) made.push(winner.hash)
  const outcome = (fate: Fate) => ({ fate, made, winner })
  if (made.length === asSigned(review).calls.length) return outcome('yes')
  if (!failure && !winner) return outcome('pending')
  // A transaction that an RPC has seen can be mined until its nonce is used, and an unseen winner may have repeated it.
  const isOpen = winner ? winner.isSameCall && winner.succeeded === undefined : delivery.transactions.some(isInFlight)
  return outcome(isOpen ? 'unknown' : made.length > 0 ? 'partly' : 'no')
}

/** What became of the one action that was signed under an intent. */
export async function outcomeOfIntent(reader: Reader, requester: string, intentId: string) {
  const review = (await reviewsOfIntent(reader, requester, intentId)).find(({ state }) => isSigned(state))
  return review?.delivery && { review, ...(await outcomeOnChain(reader, review)) }
}

/** A cancellation can itself be sped up, and what matters is then the call that it was to stop. */
async function originalOf(reader: Reader, id: string): Promise<Sent> {
  const review = asSent(await getReview(reader, id))
  return review.subject.replaces?.cancels ? originalOf(reader, review.subject.replaces.review) : review
}

/** What has used the nonce that a speed-up or a cancellation is meant for. It is undefined while that nonce is free. */
export async function overtakerOf(reader: Reader, replacement: Pick<Review, 'subject' | 'delivery'>) {
  const { subject } = replacement
  const id = replacedReviewOf(replacement)
  if (!id || subject.kind !== 'action') return undefined
  const original = await originalOf(reader, id)
  const nonce = subject.draft?.nonce ?? original.subject.action.nonce
  const { hash, receipt } = original.delivery.transactions[nonce - original.subject.action.nonce] ?? {}
  const winner: NonceWinner | undefined =
    hash && receipt ? { hash, isSameCall: true, succeeded: receipt.status } : await winnerOver(reader, original)
  const isItself = winner && winner.hash === replacement.delivery?.transactions[0]?.hash
  return !isItself && (winner || original.failure?.reason === 'REPLACED') ? { original, winner } : undefined
}
