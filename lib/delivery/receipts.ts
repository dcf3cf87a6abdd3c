import type { Block } from '../chain/rpc/blocks.ts'
import { feePaid, type Receipt } from '../chain/rpc/receipts.ts'
import type { Writer } from '../storage/database.ts'
import { recordEvent } from '../storage/review-transitions.ts'
import { putDeployment } from '../storage/settings/directory.ts'
import { freeingNonce, reopen, type Sent, unsendable, withTransaction } from './status.ts'

/** A development node that loses a block was reverted on purpose, so its transaction is not sent again into the next test. */
async function recordLoss(writer: Writer, head: Block, review: Sent, call: number): Promise<Sent> {
  const creates = review.creates?.[call]
  if (creates) await writer.objectStore('deployments').delete([review.chainId, creates.address])
  const lost = withTransaction(review, call, { progress: 'accepted', receipt: undefined, effects: undefined })
  const reopened = await reopen(writer, lost, { cause: 'A reorg removed its block.' })
  const next = head.isDevelopment ? freeingNonce(unsendable(reopened)) : reopened
  await recordEvent(writer, next, 'reorged', { call })
  return next
}

async function recordMined(writer: Writer, review: Sent, call: number, found: Receipt): Promise<Sent> {
  const { status, blockNumber, blockHash } = found
  const receipt = { status, blockNumber, blockHash, fee: feePaid(found) }
  const creates = review.creates?.[call]
  if (creates && status) await putDeployment(writer, review.chainId, creates)
  const { hash, raw, progress } = review.delivery.transactions[call] ?? {}
  const next = withTransaction(review, call, { progress: 'mined', receipt })
  await recordEvent(writer, next, 'mined', {
    call,
    transaction_hash: hash,
    ...(progress === 'offered' && { raw }),
    receipt,
  })
  return next
}

export const receiptsDiffer = ({ delivery }: Sent, receipts: (Receipt | undefined)[]) =>
  delivery.transactions.some(({ receipt }, call) => receipt?.blockHash !== receipts[call]?.blockHash)

/** Brings the stored receipts into line with the chain's. */
export async function recordReceipts(writer: Writer, head: Block, stored: Sent, receipts: (Receipt | undefined)[]) {
  let review = stored
  for (const [call, found] of receipts.entries()) {
    const known = review.delivery.transactions[call]?.receipt
    if (known?.blockHash === found?.blockHash) continue
    if (known) review = await recordLoss(writer, head, review, call)
    if (found) review = await recordMined(writer, review, call, found)
  }
}
