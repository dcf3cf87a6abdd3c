import type { Hex } from 'viem'
import { anyCaseAddress, bytes, bytes32, uint64, uint256 } from '../action/primitives.ts'
import { z } from '../action/zod.ts'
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

/** The receipt, from the RPCs that have one, or undefined if those that answer have none. */
export async function receiptOf(network: Network, hash: Hex): Promise<Receipt | undefined> {
  const answers = await askAll(network, 'eth_getTransactionReceipt', [hash], receiptSchema.nullable())
  const having = answers.filter((answer) => answer.status === 'ok' && answer.value !== null)
  return agree(network.chain, `the receipt of ${hash}`, having.length > 0 ? having : answers) ?? undefined
}

const heldSchema = z.object({ blockNumber: uint64.nullish() }).nullable()

/** The most that any RPC knows of a transaction. */
export async function whereabouts(network: Network, hash: Hex): Promise<'mined' | 'waiting' | 'unknown'> {
  const answers = await askAll(network, 'eth_getTransactionByHash', [hash], heldSchema)
  const found = valuesOf(answers)
  if (found.length === 0) throw unavailable(network.chain, `the transaction ${hash}`, answers)
  if (found.some((held) => typeof held?.blockNumber === 'number')) return 'mined'
  return found.some((held) => held !== null) ? 'waiting' : 'unknown'
}
