import type { Address } from 'viem'
import { headOf, nonceAt } from '../chain/rpc/blocks.ts'
import type { Network } from '../chain/rpc/network.ts'
import { latestNonces } from '../chain/rpc/nonces.ts'
import {
  blockTimeOf,
  inclusionOf,
  type Place,
  type Receipt,
  receiptInBlock,
  receiptOf,
  transactionStatus,
} from '../chain/rpc/receipts.ts'
import { unlessRefused } from '../core/action/refusal.ts'
import { nowSeconds } from '../platform/clock.ts'
import type { SignedTransaction } from '../storage/review.ts'
import type { Sent } from './status.ts'

/** What one look shows of a call's transaction. */
export type Sighting = { receipt?: Receipt; place: Place; isNonceUsed: boolean }

/** One RPC's word that a nonce is used may come from a newer block or be a lie, so the head then decides. */
async function isUsed(network: Network, account: Address, nonce: number, counts: number[]): Promise<boolean> {
  if (new Set(counts.map((count) => count > nonce)).size === 1) return Math.max(...counts) > nonce
  return (await nonceAt(network, account, await headOf(network, nowSeconds()))) > nonce
}

async function includedReceipt(network: Network, { hash, minedIn }: SignedTransaction): Promise<Receipt | undefined> {
  const found =
    (await unlessRefused(receiptOf(network, hash))) ??
    (minedIn === undefined ? undefined : await unlessRefused(receiptInBlock(network, hash, minedIn)))
  if (!found || (await inclusionOf(network, hash, found)) !== 'included') return undefined
  return { ...found, blockTime: await blockTimeOf(network, found) }
}

/** A transaction that is still waiting takes two calls to each RPC. Only one that may be mined takes more. */
export async function findTransaction(network: Network, review: Sent, call: number): Promise<Sighting> {
  const { account, nonce } = review.subject.action
  const transaction = review.delivery.transactions[call]
  const offered = transaction?.progress === 'unsent' ? undefined : transaction
  const [place, counts] = await Promise.all([
    offered ? transactionStatus(network, offered.hash) : ('unknown' as const),
    latestNonces(network, account),
  ])
  const mayBeMined = place === 'mined' || Math.max(...counts) > nonce + call
  const receipt = offered && mayBeMined ? await includedReceipt(network, offered) : undefined
  return { receipt, place, isNonceUsed: Boolean(receipt) || (await isUsed(network, account, nonce + call, counts)) }
}
