import { type Address, encodeFunctionData, type Hex, numberToHex, parseAbi, zeroAddress } from 'viem'
import { bytes } from '../../core/action/primitives.ts'
import type { Block } from './blocks.ts'
import { familyOf } from './chain.ts'
import { lowerMedian } from './fees.ts'
import { askAll, type Network, unavailable, valuesOf } from './network.ts'
import { wordOf } from './tokens.ts'

// Nitro is the node of Arbitrum, and of the chains that are built on it.

/** The miner of Nitro's blocks. Only in a block of this miner does a transaction pay for being posted to L1. */
export const sequencer: Address = '0xa4b000000000000000000073657175656e636572'

export const isNitro = (chainId: number, { isDevelopment, header }: Block) =>
  !isDevelopment && (familyOf(chainId) === 'arbitrum' || header?.miner === sequencer)

/** This contract is on no chain. The node answers calls to it. */
const nodeInterface = '0x00000000000000000000000000000000000000C8'
const nodeInterfaceAbi = parseAbi([
  'function gasEstimateL1Component(address, bool, bytes) payable returns (uint64, uint256, uint256)',
])

/** The gas that Nitro takes from a transaction's limit for posting it to L1, before it runs. It is zero elsewhere. */
export async function l1GasOf(network: Network, block: Block, call: { to?: Address; data: Hex }): Promise<bigint> {
  if (!isNitro(network.chain.id, block)) return 0n
  const data = encodeFunctionData({ abi: nodeInterfaceAbi, args: [call.to ?? zeroAddress, !call.to, call.data] })
  const answers = await askAll(network, 'eth_call', [{ to: nodeInterface, data }, numberToHex(block.number)], bytes)
  const gas = lowerMedian(valuesOf(answers).map((answer) => wordOf(answer) ?? 0n))
  if (gas === undefined) throw unavailable(network.chain, 'the gas for posting a transaction to L1', answers)
  return gas
}
