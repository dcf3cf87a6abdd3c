import { encodeFunctionData, parseAbi, serializeTransaction } from 'viem'
import type { Fees } from '../../core/action/action.ts'
import type { Transaction } from '../../core/action/plan.ts'
import { uint256 } from '../../core/action/primitives.ts'
import { sum } from '../../core/action/simulation.ts'
import type { FeeLevel } from '../../core/card/model.ts'
import type { Block } from './blocks.ts'
import { agreedCall, askAll, type Network, unavailable, valuesOf } from './network.ts'
import { wordOf } from './tokens.ts'

/** `price` is the current price of gas, including the tip. */
export type Market = { price: bigint; baseFee?: bigint }

export const suggestedTips = (network: Network) => askAll(network, 'eth_maxPriorityFeePerGas', [], uint256)

/** The lower median, for figures on which honest RPCs differ. One RPC of several cannot raise what the owner pays. */
export const lowerMedian = (figures: bigint[]) => figures.toSorted((a, b) => Number(a - b))[(figures.length - 1) >> 1]

export async function marketAt(network: Network, { baseFee }: Block): Promise<Market> {
  const answers = await (baseFee === undefined ? askAll(network, 'eth_gasPrice', [], uint256) : suggestedTips(network))
  const suggested = lowerMedian(valuesOf(answers))
  if (suggested === undefined) throw unavailable(network.chain, 'the price of gas', answers)
  return { price: (baseFee ?? 0n) + suggested, baseFee }
}

// These are percentages. The base fee can rise by an eighth in each block, so 200% lasts through six full blocks.
const levels = {
  slow: { baseFee: 125n, tip: 80n, legacy: 100n },
  normal: { baseFee: 200n, tip: 100n, legacy: 110n },
  fast: { baseFee: 300n, tip: 200n, legacy: 150n },
}

export function feesAt({ price, baseFee }: Market, level: FeeLevel): Fees {
  const share = levels[level]
  if (baseFee === undefined) {
    const gasPrice = (price * share.legacy) / 100n
    return { max_fee_per_gas: gasPrice, max_priority_fee_per_gas: gasPrice }
  }
  const tip = ((price - baseFee) * share.tip) / 100n
  return { max_fee_per_gas: (baseFee * share.baseFee) / 100n + tip, max_priority_fee_per_gas: tip }
}

const gasPriceOracle = '0x420000000000000000000000000000000000000F'
const oracleAbi = parseAbi(['function getL1Fee(bytes) view returns (uint256)'])

/** The fee that an OP-stack chain adds for posting data to L1. It is zero on a chain without the gas price oracle. */
export async function dataFeeOf(network: Network, transactions: Transaction[], block: Block): Promise<bigint> {
  const fees = transactions.map(async (transaction) => {
    const data = encodeFunctionData({ abi: oracleAbi, args: [serializeTransaction(transaction)] })
    return wordOf(await agreedCall(network, 'the L1 data fee', { to: gasPriceOracle, data, block: block.number })) ?? 0n
  })
  return sum(await Promise.all(fees))
}
