import type { ChainContext } from '../chain/bind/context.ts'
import { blockAt, headOf, nonceAt } from '../chain/rpc/blocks.ts'
import type { Network } from '../chain/rpc/network.ts'
import { minedTransaction } from '../chain/rpc/nonces.ts'
import { minedReceipt, type Receipt } from '../chain/rpc/receipts.ts'
import type { NonceWinner } from '../core/action/fate.ts'
import { unlessRefused } from '../core/action/refusal.ts'
import type { Failure } from '../core/action/states.ts'
import { nowSeconds } from '../platform/clock.ts'
import { read } from '../storage/database.ts'
import { getReview } from '../storage/review-transitions.ts'
import { reasonToStopBatch } from './batch.ts'
import { firstUnmined, repeats, winnerOver } from './fate.ts'
import type { Grounds, Look } from './looks.ts'
import { successfulReceipts } from './receipts.ts'
import { isTooLate, markAccepted, send } from './send.ts'
import type { Sighting } from './sighting.ts'
import { asSent, fail, freeingNonce, isInFlight, reopen, type Sent, updateDelivery, withTransaction } from './status.ts'

// Decides about an action's first transaction that has no receipt: to wait, to send it, or that it has failed.

/** Once a call of a batch has been mined, whatever stops the rest leaves it partly done. */
export async function giveUp({ id }: Sent, index: number, reason: Failure, message: string, lostTo?: NonceWinner) {
  const partly = `${message} The calls before call ${index + 1} stand, and the rest were discarded.`
  await updateDelivery(id, async (writer, review) => {
    await fail(writer, review, index > 0 ? 'PARTIAL' : reason, index > 0 ? partly : message)
    if (!lostTo) return
    const failed = asSent(await getReview(writer, id))
    await writer.objectStore('reviews').put({ ...failed, delivery: { ...failed.delivery, lostTo } })
  })
}

/** `found` holds the receipts that this look has fetched. `follow` takes a look at another review. */
type Findings = Sighting & { found: Receipt[]; follow(context: ChainContext, id: string): Promise<void> }

/**
 * Its nonce is used, by its own transaction in the block `minedIn` or by one that no RPC will name, and no RPC gives a
 * receipt. That is no failure, and later actions need not wait.
 */
async function awaitReceipt(review: Sent, index: number, minedIn?: number): Promise<void> {
  const isLast = index === review.delivery.transactions.length - 1
  const isBatchOver = !isLast && !review.failure && isTooLate(review.subject.action, index + 1)
  const isNoted = review.delivery.transactions[index]?.minedIn === minedIn && !(isLast && review.delivery.holdsNonce)
  if (isNoted && !isBatchOver) return
  await updateDelivery(review.id, async (writer, stored) => {
    const open =
      minedIn && stored.failure?.reason === 'DROPPED'
        ? await reopen(writer, stored, { cause: 'It was mined.' })
        : stored
    const noted = withTransaction(open, index, { minedIn })
    const message = `No RPC gave the receipt of call ${index + 1}, so the calls after it were discarded.`
    if (isBatchOver) return fail(writer, noted, 'PARTIAL', message)
    await writer.objectStore('reviews').put(isLast ? freeingNonce(noted) : noted)
  })
}

/** Looks on the chain for the transaction that used the nonce. RPCs that have pruned its block cannot tell. */
async function findWinner(network: Network, { subject: { action } }: Sent, index: number) {
  const [head, nonce] = [await headOf(network, nowSeconds()), action.nonce + index]
  if ((await nonceAt(network, action.account, head)) <= nonce) return 'free' as const
  return unlessRefused(minedTransaction(network, action.account, nonce, action.state_block, head))
}

