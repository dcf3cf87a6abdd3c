import type { Action } from '../action/action.ts'
import { Refusal } from '../action/refusal.ts'
import type { Failure } from '../action/states.ts'
import { openWorkbench, type Workbench } from '../bind/workbench.ts'
import { type Block, blockAt, headOf, minedCount } from '../chain/blocks.ts'
import { type Chain, isLocal } from '../chain/chain.ts'
import { openNetwork } from '../chain/network.ts'
import { type Receipt, receiptOf, whereabouts } from '../chain/receipts.ts'
import { getReview, Overtaken } from '../journal/transitions.ts'
import { ownEvm } from '../simulate/evm/witness.ts'
import { nowSeconds } from '../store/clock.ts'
import { read } from '../store/database.ts'
import { objectionToRest } from './batch.ts'
import { alertOwner, amend, asSent, confirm, fail, reopen, type Sent } from './delivery.ts'
import { differs, recordReceipts } from './receipts.ts'
import { reconcile } from './reconcile.ts'
import { isTooLate, markAccepted, send } from './send.ts'

const load = async (id: string) => asSent(await read((reader) => getReview(reader, id)))

/** Once a call of a batch has been mined, whatever stops the rest leaves it partly done. */
async function giveUp({ id }: Sent, index: number, reason: Failure, message: string): Promise<void> {
  const partly = `${message} The calls before call ${index + 1} stand, and the rest were discarded.`
  await amend(id, (writer, review) =>
    fail(writer, review, index > 0 ? 'PARTIAL' : reason, index > 0 ? partly : message),
  )
}

type Sighting = { bench: Workbench; head: Block; count: number; mined: Receipt[] }

/** Decides about the first transaction that has no receipt. */
async function pursue(review: Sent, action: Action, { bench, head, count, mined }: Sighting): Promise<void> {
  const { network } = bench
  const index = mined.length
  const { transactions, sendable, holdsNonce } = review.delivery
  const next = transactions[index]
  const place = next && next.progress !== 'unsent' ? await whereabouts(network, next.hash) : 'unknown'
  if (place !== 'unknown' && next?.progress === 'offered') await markAccepted(review.id, index)
  // An RPC can know of a block before it has the block's receipts.
  if (place === 'mined') return
  if (count > action.nonce + index) {
    // So that whoever sees it replaced can see by what.
    for (const rival of review.failure ? [] : (review.outbidBy ?? [])) await follow(network.chain, rival)
    return giveUp(review, index, 'REPLACED', 'Another transaction used its nonce.')
  }
  if (place === 'waiting') {
    if (review.failure?.reason !== 'DROPPED') return
    return void (await amend(review.id, (writer, each) => reopen(writer, each, { cause: 'An RPC holds it again.' })))
  }
  if (isTooLate(action, index)) return giveUp(review, index, 'DROPPED', 'No RPC holds it, and it is too late to send.')
  if (!holdsNonce) return
  if (isLocal(network.chain) && (await blockAt(network, action.state_block))?.hash !== action.state_block_hash) {
    return giveUp(review, index, 'DROPPED', 'The chain was restarted or reverted before this was mined.')
  }
  if (!sendable && next?.progress === 'unsent') return giveUp(review, index, 'DROPPED', 'It could no longer be sent.')
  if (!sendable) return
  if (index > 0) {
    if (head.number < (mined.at(-1)?.blockNumber ?? 0)) return
    const objection = await objectionToRest(bench, head, review, action, mined)
    if (objection) return giveUp(review, index, 'PARTIAL', objection)
  }
  await send(network.chain, review, action, index)
}

async function look(bench: Workbench, id: string): Promise<void> {
  const { network } = bench
  const { review: before, action } = await load(id)
  // The count is read first: a transaction mined after that then has a receipt, and is not taken for replaced.
  const head = await headOf(network, nowSeconds())
  const count = await minedCount(network, action.account, head)
  const receipts = await Promise.all(
    before.delivery.transactions.map(({ hash, progress }) =>
      progress === 'unsent' ? undefined : receiptOf(network, hash),
    ),
  )
  if (differs(before, receipts))
    await amend(id, (writer, each) => recordReceipts(writer, network.chain, each, receipts))
  const { review } = await load(id)

  const stop = receipts.findIndex((receipt) => !receipt?.status)
  const mined = receipts.slice(0, stop < 0 ? undefined : stop).filter((receipt) => receipt !== undefined)
  if (review.failure?.reason === 'PARTIAL') await reconcile(network, review, action, mined)
  if (stop < 0) {
    if (review.state !== 'confirmed' && review.state !== 'reconciled') await amend(id, confirm)
    return reconcile(network, (await load(id)).review, action, mined)
  }
  if (receipts[stop]) {
    if (review.state === 'failed' && review.failure?.reason !== 'DROPPED' && !differs(before, receipts)) return
    const [reason, message]: [Failure, string] =
      receipts.length > 1
        ? ['PARTIAL', `Call ${stop + 1} of ${receipts.length} reverted, and any after it were discarded.`]
        : ['REVERTED', 'It was mined, and reverted. Only the network fee was paid.']
    return void (await amend(id, (writer, each) => fail(writer, each, reason, message)))
  }
  await pursue(review, action, { bench, head, count, mined })
}

/** While no RPC answers, what none has acknowledged must still end when its time is up. */
async function lookBlind(id: string): Promise<void> {
  const { review, action } = await load(id)
  const index = review.delivery.transactions.findIndex(({ progress }) => progress !== 'mined')
  const isOut = review.delivery.transactions[index]?.progress === 'accepted'
  if (index < 0 || isOut || !review.delivery.holdsNonce || !isTooLate(action, index)) return
  await giveUp(review, index, 'DROPPED', 'No RPC answered before it was too late to send.')
}

/** Takes one signed action as far as the chain now allows. Reviews that are looked at together may share a bench. */
export function follow(chain: Chain, id: string, bench?: Workbench): Promise<void> {
  return navigator.locks.request(`follow ${id}`, async () => {
    const { review, action } = await load(id)
    if (review.duty !== 'track' && review.duty !== 'watch') return
    // Its signature was never stored. With no receipt missing, it would pass for mined.
    if (review.delivery.transactions.length === 0) return
    try {
      if (review.state === 'signed' && !isTooLate(action, 0)) await send(chain, review, action, 0)
      await look(bench ?? openWorkbench(openNetwork(chain), undefined, ownEvm), id)
    } catch (error) {
      if (error instanceof Refusal) await lookBlind(id)
      else if (!(error instanceof Overtaken)) throw error
    }
    // The window closed as it does on success, so the owner would not know. What was stopped on purpose is no news.
    const { failure } = (await load(id)).review
    const isNews = review.delivery.sendable && !review.failure && !review.outbidBy
    if (isNews && (failure?.reason === 'DROPPED' || failure?.reason === 'PARTIAL')) await alertOwner(id)
  })
}
