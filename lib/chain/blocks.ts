import { type Address, numberToHex } from 'viem'
import { bytes32, uint64, uint256 } from '../action/primitives.ts'
import { Refusal } from '../action/refusal.ts'
import { z } from '../action/zod.ts'
import { isLocal } from './chain.ts'
import { agree, askAll, type Network, unavailable, valuesOf } from './network.ts'

const blockSchema = z
  .object({ number: uint64, hash: bytes32, timestamp: uint64, gasLimit: uint256, baseFeePerGas: uint256.nullish() })
  .transform(({ baseFeePerGas, ...block }) => ({ ...block, baseFee: baseFeePerGas ?? undefined }))

export type Block = z.output<typeof blockSchema>

/** An RPC whose newest block is this far behind another's is left out when the head is chosen. */
const maxLagSeconds = 60

export async function requireChainId(network: Network): Promise<void> {
  const { chain } = network
  const served = agree(chain, 'the chain id', await askAll(network, 'eth_chainId', [], uint64))
  if (served !== chain.id) {
    throw new Refusal('CHAIN_MISMATCH', `The RPC set for ${chain.name} (chain ${chain.id}) serves chain ${served}.`)
  }
}

/** The canonical block of this number, or undefined if no RPC has one yet. */
export async function blockAt(network: Network, number: number): Promise<Block | undefined> {
  const answers = await askAll(network, 'eth_getBlockByNumber', [numberToHex(number), false], blockSchema.nullable())
  const having = answers.filter((answer) => answer.status !== 'ok' || answer.value !== null)
  if (valuesOf(answers).length > 0 && valuesOf(having).length === 0) return undefined
  return agree(network.chain, `block ${number}`, having) ?? undefined
}

/**
 * The newest block that all RPCs in step have. Taking the highest would let one RPC become the only
 * witness by claiming to be ahead. `floor` is a block known to be needed, such as that of our last receipt.
 */
export async function headOf(network: Network, now: number, floor = 0): Promise<Block> {
  const answers = await askAll(network, 'eth_getBlockByNumber', ['latest', false], blockSchema)
  const heads = valuesOf(answers).sort((a, b) => a.number - b.number)
  const newest = Math.max(...heads.map(({ timestamp }) => timestamp))
  const reference = isLocal(network.chain) ? 0 : Math.min(newest, now)
  const inStep = heads.filter(({ timestamp }) => timestamp >= reference - maxLagSeconds)
  const head = inStep.find(({ number }) => number >= floor) ?? inStep[0]
  if (!head) throw unavailable(network.chain, 'the latest block', answers)
  if (heads.every(({ number }) => number === head.number)) return agree(network.chain, `block ${head.number}`, answers)
  return (await blockAt(network, head.number)) ?? head
}

/** When the next block would be made. A local chain's clock is its own, and is often moved. */
export async function presentTime(network: Network, head: Block, now: number): Promise<number> {
  if (!isLocal(network.chain)) return Math.max(head.timestamp + 1, now)
  const pending = await askAll(network, 'eth_getBlockByNumber', ['pending', false], z.object({ timestamp: uint64 }))
  return Math.max(head.timestamp + 1, ...valuesOf(pending).map(({ timestamp }) => timestamp))
}

export async function minedCount(network: Network, account: Address, block: Block): Promise<number> {
  const answers = await askAll(network, 'eth_getTransactionCount', [account, numberToHex(block.number)], uint64)
  return agree(network.chain, `the account's nonce at block ${block.number}`, answers)
}
