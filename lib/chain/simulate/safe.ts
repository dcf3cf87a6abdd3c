import {
  type Address,
  concatHex,
  encodeFunctionData,
  type Hex,
  keccak256,
  pad,
  parseAbi,
  toEventSelector,
  zeroAddress,
  zeroHash,
} from 'viem'
import type { FeeFields } from '../../core/action/plan.ts'
import { smaller } from '../../core/action/simulation.ts'
import { isAmsterdam } from '../rpc/amsterdam.ts'
import type { Block } from '../rpc/blocks.ts'
import { disguised, randomAddress } from './disguise.ts'
import type { SimulationInput } from './simulator.ts'
import type { CallResult } from './witness.ts'

const safeAbi = parseAbi([
  'function execTransaction(address, uint256, bytes, uint8, uint256, uint256, uint256, address, address, bytes)',
])

/** Every version of Safe keeps `owners` and `threshold` in these slots, since a proxy may move between versions. */
const [ownersSlot, thresholdSlot] = [pad('0x02'), pad('0x04')]
const [maxGas, tip] = [8_000_000n, 1_000_000n]

export type SafeCall = { to: Address; value: bigint; data: Hex; operation: bigint | number }

/**
 * A run of a Safe transaction that is not yet signed. A made-up owner executes it alone, through the Safe's own code,
 * so guards and delegatecalls act as they will. With no gas refund and no gas limit of its own, a failure reverts.
 */
export function unsignedRun(head: Block, safe: Address, { to, value, data, operation }: SafeCall): SimulationInput {
  const [block, owner] = [disguised(head), randomAddress()]
  // A signature whose v is 1 names an owner, and is valid if that owner sends the transaction.
  const signature = concatHex([pad(owner), zeroHash, '0x01'])
  const args = [to, value, data, Number(operation), 0n, 0n, 0n, zeroAddress, zeroAddress, signature] as const
  const fees: FeeFields =
    block.baseFee === undefined
      ? { type: 'legacy', gasPrice: tip }
      : { type: 'eip1559', maxFeePerGas: block.baseFee + tip, maxPriorityFeePerGas: tip }
  const call = { to: safe, value: 0n, data: encodeFunctionData({ abi: safeAbi, args }) }
  const slots = { [keccak256(concatHex([pad(owner), ownersSlot]))]: pad('0x01'), [thresholdSlot]: pad('0x01') }
  // Under Amsterdam, new state alone can cost more than `maxGas`.
  const gas = isAmsterdam(block) ? block.gasLimit / 3n : smaller(maxGas, block.gasLimit / 3n)
  return {
    block,
    account: owner,
    transactions: [{ ...call, ...fees, gas, nonce: 0, chainId: 0 }],
    overrides: { [owner]: { balance: 2n ** 120n }, [safe]: { slots } },
  }
}

const executionFailure = toEventSelector('ExecutionFailure(bytes32,uint256)')

/** Why the Safe did nothing, although no transaction reverted. */
export function quietFailureOf(safe: Address, results: CallResult[], isUnsigned: boolean): string | undefined {
  if (isUnsigned && results[0]?.returnData === '0x') return 'No Safe is deployed at this address yet.'
  const logs = results.flatMap((result) => result.logs)
  const fails = logs.some(({ address, topics }) => address === safe && topics[0] === executionFailure)
  return fails ? "The Safe's call reverts, and the Safe's nonce is used up all the same." : undefined
}
