import { type Network, unavailable } from '../chain/rpc/network.ts'
import { feePaid, minedReceipt, type Receipt } from '../chain/rpc/receipts.ts'
import type { Writer } from '../storage/database.ts'
import { getReview, recordEvent } from '../storage/review-transitions.ts'
import { putDeployment } from '../storage/settings/directory.ts'
import { followDelegation } from './delegations.ts'
import { transfersIn } from './movements.ts'
import {
  asSent,
  fail,
  freeingNonce,
  markConfirmed,
  moved,
  reopen,
  type Sent,
  unsendable,
  withTransaction,
} from './status.ts'
import type { Revert } from './stopped.ts'

/** A development node that loses a block was reverted on purpose, so its transaction is not sent again into the next test. */
async function recordLoss(writer: Writer, review: Sent, call: number, isDevelopment: boolean): Promise<Sent> {
  const creates = review.creates?.[call]
  if (creates) await writer.objectStore('deployments').delete([review.chainId, creates.address])
  const lost = withTransaction(review, call, {
    progress: 'accepted',
    receipt: undefined,
    effects: undefined,
    minedIn: undefined,
  })
  const reopened = await reopen(writer, await followDelegation(writer, lost), { cause: 'A reorg removed its block.' })
  const next = isDevelopment ? freeingNonce(unsendable(reopened)) : reopened
  await recordEvent(writer, next, 'reorged', { call })
  return next
}

async function recordMined(writer: Writer, review: Sent, call: number, found: Receipt): Promise<Sent> {
  const { status, blockNumber, blockHash } = found
  const receipt = { status, blockNumber, blockHash, fee: feePaid(found) }
  const creates = review.creates?.[call]
  if (creates && status) await putDeployment(writer, review.chainId, creates)
  const { hash, raw, progress } = review.delivery.transactions[call] ?? {}
  const next = await followDelegation(writer, moved(withTransaction(review, call, { progress: 'mined', receipt })))
  await recordEvent(writer, next, 'mined', {
    call,
    transaction_hash: hash,
    ...(progress === 'offered' && { raw }),
    receipt,
    block_time: found.blockTime,
    transfers: transfersIn(review.chainId, review.account, found.logs),
  })
  return next
}

const firstReverted = ({ delivery }: Sent) =>
  delivery.transactions.findIndex(({ receipt }) => receipt?.status === false)
export const hasReverted = (review: Sent) => firstReverted(review) >= 0
const isAllMined = ({ delivery }: Sent) => delivery.transactions.every(({ receipt }) => receipt?.status)

/** Its stored receipts give an outcome that its state does not show yet. */
export const isUnsettled = (review: Sent) => review.state === 'submitted' && (isAllMined(review) || hasReverted(review))

const plainRevert: Revert = { message: 'It was mined, and reverted. Only the network fee was paid.' }

async function settle(writer: Writer, review: Sent, whyReverted = plainRevert): Promise<void> {
  const [reverted, { length }] = [firstReverted(review), review.delivery.transactions]
  if (isAllMined(review)) return markConfirmed(writer, review)
  if (reverted < 0) return
  await (length > 1
    ? fail(writer, review, 'PARTIAL', `Call ${reverted + 1} of ${length} reverted, and any after it were discarded.`)
    : fail(writer, review, 'REVERTED', whyReverted.message, whyReverted.byGuard))
}

/** `receipts` belong to the calls that start at `from`. After a reorg, they replace all that was stored from there on. */
type News = { from: number; receipts: Receipt[]; isReorg: boolean; isDevelopment: boolean; whyReverted?: Revert }

/**
 * Stores receipts together with the outcome that they give. So a transaction that a reorg has moved to another block is
 * never seen as unmined.
 */
export async function recordReceipts(writer: Writer, stored: Sent, news: News): Promise<Sent> {
  const { from, receipts, isReorg, isDevelopment } = news
  let review = stored
  for (const [call, { receipt }] of stored.delivery.transactions.entries()) {
    const found = call >= from ? receipts[call - from] : undefined
    if (isReorg && call >= from && receipt) review = await recordLoss(writer, review, call, isDevelopment)
    if (found) review = await recordMined(writer, review, call, found)
  }
  await settle(writer, review, news.whyReverted)
  return asSent(await getReview(writer, review.id))
}

/** The whole receipts, with their logs, of the calls that have succeeded. Those in `known` are not fetched again. */
export function successfulReceipts(network: Network, { delivery }: Sent, known: Receipt[]): Promise<Receipt[]> {
  const succeeded = delivery.transactions.flatMap(({ hash, receipt }) => (receipt?.status ? { hash, ...receipt } : []))
  return Promise.all(
    succeeded.map(async ({ hash, blockNumber, blockHash }) => {
      const receipt =
        known.find((each) => each.transactionHash === hash) ?? (await minedReceipt(network, hash, blockNumber))
      if (receipt?.blockHash !== blockHash) throw unavailable(network.chain, `the receipt of ${hash}`, [])
      return receipt
    }),
  )
}
