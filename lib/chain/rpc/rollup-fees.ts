import { encodeFunctionData, type Hex, parseAbi, serializeTransaction } from 'viem'
import type { Transaction } from '../../core/action/plan.ts'
import { sum } from '../../core/action/simulation.ts'
import type { Block } from './blocks.ts'
import { familyOf } from './chain.ts'
import { agreedCall, type Network } from './network.ts'
import { wordOf } from './tokens.ts'

// An OP-stack chain takes two fees from the sender's balance that the fee cap does not cover.

/** `l1` pays for posting the transaction to L1. `operator` is taken on the gas limit, and refunded for unused gas. */
export type RollupFee = { l1: bigint; operator: bigint }

const gasPriceOracle = '0x420000000000000000000000000000000000000F'
const abi = parseAbi([
  'function getL1Fee(bytes) view returns (uint256)',
  'function getOperatorFee(uint256) view returns (uint256)',
])

async function rollupFeeOf(network: Network, transaction: Transaction, block: Block): Promise<RollupFee> {
  const family = familyOf(network.chain.id)
  if (family && family !== 'op-stack') return { l1: 0n, operator: 0n }
  const askOracle = async (what: string, data: Hex) =>
    wordOf(await agreedCall(network, what, { to: gasPriceOracle, data, block: block.number }))
  const l1Call = encodeFunctionData({ abi, functionName: 'getL1Fee', args: [serializeTransaction(transaction)] })
  const operatorCall = encodeFunctionData({ abi, functionName: 'getOperatorFee', args: [transaction.gas] })

  const asking = askOracle('the L1 data fee', l1Call)
  // A chain of no known family may be built on the OP stack, and the first answer shows whether it has the oracle.
  const hasOracle = family === 'op-stack' || (await asking) !== undefined
  // The second call reverts on a chain that predates Isthmus, which has no operator fee.
  const [l1 = 0n, operator = 0n] = await Promise.all([
    asking,
    hasOracle ? askOracle('the operator fee', operatorCall) : undefined,
  ])
  return { l1, operator }
}

export const rollupFeesOf = (network: Network, transactions: Transaction[], block: Block) =>
  Promise.all(transactions.map((transaction) => rollupFeeOf(network, transaction, block)))

export const totalOf = (fees: RollupFee[]) => sum(fees.map(({ l1, operator }) => l1 + operator))

/** All that a rollup adds to the transactions' gas. It is zero on a chain without the gas price oracle. */
export const dataFeeOf = async (network: Network, transactions: Transaction[], block: Block) =>
  totalOf(await rollupFeesOf(network, transactions, block))
