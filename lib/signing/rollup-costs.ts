import { type Address, numberToHex } from 'viem'
import type { Block } from '../chain/rpc/blocks.ts'
import { agree, askAll, type Network } from '../chain/rpc/network.ts'
import { type RollupFee, rollupFeesOf, totalOf } from '../chain/rpc/rollup-fees.ts'
import type { Transaction } from '../core/action/plan.ts'
import { uint256 } from '../core/action/primitives.ts'

/** What a rollup adds to each transaction's gas, and the balance that must cover it. No simulation includes those fees. */
export type RollupCosts = { fees: RollupFee[]; balance: bigint }

/** It is undefined if the chain adds nothing. */
export async function fetchRollupCosts(
  network: Network,
  account: Address,
  transactions: Transaction[],
  block: Block,
): Promise<RollupCosts | undefined> {
  const fees = await rollupFeesOf(network, transactions, block)
  if (totalOf(fees) === 0n) return undefined
  const balances = await askAll(network, 'eth_getBalance', [account, numberToHex(block.number)], uint256)
  return { fees, balance: agree(network.chain, "the account's balance", balances) }
}
