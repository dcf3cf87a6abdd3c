import type { Address } from 'viem'
import type { Action, Call } from '../core/action/action.ts'
import type { Failure } from '../core/action/states.ts'
import { now } from '../platform/clock.ts'
import { type Reader, startingWith, type Writer, withDuty, write } from '../storage/database.ts'
import { type Delivery, executionIn, nonceAfter, type Review, type SignedTransaction } from '../storage/review.ts'
import { type Details, getReview, ReviewMovedOn, recordEvent, transition } from '../storage/review-transitions.ts'

// The stored side of a signed action: what has been sent, and how it ended.

/** The review of a signed action. */
export type Sent = Extract<Review, { delivery: Delivery }>

/** The action with one call for each of its transactions. Under the guard that is one call, which makes them all. */
export const asSigned = (review: Sent): Action => ({ ...review.subject.action, calls: executionIn(review).sent })

/** The action's calls that its transaction at this index makes. */
export const callsAt = (review: Sent, index: number): Call[] =>
  executionIn(review).kind === 'guarded' && index === 0
    ? review.subject.action.calls
    : asSigned(review).calls.slice(index, index + 1)

export const isInFlight = ({ progress }: SignedTransaction) => progress === 'offered' || progress === 'accepted'

export function asSent(review: Review): Sent {
  if (!review.delivery) throw new ReviewMovedOn('This review has signed no transaction.')
  return review
}

/** It fails for a review that has been abandoned, so that a poll that was under way cannot bring that back. */
export function updateDelivery<Result>(id: string, change: (writer: Writer, review: Sent) => Promise<Result>) {
  return write(async (writer) => {
    const review = asSent(await getReview(writer, id))
    if (!review.duty || review.duty === 'paused') throw new ReviewMovedOn('This review is no longer followed.')
    return change(writer, review)
  })
}

export function withTransaction<Of extends Sent>(review: Of, index: number, patch: Partial<SignedTransaction>): Of {
  const transactions = review.delivery.transactions.map((each, at) => (at === index ? { ...each, ...patch } : each))
  return { ...review, delivery: { ...review.delivery, transactions } }
}

/** Something has happened to it, so it is looked at often again. */
export const moved = <Of extends Sent>(review: Of): Of => ({
  ...review,
  delivery: { ...review.delivery, movedAt: now() },
})

/** Signed bytes that are not public are dropped, so that nothing can send them. A speed-up is checked against the rest. */
export function unsendable<Of extends Sent>(review: Of): Of {
  const transactions = review.delivery.transactions.map((each) =>
    each.progress === 'accepted' ? each : { ...each, raw: undefined },
  )
  return { ...review, delivery: { ...review.delivery, transactions, sendable: false } }
}

/** Later actions of the account stop waiting for it. */
export function freeingNonce<Of extends Sent>(review: Of): Of {
  return { ...review, duty: 'watch', delivery: { ...review.delivery, holdsNonce: false, settledAt: now() } }
}

/** What was given to an RPC can be mined for as long as its nonce is free. */
export const mayStillBeMined = ({ delivery, failure }: Review) =>
  failure?.reason !== 'REPLACED' && !delivery?.lostTo && delivery?.transactions.some(isInFlight)

/** It was given up, but its nonce is still free for whoever kept it. A cancellation uses that nonce up. */
export const isDropped = (review: Review) =>
  Boolean(review.failure && mayStillBeMined(review)) &&
  review.duty === 'watch' &&
  !review.delivery?.transactions.some(({ receipt, minedIn }) => !receipt && minedIn !== undefined)

/** A settled review goes back to `submitted` before it takes another outcome. */
export async function reopen(writer: Writer, review: Sent, details: Details) {
  if (review.state === 'submitted' || review.state === 'signed') return review
  const delivery = { ...review.delivery, holdsNonce: true, lostTo: undefined, movedAt: now() }
  const unsettled = { ...review, delivery, failure: undefined, reconciliation: undefined }
  return transition(writer, review, { ...unsettled, state: 'submitted', duty: 'track' }, details)
}

