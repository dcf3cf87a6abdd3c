import { encodeFunctionData, parseAbi, serializeTransaction } from 'viem'
import type { Fees } from '../action/action.ts'
import { uint256 } from '../action/primitives.ts'
import { sum } from '../action/simulation.ts'
import type { Transaction } from '../action/transactions.ts'
import type { FeeLevel } from '../card/model.ts'
import type { Block } from './blocks.ts'
import { agreedCall } from './calls.ts'
import { askAll, type Network, unavailable, valuesOf } from './network.ts'
import { wordOf } from './tokens.ts'

/** `price` is the going price of gas, tip included. */
export type Market = { price: bigint; baseFee?: bigint }

export const suggestedTips = (network: Network) => askAll(network, 'eth_maxPriorityFeePerGas', [], uint256)

/** For figures on which honest RPCs differ. It keeps a single RPC from raising what the owner pays. */
export const lowerMiddle = (figures: bigint[]) => figures.toSorted((a, b) => Number(a - b))[(figures.length - 1) >> 1]

export async function marketAt(network: Network, { baseFee }: Block): Promise<Market> {
  const answers = await (baseFee === undefined ? askAll(network, 'eth_gasPrice', [], uint256) : suggestedTips(network))
  const suggested = lowerMiddle(valuesOf(answers))
  if (suggested === undefined) throw unavailable(network.chain, 'the price of gas', answers)
  return { price: (baseFee ?? 0n) + suggested, baseFee }
}

// Percentages. A base fee can rise by an eighth a block, so twice it lasts through six full blocks.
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

/** What an OP-stack chain charges on top of gas, for posting to L1. Zero where its oracle is absent. */
export async function dataFeeOf(network: Network, transactions: Transaction[], block: Block): Promise<bigint> {
  const fees = transactions.map(async (transaction) => {
    const data = encodeFunctionData({ abi: oracleAbi, args: [serializeTransaction(transaction)] })
    return wordOf(await agreedCall(network, 'the L1 data fee', { to: gasPriceOracle, data, block: block.number })) ?? 0n
  })
  return sum(await Promise.all(fees))
}
