import type { Address } from 'viem'
import type { Action } from '../action/action.ts'
import type { Failure } from '../action/states.ts'
import { type Details, getReview, move, Overtaken, record } from '../journal/transitions.ts'
import { announceChange } from '../store/changes.ts'
import { now } from '../store/clock.ts'
import { type Reader, startingWith, type Writer, withDuty, write } from '../store/database.ts'
import { actionOf, type Delivery, type Review, type SignedTransaction } from '../store/review.ts'
import { sessionValue } from '../store/session.ts'

// The stored side of a signed action: what has been sent, and how it ended.

export type Sent = Review & { delivery: Delivery }

/** The reviews whose bad end the owner has yet to be shown. */
export const untold = sessionValue<string[]>('untold', [])

export async function alertOwner(id: string): Promise<void> {
  await untold.update((ids) => [...new Set([...ids, id])])
  announceChange()
}

export function asSent(review: Review): { review: Sent; action: Action } {
  const action = actionOf(review)
  if (!action || !review.delivery) throw new Overtaken('This review has signed no transaction.')
  return { review: { ...review, delivery: review.delivery }, action }
}

/** A look that was under way when its review was abandoned must not bring it back. */
export function amend(id: string, change: (writer: Writer, review: Sent) => Promise<unknown>): Promise<unknown> {
  return write(async (writer) => {
    const { review } = asSent(await getReview(writer, id))
    if (!review.duty) throw new Overtaken('This review is no longer followed.')
    return change(writer, review)
  })
}

export function withTransaction(review: Sent, index: number, patch: Partial<SignedTransaction>): Sent {
  const transactions = review.delivery.transactions.map((each, at) => (at === index ? { ...each, ...patch } : each))
  return { ...review, delivery: { ...review.delivery, transactions } }
}

/** The signed bytes are dropped, so that nothing can send them later. */
export function unsendable(review: Sent): Sent {
  const transactions = review.delivery.transactions.map((each) => ({ ...each, raw: undefined }))
  return { ...review, delivery: { ...review.delivery, transactions, sendable: false } }
}

/** Later actions of the account stop waiting for it. */
export function released(review: Sent): Sent {
  return { ...review, duty: 'watch', delivery: { ...review.delivery, holdsNonce: false, settledAt: now() } }
}

/** A settled review goes back to `submitted` before it takes another outcome. */
export async function reopen(writer: Writer, review: Sent, details: Details): Promise<Sent> {
  if (review.state === 'submitted' || review.state === 'signed') return review
  const patch = {
    failure: undefined,
    reconciliation: undefined,
    duty: 'track' as const,
    delivery: { ...review.delivery, holdsNonce: true },
  }
  return asSent(await move(writer, review, 'submitted', patch, details)).review
}

export async function fail(writer: Writer, review: Sent, reason: Failure, message: string): Promise<void> {
  if (review.failure?.reason === reason) return
  const reopened = await reopen(writer, review, { cause: 'The outcome changed.' })
  await move(writer, released(unsendable(reopened)), 'failed', { failure: { reason, message } }, { reason, message })
}

/** For an action, only once it is mined: a payment to a look-alike that the owner cancelled must not vouch for it. */
export async function makeFamiliar(writer: Writer, { parties = [] }: Review): Promise<void> {
  await Promise.all(parties.map((address) => writer.objectStore('familiar').put({ address })))
}

export async function confirm(writer: Writer, review: Sent): Promise<void> {
  if (review.state === 'confirmed' || review.state === 'reconciled') return
  await move(writer, released(await reopen(writer, review, { cause: 'It was mined after all.' })), 'confirmed')
  await makeFamiliar(writer, review)
}

/** The signed actions of an account that are not yet mined or given up. */
export async function pendingOf(reader: Reader, chainId: number, account: Address): Promise<Review[]> {
  const active = [...(await withDuty(reader, 'track')), ...(await withDuty(reader, 'review'))]
  return active.filter((each) => each.delivery?.holdsNonce && each.chainId === chainId && each.account === account)
}

const lookBack = 20

/** The block of the account's latest receipt. An RPC that lacks it would report a nonce that is already used. */
export async function lastMinedBlock(reader: Reader, chainId: number, account: Address): Promise<number> {
  let looked = 0
  for await (const { value } of reader.objectStore('reviews').index('signed').iterate(startingWith(account), 'prev')) {
    const receipt = value.delivery?.transactions.findLast((each) => each.receipt)?.receipt
    if (receipt && value.chainId === chainId) return receipt.blockNumber
    if (++looked === lookBack) break
  }
  return 0
}

/** Stops sending and watching what was signed for these chains, as after a local chain was reverted. */
export async function abandon(writer: Writer, chainIds: number[]): Promise<void> {
  for (const each of [...(await withDuty(writer, 'track')), ...(await withDuty(writer, 'watch'))]) {
    if (!chainIds.includes(each.chainId)) continue
    const { review } = asSent(each)
    if (review.state === 'signed' || review.state === 'submitted') {
      await fail(writer, review, 'DROPPED', 'The chain was reset before this was mined.')
    }
    await record(
      writer,
      { ...unsendable(asSent(await getReview(writer, each.id)).review), duty: undefined },
      'abandoned',
    )
  }
}
