import type { Hex } from 'viem'
import type { Action } from '../action/action.ts'
import { quote } from '../action/parse.ts'
import type { Detail } from '../action/refusal.ts'
import { z } from '../action/zod.ts'
import type { Chain } from '../chain/chain.ts'
import { type Answer, askAll, isOverloaded, openNetwork } from '../chain/network.ts'
import { move, Overtaken, record } from '../journal/transitions.ts'
import { now, nowSeconds } from '../store/clock.ts'
import { amend, fail, type Sent, withTransaction } from './delivery.ts'

const batchGraceSeconds = 600
/** One error may be a server's passing fault. */
const maxRejections = 3

export const isTooLate = ({ expires_at }: Action, index: number) =>
  nowSeconds() >= expires_at + (index > 0 ? batchGraceSeconds : 0)

const isTaken = (answer: Answer<unknown>) =>
  answer.status === 'ok' ||
  (answer.status === 'error' && /already (known|imported)|known transaction/i.test(answer.message))

const attempts = new Map<Hex, { count: number; nextAt: number }>()

/** Each attempt doubles the wait before the next, up to half a minute, to spare an RPC that is already refusing. */
function takeTurn(hash: Hex): boolean {
  for (const [other, { nextAt }] of attempts) if (now() > nextAt + 60_000) attempts.delete(other)
  const { count = 0, nextAt = 0 } = attempts.get(hash) ?? {}
  if (now() < nextAt) return false
  attempts.set(hash, { count: count + 1, nextAt: now() + Math.min(200 * 2 ** count, 30_000) })
  return true
}

const broadcast = (chain: Chain, raw: Hex) => askAll(openNetwork(chain), 'eth_sendRawTransaction', [raw], z.string())

/** A node may quote the transaction that it turns down, or its r and s, and those must not get out. */
const withoutSignature = (said: string) => quote(said.replace(/[0-9a-f]{48,}/gi, '…'), 200)

function describeAnswer(answer: Answer<unknown>): Detail {
  const label = answer.from
  if (answer.status === 'ok') return { label, value: 'Accepted.' }
  return {
    label,
    value: answer.status === 'error' ? `Replied ${withoutSignature(answer.message)}` : `No answer: ${answer.message}`,
  }
}

/** The journal gets the signed bytes only now that they are public. */
export function markAccepted(id: string, index: number, answers?: Detail[]): Promise<unknown> {
  return amend(id, async (writer, review) => {
    const { hash, raw, progress } = review.delivery.transactions[index] ?? {}
    if (progress !== 'offered') return
    const accepted = withTransaction(review, index, { progress: 'accepted', rejections: undefined })
    await record(writer, accepted, 'sent', { call: index, transaction_hash: hash, raw, answers })
  })
}

/** Stored before the bytes leave, so that a worker that stops meanwhile knows that they may be out. */
function markOffered(id: string, index: number): Promise<unknown> {
  return amend(id, async (writer, review) => {
    if (!review.delivery.sendable) throw new Overtaken('Nothing more of this action may be sent.')
    const offered = withTransaction(review, index, { progress: 'offered' })
    const details = { call: index, transaction_hash: review.delivery.transactions[index]?.hash }
    await (review.state === 'signed'
      ? move(writer, offered, 'submitted', {}, details)
      : record(writer, offered, 'sending', details))
  })
}

function markRejected(id: string, index: number, said: string, answers: Detail[]): Promise<unknown> {
  return amend(id, async (writer, review) => {
    const rejections = (review.delivery.transactions[index]?.rejections ?? 0) + 1
    const rejected = withTransaction(review, index, { rejections })
    await record(writer, rejected, 'send_rejected', { call: index, answers })
    if (rejections < maxRejections) return
    await fail(writer, rejected, index > 0 ? 'PARTIAL' : 'DROPPED', `No RPC would take it: ${said}`)
  })
}

/** Gives one signed transaction to every RPC. Sending again sends the same bytes. */
export async function send(chain: Chain, { id, delivery }: Sent, action: Action, index: number): Promise<void> {
  const { hash, raw, progress } = delivery.transactions[index] ?? {}
  if (progress === 'unsent') await markOffered(id, index)
  if (!raw || !hash || isTooLate(action, index) || !takeTurn(hash)) return
  let answers = await broadcast(chain, raw)
  const isLost = answers.every(({ status }) => status === 'silent')
  if (isLost && !isTooLate(action, index)) answers = await broadcast(chain, raw)
  if (answers.some(isTaken)) return void (await markAccepted(id, index, answers.map(describeAnswer)))
  const errors = answers.flatMap((answer) => (answer.status === 'error' && !isOverloaded(answer) ? [answer] : []))
  if (errors[0]) await markRejected(id, index, withoutSignature(errors[0].message), answers.map(describeAnswer))
}
