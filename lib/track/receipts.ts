import { type Chain, isLocal } from '../chain/chain.ts'
import type { Receipt } from '../chain/receipts.ts'
import { record } from '../journal/transitions.ts'
import { putDeployment } from '../settings/deployments.ts'
import type { Writer } from '../store/database.ts'
import { released, reopen, type Sent, unsendable, withTransaction } from './delivery.ts'

/** A local chain that loses a block was reverted on purpose, and a transaction sent again would haunt the next test. */
async function recordLoss(writer: Writer, chain: Chain, review: Sent, call: number): Promise<Sent> {
  const creates = review.creates?.[call]
  if (creates) await writer.objectStore('deployments').delete([review.chainId, creates.address])
  const lost = withTransaction(review, call, { progress: 'accepted', receipt: undefined, effects: undefined })
  const reopened = await reopen(writer, lost, { cause: 'A reorg removed its block.' })
  const next = isLocal(chain) ? released(unsendable(reopened)) : reopened
  await record(writer, next, 'reorged', { call })
  return next
}

async function recordMined(writer: Writer, review: Sent, call: number, found: Receipt): Promise<Sent> {
  const { status, blockNumber, blockHash, gasUsed, effectiveGasPrice, l1Fee } = found
  const receipt = { status, blockNumber, blockHash, fee: gasUsed * effectiveGasPrice + l1Fee }
  const creates = review.creates?.[call]
  if (creates && status) await putDeployment(writer, review.chainId, creates)
  const { hash, raw, progress } = review.delivery.transactions[call] ?? {}
  const next = withTransaction(review, call, { progress: 'mined', receipt })
  await record(writer, next, 'mined', { call, transaction_hash: hash, ...(progress === 'offered' && { raw }), receipt })
  return next
}

export const differs = ({ delivery }: Sent, receipts: (Receipt | undefined)[]) =>
  delivery.transactions.some(({ receipt }, call) => receipt?.blockHash !== receipts[call]?.blockHash)

/** Brings the stored receipts into line with the chain's. */
export async function recordReceipts(writer: Writer, chain: Chain, stored: Sent, receipts: (Receipt | undefined)[]) {
  let review = stored
  for (const [call, found] of receipts.entries()) {
    const known = review.delivery.transactions[call]?.receipt
    if (known?.blockHash === found?.blockHash) continue
    if (known) review = await recordLoss(writer, chain, review, call)
    if (found) review = await recordMined(writer, review, call, found)
  }
}