async function loseNonce(context: ChainContext, look: Look, review: Sent, { follow, place }: Findings): Promise<void> {
  const [{ network }, { action }, index] = [context, review.subject, firstUnmined(review)]
  const { hash, minedIn } = review.delivery.transactions[index] ?? {}
  if (minedIn !== undefined) return awaitReceipt(review, index, minedIn)
  const isSettled = review.failure && review.failure.reason !== 'DROPPED'
  const wasOffered = review.delivery.transactions.slice(index).some(isInFlight)
  if (review.failure && !wasOffered) return
  // The replacements are followed first, so that whoever sees REPLACED can also see what replaced it.
  for (const rival of isSettled ? [] : (review.outbidBy ?? [])) await follow(context, rival)
  const isKnown = await read((reader) => winnerOver(reader, review))
  if (isSettled && (isKnown || isTooLate(action, 1))) return
  if (place === 'unanswered' && !isKnown && !review.delivery.holdsNonce) return
  // An RPC that has it in a block will most likely have its receipt in a moment.
  if (!isSettled && !look.confirms('nonce used', place === 'mined' ? 'absent' : 'shown')) return
  const replaced = (lostTo?: NonceWinner) =>
    giveUp(review, index, 'REPLACED', 'Another transaction used its nonce.', lostTo)
  if (isKnown) return replaced()

  const winner = await findWinner(network, review, index)
  if (winner === 'free') return
  if (!winner) {
    // Without the winner, it was replaced only if the RPCs say that they do not have it in a block.
    if (isSettled || !look.confirms('nonce used', 'absent')) return
    return place === 'mined' || place === 'unanswered' ? awaitReceipt(review, index) : replaced()
  }
  if (winner.hash === hash) return awaitReceipt(review, index, winner.blockNumber)
  const succeeded = (await unlessRefused(minedReceipt(network, winner.hash, winner.blockNumber)))?.status
  await replaced({ hash: winner.hash, isSameCall: repeats(winner, review, index), succeeded })
}

/** Why a transaction that no RPC holds will not be sent again, if it will not. */
async function reasonToDrop({ network }: ChainContext, look: Look, review: Sent, index: number) {
  const { action } = review.subject
  if (isTooLate(action, index)) return 'No RPC holds it, and it is too late to send.'
  if (!review.delivery.holdsNonce) return undefined
  if (look.isDevelopment && (await blockAt(network, action.state_block))?.hash !== action.state_block_hash) {
    return 'The chain was restarted or reverted before this was mined.'
  }
  const isUnsent = review.delivery.transactions[index]?.progress === 'unsent'
  return isUnsent && !review.delivery.sendable ? 'It could no longer be sent.' : undefined
}

export async function followUnmined(
  context: ChainContext,
  look: Look,
  review: Sent,
  findings: Findings,
): Promise<void> {
  const [{ network }, { action }, index] = [context, review.subject, firstUnmined(review)]
  const { place, isNonceUsed, found } = findings
  const { progress, minedIn } = review.delivery.transactions[index] ?? {}
  const isHeld = place === 'mined' || place === 'waiting'
  if (isHeld && progress === 'offered') await markAccepted(review.id, index)
  if (isNonceUsed) return loseNonce(context, look, review, findings)
  if (place === 'waiting' && review.failure?.reason === 'DROPPED') {
    await updateDelivery(review.id, (writer, each) => reopen(writer, each, { cause: 'An RPC holds it again.' }))
  }
  // An RPC that is behind can make a used nonce look free, so a failure is never changed for want of a transaction.
  if (isHeld || review.failure || minedIn !== undefined) return
  if (place === 'unanswered' && progress === 'accepted') return

  // The RPCs may only seem to have lost a call that they were given, so that takes more than one look.
  const isGone = (grounds: Grounds) => progress === 'unsent' || look.confirms('dropped', grounds)
  const reason = await reasonToDrop(context, look, review, index)
  if (reason) return isGone('absent') ? giveUp(review, index, 'DROPPED', reason) : undefined
  if (!review.delivery.holdsNonce || !review.delivery.sendable) return
  if (progress === 'accepted' && !isGone('shown')) return
  if (index > 0) {
    const mined = await successfulReceipts(network, review, found)
    const floor = mined.at(-1)?.blockNumber ?? 0
    const head = await headOf(network, nowSeconds(), floor)
    if (head.number < floor) return
    const objection = await reasonToStopBatch(context, head, review, action, mined)
    const isFinal = objection && (objection.mayPass ? look.confirms('dropped', 'absent') : isGone('absent'))
    if (objection) return isFinal ? giveUp(review, index, 'PARTIAL', objection.message) : undefined
  }
  await send(network.chain, review, action, index)
}
