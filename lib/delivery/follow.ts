import { type ChainContext, openChainContext } from '../chain/bind/context.ts'
import { type Block, blockAt, headOf, nonceAt } from '../chain/rpc/blocks.ts'
import type { Chain } from '../chain/rpc/chain.ts'
import { openNetwork } from '../chain/rpc/network.ts'
import { minedTransaction } from '../chain/rpc/nonces.ts'
import { type Receipt, receiptOf, transactionStatus } from '../chain/rpc/receipts.ts'
import { ownEvm } from '../chain/simulate/evm/witness.ts'
import type { Action } from '../core/action/action.ts'
import type { NonceWinner } from '../core/action/fate.ts'
import { Refusal } from '../core/action/refusal.ts'
import type { Failure } from '../core/action/states.ts'
import { nowSeconds } from '../platform/clock.ts'
import { read } from '../storage/database.ts'
import { getReview, ReviewMovedOn } from '../storage/review-transitions.ts'
import { reasonToStopBatch } from './batch.ts'
import { firstUnmined, isSameCall, winnerOver } from './fate.ts'
import { receiptsDiffer, recordReceipts } from './receipts.ts'
import { reconcile } from './reconcile.ts'
import { isTooLate, markAccepted, send } from './send.ts'
import { asSent, fail, isInFlight, markConfirmed, reopen, type Sent, updateDelivery } from './status.ts'
import { noteSurprises } from './surprises.ts'

async function load(id: string) {
  const review = asSent(await read((reader) => getReview(reader, id)))
  return { review, action: review.subject.action }
}

/** Once a call of a batch has been mined, whatever stops the rest leaves it partly done. */
async function giveUp({ id }: Sent, index: number, reason: Failure, message: string, lostTo?: NonceWinner) {
  const partly = `${message} The calls before call ${index + 1} stand, and the rest were discarded.`
  await updateDelivery(id, async (writer, review) => {
    await fail(writer, review, index > 0 ? 'PARTIAL' : reason, index > 0 ? partly : message)
    if (!lostTo) return
    const failed = asSent(await getReview(writer, id))
    await writer.objectStore('reviews').put({ ...failed, delivery: { ...failed.delivery, lostTo } })
  })
}

type ChainState = { context: ChainContext; head: Block; count: number; mined: Receipt[] }

/** Looks on the chain for the transaction that used a call's nonce. RPCs that have pruned its block cannot tell. */
async function findWinner(action: Action, index: number, { context: { network }, head }: ChainState) {
  try {
    const found = await minedTransaction(network, action.account, action.nonce + index, action.state_block, head)
    const own = action.calls[index]
    if (!found || !own) return undefined
    const succeeded = (await receiptOf(network, found.hash))?.status
    return { hash: found.hash, isSameCall: isSameCall(found, own), succeeded }
  } catch (error) {
    if (error instanceof Refusal) return undefined
    throw error
  }
}

/** How long a receipt may trail its block. Beyond that, the RPCs have pruned their index of transactions. */
const receiptGraceSeconds = 600

async function loseNonce(review: Sent, action: Action, state: ChainState): Promise<void> {
  const index = state.mined.length
  const isSettled = review.failure && review.failure.reason !== 'DROPPED'
  const wasOffered = review.delivery.transactions.slice(index).some(isInFlight)
  if (review.failure && !wasOffered) return
  if (isSettled && (review.delivery.lostTo || isTooLate(action, 1))) return
  // The replacements are followed first, so that whoever sees REPLACED can also see what replaced it.
  for (const rival of isSettled ? [] : (review.outbidBy ?? [])) await follow(state.context.network.chain, rival)
  const isKnown = await read((reader) => winnerOver(reader, review))
  const lostTo = isKnown || !wasOffered ? undefined : await findWinner(action, index, state)
  const isItself = lostTo && lostTo.hash === review.delivery.transactions[index]?.hash
  if (isItself && nowSeconds() < action.expires_at + receiptGraceSeconds) return
  await giveUp(review, index, 'REPLACED', 'Another transaction used its nonce.', lostTo)
}