export async function fail(
  writer: Writer,
  review: Sent,
  reason: Failure,
  message: string,
  byGuard?: true,
): Promise<void> {
  if (review.failure?.reason === reason) return
  const reopened = await reopen(writer, review, { cause: 'The outcome changed.' })
  const failure = { reason, message, ...(byGuard && { byGuard }) }
  await transition(
    writer,
    reopened,
    { ...freeingNonce(unsendable(reopened)), state: 'failed', failure },
    { reason, message },
  )
}

/** An action's parties become known addresses only once it is mined, or a cancelled payment would vouch for a look-alike. */
export async function rememberCounterparties(writer: Writer, { parties = [] }: Review): Promise<void> {
  await Promise.all(parties.map((address) => writer.objectStore('familiar').put({ address })))
}

export async function markConfirmed(writer: Writer, review: Sent): Promise<void> {
  if (review.state === 'confirmed' || review.state === 'reconciled') return
  const reopened = await reopen(writer, review, { cause: 'It was mined after all.' })
  await transition(writer, reopened, { ...freeingNonce(reopened), state: 'confirmed' })
  await rememberCounterparties(writer, review)
}

/** The signed actions of an account that are not yet mined or given up. */
export async function pendingOf(reader: Reader, chainId: number, account: Address): Promise<Sent[]> {
  const active = (
    await Promise.all((['track', 'paused', 'review'] as const).map((duty) => withDuty(reader, duty)))
  ).flat()
  const own = active.filter((each) => each.chainId === chainId && each.account === account)
  return own.flatMap((each) => (each.delivery?.holdsNonce ? [each] : []))
}

const lookBack = 20

/** The block of the account's latest receipt. An RPC that lacks it would report a nonce that is already used. */
export async function lastMinedBlock(reader: Reader, chainId: number, account: Address): Promise<number> {
  let looked = 0
  for await (const { value } of reader.objectStore('reviews').index('signed').iterate(startingWith(account), 'prev')) {
    const blocks = value.delivery?.transactions.flatMap(({ receipt, minedIn }) => receipt?.blockNumber ?? minedIn ?? [])
    if (blocks?.length && value.chainId === chainId) return Math.max(...blocks)
    if (++looked === lookBack) break
  }
  return 0
}

/** The account's next nonce by the wallet's own recent transactions: those that are mined, or with `pending` all. */
export async function nextNonceKnown(reader: Reader, chainId: number, account: Address, tag: 'latest' | 'pending') {
  const own = (await listFollowed(reader)).filter((review) => review.chainId === chainId && review.account === account)
  const nonces = own.map(({ subject, delivery: { transactions, holdsNonce } }) => {
    const isPending = (each: SignedTransaction) => tag === 'pending' && holdsNonce && each.progress === 'accepted'
    const last = transactions.findLastIndex((each) => each.receipt || each.minedIn || isPending(each))
    return last < 0 ? 0 : nonceAfter(subject, last + 1)
  })
  return Math.max(0, ...nonces)
}

/** The signed actions that are being sent, or watched for a reorg. */
export const listFollowed = async (reader: Reader) =>
  [...(await withDuty(reader, 'track')), ...(await withDuty(reader, 'watch'))].map(asSent)

/** Stops sending and watching what was signed for these chains, as after a local chain was reverted. */
export async function abandon(writer: Writer, chainIds: number[]): Promise<void> {
  for (const review of (await listFollowed(writer)).filter(({ chainId }) => chainIds.includes(chainId))) {
    if (review.state === 'signed' || review.state === 'submitted') {
      await fail(writer, review, 'DROPPED', 'The chain was reset before this was mined.')
    }
    const stopped = unsendable(asSent(await getReview(writer, review.id)))
    await recordEvent(writer, { ...stopped, duty: undefined }, 'abandoned')
  }
}
