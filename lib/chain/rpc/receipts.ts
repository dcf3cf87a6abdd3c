import { type Hex, numberToHex, zeroHash } from 'viem'
import { anyCaseAddress, bytes, bytes32, uint64, uint256 } from '../../core/action/primitives.ts'
import { unlessRefused } from '../../core/action/refusal.ts'
import { z } from '../../core/action/zod.ts'
import { sharedBlock } from './blocks.ts'
import { isLocal } from './chain.ts'
import type { CallOptions } from './endpoint.ts'
import { type Answer, agree, askAll, mapAnswers, type Network, valuesOf } from './network.ts'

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

/** `blockTime` is in Unix seconds, and is added by whoever has read the receipt's block. */
export type Receipt = z.output<typeof receiptSchema> & { blockTime?: number }

/** All that the sender paid for a mined transaction, apart from its value. */
export const feePaid = ({ gasUsed, effectiveGasPrice, l1Fee, operatorFee }: Receipt) =>
  gasUsed * effectiveGasPrice + l1Fee + operatorFee

function agreedReceipt({ chain }: Network, hash: Hex, answers: Answer<Receipt | null>[]): Receipt | undefined {
  // The OP stack serves a receipt with a zero block hash before the block is sealed, and it may change until then.
  const sealed = mapAnswers(answers, (receipt) => (receipt?.blockHash === zeroHash ? null : receipt))
  const withReceipt = sealed.filter((answer) => answer.status === 'ok' && answer.value !== null)
  return agree(chain, `the receipt of ${hash}`, withReceipt.length > 0 ? withReceipt : sealed) ?? undefined
}

/** The receipt, on which all RPCs that have one must agree. It is undefined if no answering RPC has one. */
export async function receiptOf(network: Network, hash: Hex, options?: CallOptions): Promise<Receipt | undefined> {
  const answers = await askAll(network, 'eth_getTransactionReceipt', [hash], receiptSchema.nullable(), options)
  return agreedReceipt(network, hash, answers)
}

/** A node that has pruned its index of transactions still has each block's receipts. */
export async function receiptInBlock(network: Network, hash: Hex, block: number): Promise<Receipt | undefined> {
  const own = z
    .array(z.looseObject({ transactionHash: bytes32 }))
    .transform((receipts): unknown => receipts.find(({ transactionHash }) => transactionHash === hash) ?? null)
    .pipe(receiptSchema.nullable())
  return agreedReceipt(network, hash, await askAll(network, 'eth_getBlockReceipts', [numberToHex(block)], own))
}

/** The receipt of a transaction that is known to be mined, so that RPCs without it are asked again. */
export async function minedReceipt(network: Network, hash: Hex, block?: number): Promise<Receipt | undefined> {
  const byHash = (options?: CallOptions) => unlessRefused(receiptOf(network, hash, options))
  const receipt = (await byHash()) ?? (await byHash({ mustExist: true }))
  return receipt ?? (block === undefined ? receiptOf(network, hash) : receiptInBlock(network, hash, block))
}

const contentsSchema = z.object({ hash: bytes32, timestamp: uint64, transactions: z.array(bytes32) }).nullable()

async function contentsOf(network: Network, block: number) {
  const params = [numberToHex(block), false]
  return valuesOf(await askAll(network, 'eth_getBlockByNumber', params, contentsSchema, { mustExist: true }))
}

/** The time of the receipt's block, unless the RPCs differ. After `inclusionOf`, the replies are in the cache. */
export async function blockTimeOf(network: Network, { blockNumber, blockHash }: Receipt): Promise<number | undefined> {
  const blocks = await contentsOf(network, blockNumber)
  const [time, other] = new Set(blocks.flatMap((block) => (block?.hash === blockHash ? block.timestamp : [])))
  return other === undefined ? time : undefined
}

/**
 * Whether the chain has this block, with the transaction in it. One RPC can make a receipt up, or serve it before its
 * block is sealed, so it is `unsure` unless every RPC that has the block says the same.
 */
export async function inclusionOf(
  network: Network,
  hash: Hex,
  { blockNumber, blockHash }: Pick<Receipt, 'blockNumber' | 'blockHash'>,
): Promise<'included' | 'excluded' | 'unsure'> {
  const blocks = await contentsOf(network, blockNumber)
  const holds = blocks.flatMap((block) => (block ? block.hash === blockHash && block.transactions.includes(hash) : []))
  // Only a local node's chain can get shorter. Any other RPC that lacks the block is behind.
  if (holds.length === 0) return blocks.length > 0 && isLocal(network.chain) ? 'excluded' : 'unsure'
  if (new Set(holds).size > 1 || (blocks.includes(null) && !(await sharedBlock(network, blockNumber)))) return 'unsure'
  return holds[0] ? 'included' : 'excluded'
}

const transactionSchema = z.object({ blockNumber: uint64.nullish() }).nullable()

/** `unknown`: no RPC has the transaction. `unanswered`: no RPC would say. */
export type Place = 'mined' | 'waiting' | 'unknown' | 'unanswered'

/** The furthest status that any RPC reports for a transaction. */
export async function transactionStatus(network: Network, hash: Hex): Promise<Place> {
  const found = valuesOf(await askAll(network, 'eth_getTransactionByHash', [hash], transactionSchema))
  if (found.length === 0) return 'unanswered'
  if (found.some((transaction) => typeof transaction?.blockNumber === 'number')) return 'mined'
  return found.some((transaction) => transaction !== null) ? 'waiting' : 'unknown'
}