/** Decides about the first transaction that has no receipt. */
async function followUnmined(review: Sent, action: Action, state: ChainState): Promise<void> {
  const { context, head, count, mined } = state
  const { network } = context
  const index = mined.length
  const { transactions, sendable, holdsNonce } = review.delivery
  const next = transactions[index]
  const place = next && next.progress !== 'unsent' ? await transactionStatus(network, next.hash) : 'unknown'
  if (place !== 'unknown' && next?.progress === 'offered') await markAccepted(review.id, index)
  // An RPC can know of a block before it has the block's receipts.
  if (place === 'mined') return
  if (count > action.nonce + index) return loseNonce(review, action, state)
  if (place === 'waiting') {
    if (review.failure?.reason !== 'DROPPED') return
    return void (await updateDelivery(review.id, (writer, each) =>
      reopen(writer, each, { cause: 'An RPC holds it again.' }),
    ))
  }
  if (isTooLate(action, index)) return giveUp(review, index, 'DROPPED', 'No RPC holds it, and it is too late to send.')
  if (!holdsNonce) return
  if (head.isDevelopment && (await blockAt(network, action.state_block))?.hash !== action.state_block_hash) {
    return giveUp(review, index, 'DROPPED', 'The chain was restarted or reverted before this was mined.')
  }
  if (!sendable && next?.progress === 'unsent') return giveUp(review, index, 'DROPPED', 'It could no longer be sent.')
  if (!sendable) return
  if (index > 0) {
    if (head.number < (mined.at(-1)?.blockNumber ?? 0)) return
    const reason = await reasonToStopBatch(context, head, review, action, mined)
    if (reason) return giveUp(review, index, 'PARTIAL', reason)
  }
  await send(network.chain, review, action, index)
}

async function poll(context: ChainContext, id: string): Promise<void> {
  const { network } = context
  const { review: before, action } = await load(id)
  // The count is read first: a transaction mined after that then has a receipt, and is not taken for replaced.
  const head = await headOf(network, nowSeconds())
  const count = await nonceAt(network, action.account, head)
  const receipts = await Promise.all(
    before.delivery.transactions.map(({ hash, progress }) =>
      progress === 'unsent' ? undefined : receiptOf(network, hash),
    ),
  )
  if (receiptsDiffer(before, receipts))
    await updateDelivery(id, (writer, each) => recordReceipts(writer, head, each, receipts))
  const { review } = await load(id)

  const stop = receipts.findIndex((receipt) => !receipt?.status)
  const mined = receipts.slice(0, stop < 0 ? undefined : stop).filter((receipt) => receipt !== undefined)
  if (review.failure?.reason === 'PARTIAL') await reconcile(network, review, action, mined)
  if (stop < 0) {
    if (review.state !== 'confirmed' && review.state !== 'reconciled') await updateDelivery(id, markConfirmed)
    return reconcile(network, (await load(id)).review, action, mined)
  }
  if (receipts[stop]) {
    if (review.state === 'failed' && review.failure?.reason !== 'DROPPED' && !receiptsDiffer(before, receipts)) return
    const [reason, message]: [Failure, string] =
      receipts.length > 1
        ? ['PARTIAL', `Call ${stop + 1} of ${receipts.length} reverted, and any after it were discarded.`]
        : ['REVERTED', 'It was mined, and reverted. Only the network fee was paid.']
    return void (await updateDelivery(id, (writer, each) => fail(writer, each, reason, message)))
  }
  await followUnmined(review, action, { context, head, count, mined })
}

/** While no RPC answers, a transaction that none has accepted must still fail when it is too late to send. */
async function followOffline(id: string): Promise<void> {
  const { review, action } = await load(id)
  const index = firstUnmined(review)
  const isOut = review.delivery.transactions[index]?.progress === 'accepted'
  if (index < 0 || isOut || !review.delivery.holdsNonce || !isTooLate(action, index)) return
  await giveUp(review, index, 'DROPPED', 'No RPC answered before it was too late to send.')
}

/** Takes one signed action as far as the chain now allows. Reviews that are polled together may share a context. */
export function follow(chain: Chain, id: string, context?: ChainContext): Promise<void> {
  return navigator.locks.request(`follow ${id}`, async () => {
    const { review, action } = await load(id)
    if (review.duty !== 'track' && review.duty !== 'watch') return
    // Its signature was never stored. With no transaction to lack a receipt, it would be taken for mined.
    if (review.delivery.transactions.length === 0) return
    try {
      if (review.state === 'signed' && !isTooLate(action, 0)) await send(chain, review, action, 0)
      await poll(context ?? openChainContext(openNetwork(chain), undefined, ownEvm), id)
    } catch (error) {
      if (error instanceof Refusal) await followOffline(id)
      else if (!(error instanceof ReviewMovedOn)) throw error
    }
    await noteSurprises(review, (await load(id)).review)
  })
}
