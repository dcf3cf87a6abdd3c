import type { Address } from 'viem'
import { openChainContext } from '../chain/bind/context.ts'
import { blockAt } from '../chain/rpc/blocks.ts'
import type { Chain } from '../chain/rpc/chain.ts'
import { type Network, openNetwork } from '../chain/rpc/network.ts'
import type { Receipt } from '../chain/rpc/receipts.ts'
import { ownEvm } from '../chain/simulate/evm/witness.ts'
import { revertDataOf, within } from '../chain/simulate/replay.ts'
import { amountOf } from '../core/action/amount-notation.ts'
import type { GuardedBatch } from '../core/action/guard/batch.ts'
import { type Stop, stopOf } from '../core/action/guard/stop.ts'
import { executionIn } from '../storage/review.ts'
import type { Sent } from './status.ts'

// Says why a guarded transaction reverted when it was mined.

/** The failure is recorded after this long, with or without its cause. */
const patienceMs = 5000

async function findStop(network: Network, batch: GuardedBatch, receipt: Receipt): Promise<Stop | undefined> {
  const block = await blockAt(network, receipt.blockNumber)
  if (block?.hash !== receipt.blockHash) return undefined
  if (block.timestamp >= batch.deadline) return { kind: 'late' }
  const data = await revertDataOf(network, openChainContext(network, undefined, ownEvm).panel, block, receipt)
  const stop = data && stopOf(batch, data)
  // The block's time has already shown that it was not late.
  return stop?.kind === 'late' ? undefined : stop
}

function whyStopped(stop: Exclude<Stop, { kind: 'call' }>, account: Address): string {
  if (stop.kind === 'late') return 'it was mined after its expiry'
  const { asset, holder, least } = stop.check
  const party = holder === account ? 'the account' : holder
  // Without these words before it, `native` is not shown as the chain's currency.
  const some = asset === 'native' ? `an amount of ${asset}` : asset
  if (stop.kind === 'unreadable') return `it could not check how much ${party} holds of ${some}`
  if (stop.kind === 'fell')
    return `the account's balance fell after approval, to less than the ${amountOf(-least, asset)} that was allowed to leave`
  if (least > 0n) return `${party} would have received less than ${amountOf(least, asset)}`
  return least === 0n
    ? `${some} would have left ${party}, and none was allowed to`
    : `more than ${amountOf(-least, asset)} would have left ${party}`
}

function describe(stop: Stop | undefined, { calls }: GuardedBatch, account: Address): string {
  if (!stop) return 'It was mined, and reverted. No RPC could show whether the guard or one of its own calls did that.'
  if (stop.kind !== 'call') return `The guard stopped it: ${whyStopped(stop, account)}.`
  const which = calls.length > 1 ? `call ${stop.call + 1} of ${calls.length}` : 'call'
  return `It was mined, and its own ${which} reverted.`
}

export type Revert = { message: string; byGuard?: true }

/** Why it failed, if this is the receipt of a guarded transaction that reverted. */
export async function explainRevert(chain: Chain, review: Sent, receipt?: Receipt): Promise<Revert | undefined> {
  const execution = receipt?.status === false ? executionIn(review) : undefined
  if (!receipt || execution?.kind !== 'guarded') return undefined
  let isWanted = true
  const network = openNetwork(chain, 'review', () => isWanted)
  const stop = await within(patienceMs, findStop(network, execution.batch, receipt))
  isWanted = false
  const message = `${describe(stop, execution.batch, review.account)} Only the network fee was paid.`
  return stop && stop.kind !== 'call' ? { message, byGuard: true } : { message }
}
