import { blockAt } from '../chain/rpc/blocks.ts'
import type { Network } from '../chain/rpc/network.ts'
import { highestNonce } from '../chain/rpc/nonces.ts'
import { type Place, type Receipt, receiptInBlock, receiptOf, transactionStatus } from '../chain/rpc/receipts.ts'
import { unlessRefused } from '../core/action/refusal.ts'
import type { Look } from './looks.ts'
import type { Sent } from './status.ts'

/** What one look shows of a call's transaction. `isNonceUsed` is true if any RPC says so. */
export type Sighting = { receipt?: Receipt; place: Place; isNonceUsed: boolean }

/** A receipt counts once its block is on the chain, since a rollup serves receipts before it seals their block. */
async function ifSealed(network: Network, look: Look, receipt?: Receipt): Promise<Receipt | undefined> {
  if (!receipt || look.isDevelopment) return receipt
  return (await blockAt(network, receipt.blockNumber))?.hash === receipt.blockHash ? receipt : undefined
}

/** A transaction that is still waiting takes two calls to each RPC. Only one that may be mined takes more. */
export async function findTransaction(network: Network, look: Look, review: Sent, call: number): Promise<Sighting> {
  const { account, nonce } = review.subject.action
  const transaction = review.delivery.transactions[call]
  const offered = transaction?.progress === 'unsent' ? undefined : transaction
  const [place, count] = await Promise.all([
    offered ? transactionStatus(network, offered.hash) : ('unknown' as const),
    highestNonce(network, account),
  ])
  const isNonceUsed = count > nonce + call
  if (!offered || !(isNonceUsed || place === 'mined')) return { place, isNonceUsed }
  const { hash, minedIn } = offered
  const found =
    (await unlessRefused(receiptOf(network, hash))) ??
    (minedIn === undefined ? undefined : await unlessRefused(receiptInBlock(network, hash, minedIn)))
  return { receipt: await ifSealed(network, look, found), place, isNonceUsed }
}
