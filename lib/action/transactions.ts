import { type Address, type Hex, zeroAddress } from 'viem'
import type { Action } from './action.ts'

/** EIP-7825 */
export const maxTransactionGas = 2n ** 24n

export type FeeFields =
  { type: 'legacy'; gasPrice: bigint } | { type: 'eip1559'; maxFeePerGas: bigint; maxPriorityFeePerGas: bigint }

export type Transaction = FeeFields & {
  chainId: number
  nonce: number
  to?: Address
  value: bigint
  data: Hex
  gas: bigint
}

export type Sendable = Pick<Action, 'chain_id' | 'nonce' | 'calls' | 'max_fee_per_gas' | 'max_priority_fee_per_gas'>

/** The only source of what is simulated and signed. `baseFee` is the pinned block's, and picks the type alone. */
export function toTransactions(action: Sendable, baseFee: bigint | undefined): Transaction[] {
  const fees: FeeFields =
    baseFee === undefined
      ? { type: 'legacy', gasPrice: action.max_fee_per_gas }
      : { type: 'eip1559', maxFeePerGas: action.max_fee_per_gas, maxPriorityFeePerGas: action.max_priority_fee_per_gas }
  return action.calls.map((call, index) => ({
    ...fees,
    chainId: action.chain_id,
    nonce: action.nonce + index,
    to: call.target === zeroAddress ? undefined : call.target,
    value: call.value,
    data: call.calldata,
    gas: BigInt(call.gas_limit),
  }))
}

export const feeCapOf = (fees: FeeFields) => (fees.type === 'legacy' ? fees.gasPrice : fees.maxFeePerGas)

export function effectiveGasPrice(fees: FeeFields, baseFee = 0n): bigint {
  if (fees.type === 'legacy') return fees.gasPrice
  const offered = baseFee + fees.maxPriorityFeePerGas
  return offered < fees.maxFeePerGas ? offered : fees.maxFeePerGas
}
