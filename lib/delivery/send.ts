import type { Hex } from 'viem'
import type { Chain } from '../chain/rpc/chain.ts'
import { type Answer, askAll, openNetwork } from '../chain/rpc/network.ts'
import { isProviderFault, isTransient } from '../chain/rpc/reply.ts'
import type { Action } from '../core/action/action.ts'
import { quote } from '../core/action/parse.ts'
import { graceSecondsFor } from '../core/action/plan.ts'
import type { Detail } from '../core/action/refusal.ts'
import { z } from '../core/action/zod.ts'
import { now, nowSeconds } from '../platform/clock.ts'
import { ReviewMovedOn, recordEvent, transition } from '../storage/review-transitions.ts'
import { sendAttempts } from './memory.ts'
import { fail, type Sent, updateDelivery, withTransaction } from './status.ts'

/**
 * A rejection may be a passing fault of the server, so a transaction fails only after this many. Nobody is waiting for
 * the hash of a batch's later call, and giving up leaves the batch half done, so that gets about half a minute.
 */
const maxRejections = { first: 3, later: 8 }

export const isTooLate = ({ expires_at }: Action, index: number) => nowSeconds() >= expires_at + graceSecondsFor(index)

const isTaken = (answer: Answer<unknown>) =>
  answer.status === 'ok' ||
  (answer.status === 'error' && /already (known|imported)|known transaction/i.test(answer.message))

const isNonceUsed = (answer: Answer<unknown>) => answer.status === 'error' && /nonce too low/i.test(answer.message)

/** geth holds one transaction of a delegated account, and a backend that is behind still counts the one just mined. */
const isPoolBusy = ({ message }: { message: string }) => /in-flight transaction limit|gapped-nonce/i.test(message)

/** Each attempt doubles the wait before the next, up to half a minute, to spare an RPC that is already refusing. */
function takeTurn(hash: Hex): boolean {
  for (const [other, { nextAt }] of sendAttempts) if (now() > nextAt + 60_000) sendAttempts.delete(other)
  const { count = 0, nextAt = 0 } = sendAttempts.get(hash) ?? {}
  if (now() < nextAt) return false
  sendAttempts.set(hash, { count: count + 1, nextAt: now() + Math.min(200 * 2 ** count, 30_000) })
  return true
}

/** A node may quote the transaction that it turns down, or its r and s, which must not reach a requester or the journal. */
const withoutSignature = (said: string) => quote(said.replace(/[0-9a-f]{48,}/gi, '…'), 200)

function describeAnswer(answer: Answer<unknown>): Detail {
  const label = answer.from
  if (answer.status === 'ok') return { label, value: 'Accepted.' }
  return {
    label,
    value: answer.status === 'error' ? `Replied ${withoutSignature(answer.message)}` : `No answer: ${answer.message}`,
  }
}

/** The journal gets the signed bytes only at this point, when an RPC has made them public. */
export function markAccepted(id: string, index: number, answers?: Detail[]): Promise<unknown> {
  return updateDelivery(id, async (writer, review) => {
    const { hash, raw, progress } = review.delivery.transactions[index] ?? {}
    if (progress !== 'offered') return
    const accepted = withTransaction(review, index, { progress: 'accepted', rejections: undefined })
    await recordEvent(writer, accepted, 'sent', { call: index, transaction_hash: hash, raw, answers })
  })
}

/** This is stored before the bytes are sent, so that after a restart the worker knows that they may be public. */
function markOffered(id: string, index: number): Promise<unknown> {
  return updateDelivery(id, async (writer, review) => {
    if (!review.delivery.sendable) throw new ReviewMovedOn('Nothing more of this action may be sent.')
    const { delivery } = withTransaction(review, index, { progress: 'offered' })
    const details = { call: index, transaction_hash: review.delivery.transactions[index]?.hash }
    await (review.state === 'signed'
      ? transition(writer, review, { ...review, delivery, state: 'submitted' }, details)
      : recordEvent(writer, { ...review, delivery }, 'sending', details))
  })
}

function markRejected(id: string, index: number, said: string, answers: Detail[]): Promise<unknown> {
  return updateDelivery(id, async (writer, review) => {
    const rejections = (review.delivery.transactions[index]?.rejections ?? 0) + 1
    const rejected = withTransaction(review, index, { rejections })
    await recordEvent(writer, rejected, 'send_rejected', { call: index, answers })
    if (rejections < maxRejections[index > 0 ? 'later' : 'first']) return
    await fail(writer, rejected, index > 0 ? 'PARTIAL' : 'DROPPED', `No RPC would take it: ${said}`)
  })
}

/** Gives one signed transaction to every RPC. Sending again sends the same bytes. */
export async function send(chain: Chain, { id, delivery }: Sent, action: Action, index: number): Promise<void> {
  const { hash, raw, progress } = delivery.transactions[index] ?? {}
  if (progress === 'unsent') await markOffered(id, index)
  if (!raw || !hash || isTooLate(action, index) || !takeTurn(hash)) return
  const network = openNetwork(chain, 'review', () => !isTooLate(action, index))
  const answers = await askAll(network, 'eth_sendRawTransaction', [raw], z.string())
  if (answers.some(isTaken)) return void (await markAccepted(id, index, answers.map(describeAnswer)))
  // Its own earlier broadcast may be what used the nonce, which the next look will show.
  if (progress === 'accepted' || answers.some(isNonceUsed)) return
  const errors = answers.flatMap((answer) =>
    answer.status === 'error' && !isProviderFault(answer) && !isTransient(answer) && !isPoolBusy(answer)
      ? [answer]
      : [],
  )
  if (errors[0]) await markRejected(id, index, withoutSignature(errors[0].message), answers.map(describeAnswer))
}
