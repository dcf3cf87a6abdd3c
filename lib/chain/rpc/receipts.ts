import type { Hex } from 'viem'
import { anyCaseAddress, bytes, bytes32, uint64, uint256 } from '../../core/action/primitives.ts'
import { z } from '../../core/action/zod.ts'
import { agree, askAll, type Network, unavailable, valuesOf } from './network.ts'

export const logSchema = z.object({ address: anyCaseAddress, topics: z.array(bytes32), data: bytes })
export type Log = z.output<typeof logSchema>

const receiptSchema = z.object({
  status: uint64.transform((status) => status === 1),
  blockNumber: uint64,
  blockHash: bytes32,
  transactionHash: bytes32,
  gasUsed: uint256,
  effectiveGasPrice: uint256,
  l1Fee: uint256.nullish().transform((fee) => fee ?? 0n),
  logs: z.array(logSchema),
})

export type Receipt = z.output<typeof receiptSchema>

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
