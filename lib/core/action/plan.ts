import { type Address, type Hex, zeroAddress } from 'viem'
import type { Action } from './action.ts'

/** The cap that EIP-7825 puts on the gas of one transaction. From Amsterdam on, gas for new state may exceed it. */
export const maxTransactionGas = 2n ** 24n

/** The cost of a payment to an account that exists and has no code. Before Amsterdam, no transaction costs less. */
export const plainTransferGas = 21_000n

/** Under Amsterdam, the cost of an empty call to oneself (EIP-2780). No transaction costs less. */
export const selfTransferGas = 12_000n

export type FeeFields =
  { type: 'legacy'; gasPrice: bigint } | { type: 'eip1559'; maxFeePerGas: bigint; maxPriorityFeePerGas: bigint }

export type Transaction = FeeFields & {
  chainId: number
  nonce: number
  to?: Address
  value: bigint
  data: Hex
  gas: bigint
  /** An EIP-7702 authorisation, which the account signs too. */
  authorization?: { chainId: number; address: Address; nonce: number }
}

export type Sendable = Pick<Action, 'chain_id' | 'nonce' | 'calls' | 'max_fee_per_gas' | 'max_priority_fee_per_gas'>

/**
 * One transaction for each call, at consecutive nonces. Every field comes from the action, so the review hash covers it.
 * The transaction type follows from whether `block`, which the action names by its hash, has a base fee.
 */
export function planSequential(
  action: Sendable,
  block: { baseFee: bigint | undefined },
): { transactions: Transaction[] } {
  const fees: FeeFields =
    block.baseFee === undefined
      ? { type: 'legacy', gasPrice: action.max_fee_per_gas }
      : { type: 'eip1559', maxFeePerGas: action.max_fee_per_gas, maxPriorityFeePerGas: action.max_priority_fee_per_gas }
  const transactions = action.calls.map((call, index) => ({
    ...fees,
    chainId: action.chain_id,
    nonce: action.nonce + index,
    to: call.target === zeroAddress ? undefined : call.target,
    value: call.value,
    data: call.calldata,
    gas: BigInt(call.gas_limit),
  }))
  return { transactions }
}

export const feeCapOf = (fees: FeeFields) => (fees.type === 'legacy' ? fees.gasPrice : fees.maxFeePerGas)

export function effectiveGasPrice(fees: FeeFields, baseFee = 0n): bigint {
  if (fees.type === 'legacy') return fees.gasPrice
  const offered = baseFee + fees.maxPriorityFeePerGas
  return offered < fees.maxFeePerGas ? offered : fees.maxFeePerGas
}

/**
 * How long after its action's expiry the call at this index may be sent. Each call waits for the one before it to be
 * mined, so a long batch gets three of Ethereum's blocks for each.
 */
export const graceSecondsFor = (index: number) => (index === 0 ? 0 : Math.max(600, 40 * index))
