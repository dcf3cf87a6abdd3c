import type { Hex } from 'viem'
import { anyCaseAddress, bytes, bytes32, uint64, uint256 } from '../../core/action/primitives.ts'
import { z } from '../../core/action/zod.ts'
import { agree, askAll, type Network, unavailable, valuesOf } from './network.ts'

export const logSchema = z.object({ address: anyCaseAddress, topics: z.array(bytes32), data: bytes })
export type Log = z.output<typeof logSchema>

const receiptFields = z.object({
  status: uint64.transform((status) => status === 1),
  blockNumber: uint64,
  blockHash: bytes32,
  transactionHash: bytes32,
  gasUsed: uint256,
  effectiveGasPrice: uint256,
  l1Fee: uint256.nullish().transform((fee) => fee ?? 0n),
  operatorFeeScalar: uint256.nullish(),
  operatorFeeConstant: uint256.nullish(),
  daFootprintGasScalar: uint256.nullish(),
  logs: z.array(logSchema),
})

/**
 * An OP-stack receipt gives the operator fee's parameters, which some clients omit when they are zero. Isthmus divides
 * the scalar by a million. Jovian multiplies it by 100, and is known by the `daFootprintGasScalar` that it added.
 */
const receiptSchema = receiptFields.transform(
  ({ operatorFeeScalar, operatorFeeConstant, daFootprintGasScalar, ...receipt }) => {
    const scaled = receipt.gasUsed * (operatorFeeScalar ?? 0n)
    const forGas = typeof daFootprintGasScalar === 'bigint' ? scaled * 100n : scaled / 1_000_000n
    return { ...receipt, operatorFee: forGas + (operatorFeeConstant ?? 0n) }
  },
)

export type Receipt = z.output<typeof receiptSchema>

/** All that the sender paid for a mined transaction, apart from its value. */
export const feePaid = ({ gasUsed, effectiveGasPrice, l1Fee, operatorFee }: Receipt) =>
  gasUsed * effectiveGasPrice + l1Fee + operatorFee

/** The receipt, on which all RPCs that have one must agree. It is undefined if no answering RPC has one. */
export async function receiptOf(network: Network, hash: Hex): Promise<Receipt | undefined> {
  const answers = await askAll(network, 'eth_getTransactionReceipt', [hash], receiptSchema.nullable())
  const withReceipt = answers.filter((answer) => answer.status === 'ok' && answer.value !== null)
  return agree(network.chain, `the receipt of ${hash}`, withReceipt.length > 0 ? withReceipt : answers) ?? undefined
}

const transactionSchema = z.object({ blockNumber: uint64.nullish() }).nullable()

/** The furthest status that any RPC reports for a transaction. */
export async function transactionStatus(network: Network, hash: Hex): Promise<'mined' | 'waiting' | 'unknown'> {
  const answers = await askAll(network, 'eth_getTransactionByHash', [hash], transactionSchema)
  const found = valuesOf(answers)
  if (found.length === 0) throw unavailable(network.chain, `the transaction ${hash}`, answers)
  if (found.some((transaction) => typeof transaction?.blockNumber === 'number')) return 'mined'
  return found.some((transaction) => transaction !== null) ? 'waiting' : 'unknown'
}
