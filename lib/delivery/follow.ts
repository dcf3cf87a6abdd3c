import type { ChainContext } from '../chain/bind/context.ts'
import type { Network } from '../chain/rpc/network.ts'
import { inclusionOf, type Receipt } from '../chain/rpc/receipts.ts'
import { Refusal } from '../core/action/refusal.ts'
import { read } from '../storage/database.ts'
import { getReview, ReviewMovedOn } from '../storage/review-transitions.ts'
import { firstUnmined } from './fate.ts'
import { type Look, takeLook } from './looks.ts'
import { hasReverted, isUnsettled, recordReceipts, successfulReceipts } from './receipts.ts'
import { reconcile } from './reconcile.ts'
import { isTooLate, send } from './send.ts'
import { findTransaction, type Sighting } from './sighting.ts'
import { asSent, asSigned, type Sent, updateDelivery } from './status.ts'
import { explainRevert } from './stopped.ts'
import { noteSurprises } from './surprises.ts'
import { followUnmined, giveUp } from './unmined.ts'

const load = async (id: string) => asSent(await read((reader) => getReview(reader, id)))

/**
 * `reorged` is the first call that has left the chain. A missing receipt does not show that, since a backend may be
 * behind: the chain must have a block without it at that height. `isSure` is false if the RPCs did not settle it.
 */
async function checkInclusion(network: Network, { delivery }: Sent): Promise<{ reorged?: number; isSure: boolean }> {
  let reorged: number | undefined
  for (const [call, { hash, receipt }] of [...delivery.transactions.entries()].reverse()) {
    const inclusion = receipt && (await inclusionOf(network, hash, receipt))
    if (inclusion === 'excluded') reorged = call
    else if (inclusion) return { reorged, isSure: inclusion === 'included' }
  }
  return { reorged, isSure: true }
}

/** The new receipts from this call on, and what is known of the first call that has none. */
async function findFrom(network: Network, review: Sent, from: number) {
  const receipts: Receipt[] = []
  let sighting: Sighting | undefined
  for (let call = from; call < review.delivery.transactions.length && receipts.at(-1)?.status !== false; call += 1) {
    sighting = await findTransaction(network, review, call)
    if (!sighting.receipt) break
    receipts.push(sighting.receipt)
  }
  return { receipts, unmined: sighting?.receipt ? undefined : sighting }
}

async function poll(context: ChainContext, look: Look, before: Sent): Promise<void> {
  const { network } = context
  const { reorged, isSure } = await checkInclusion(network, before)
  if (reorged !== undefined && !look.confirms('reorg', 'shown')) return
  const from = reorged ?? (hasReverted(before) ? -1 : firstUnmined(before))
  const { receipts, unmined } = from < 0 ? { receipts: [], unmined: undefined } : await findFrom(network, before, from)
  if (isSure) look.noteAnswered()
  const hasNews = reorged !== undefined || receipts.length > 0 || isUnsettled(before)
  const whyReverted = await explainRevert(network.chain, before, receipts[0])
  const record = { from, receipts, isReorg: reorged !== undefined, isDevelopment: look.isDevelopment, whyReverted }
  const review = hasNews
    ? await updateDelivery(before.id, (writer, each) => recordReceipts(writer, each, record))
    : before

  if (unmined) await followUnmined(context, look, review, { ...unmined, found: receipts, follow })
  const isDone = review.state === 'confirmed' || review.failure?.reason === 'PARTIAL'
  if (!isDone || review.reconciliation) return
  await reconcile(network, review, asSigned(review), await successfulReceipts(network, review, receipts))
}

/** While no RPC answers, a transaction that none has accepted must still fail when it is too late to send. */
async function followOffline(review: Sent): Promise<void> {
  const index = firstUnmined(review)
  const isOut = review.delivery.transactions[index]?.progress === 'accepted'
  if (index < 0 || isOut || !review.delivery.holdsNonce || !isTooLate(review.subject.action, index)) return
  await giveUp(review, index, 'DROPPED', 'No RPC answered before it was too late to send.')
}

/** Takes one signed action as far as the chain now allows. Reviews that are polled together may share a context. */
export function follow(context: ChainContext, id: string): Promise<void> {
  return navigator.locks.request(`follow ${id}`, async () => {
    const review = await load(id)
    if (review.duty !== 'track' && review.duty !== 'watch') return
    // Its signature was never stored. With no transaction to lack a receipt, it would be taken for mined.
    if (review.delivery.transactions.length === 0) return
    const { action } = review.subject
    try {
      const isNew = review.state === 'signed' && !isTooLate(action, 0)
      if (isNew) await send(context.network.chain, review, action, 0)
      await takeLook(context.network, id, async (look) => poll(context, look, isNew ? await load(id) : review))
    } catch (error) {
      if (error instanceof Refusal) await followOffline(await load(id))
      else if (!(error instanceof ReviewMovedOn)) throw error
    }
    await noteSurprises(review, await load(id))
  })
}
