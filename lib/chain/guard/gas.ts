import { concatHex, getAddress, type Hex, keccak256, slice, toHex } from 'viem'
import type { Call } from '../../core/action/action.ts'
import { toAsset } from '../../core/action/asset.ts'
import { batchGas, encodeBatch } from '../../core/action/guard/batch.ts'
import { delegate } from '../../core/action/guard/contracts.ts'
import type { GuardTerms } from '../../core/action/guard/terms.ts'
import { maxTransactionGas } from '../../core/action/plan.ts'
import { smaller } from '../../core/action/simulation.ts'
import type { ChainContext } from '../bind/context.ts'
import { roundUp } from '../bind/fees.ts'
import { isAmsterdam, isAmsterdamDue, stateGas } from '../rpc/amsterdam.ts'
import type { Block } from '../rpc/blocks.ts'
import type { Network } from '../rpc/network.ts'
import { l1GasOf } from '../rpc/nitro.ts'
import { trial } from './traits.ts'

// Unused gas costs nothing, so each figure has room. They are coarse, so that the terms stay the same from block to block.

/** EIP-7702 charges this for each authorisation. */
const authorizationGas = 25_000

/** Under Amsterdam a check makes two slots, its lock and its balance, and an authorisation 23 bytes and perhaps an account. */
const amsterdamGas = { check: 2 * Number(stateGas.slot) + 40_000, authorization: Number(stateGas.account) + 60_000 }

/** A block's gas limit moves a little with each block. */
const capStep = 2n ** 20n

const noise = (seed: number) => keccak256(toHex(seed))

/** Nitro compresses calldata before it prices it, so the sample's addresses and amount must look like real ones. */
function sampleBatch(checks: number): Hex {
  const address = (seed: number) => getAddress(slice(noise(seed), 12))
  const check = { asset: toAsset('erc20', address(1)), holder: address(2), least: BigInt(slice(noise(3), 20)) }
  return encodeBatch({ deadline: 2 ** 31 - 1, checks: checks > 0 ? [check] : [], calls: [] })
}

/** At least half as much again, since the price of L1 gas moves, and a power of two. */
const l1Room = (gas: bigint) => (gas > 0n ? 2 ** Math.ceil(Math.log2(Number(gas) * 1.5)) : 0)

/** What a guarded transaction, or one that delegates, needs beyond its calls' own gas limits. */
export async function guardGasAt(network: Network, block: Block, isDelegation: boolean): Promise<GuardTerms['gas']> {
  const l1Gas = (data: Hex) => l1GasOf(network, block, { to: delegate.address, data })
  const hasStateGas = isAmsterdam(block) || isAmsterdamDue(network.chain.id, block, block.timestamp + 3600)
  const most = isAmsterdam(block) ? block.gasLimit : smaller(block.gasLimit, maxTransactionGas)
  const cap = Number(most > capStep ? most - (most % capStep) : most)
  if (isDelegation) {
    const posting = l1Room(await l1Gas(concatHex([1, 2, 3, 4].map(noise))))
    const base = authorizationGas + posting + (hasStateGas ? amsterdamGas.authorization : 0)
    return { base, per_call: 0, per_check: 0, cap }
  }
  const [bare, withCheck] = await Promise.all([l1Gas(sampleBatch(0)), l1Gas(sampleBatch(1))])
  return {
    base: batchGas.base + l1Room(bare),
    per_call: batchGas.per_call,
    per_check: batchGas.per_check + l1Room(withCheck - bare) + (hasStateGas ? amsterdamGas.check : 0),
    cap,
  }
}

/** What a guarded transaction's limit lacks, as it may with a costly `balanceOf` or a site's own tight limit. */
export async function gasLackedBy(context: ChainContext, block: Block, sent: Call): Promise<number> {
  const [[result], l1Gas] = await Promise.all([
    trial(context, block, sent.target, [sent]),
    l1GasOf(context.network, block, { to: sent.target, data: sent.calldata }),
  ])
  // Gas used omits refunds, of up to a fifth, and the 64th that each call withholds.
  const wanted = result?.status ? roundUp(((result.gasUsed + l1Gas) * 3n) / 2n) : 0n
  return Math.max(0, Number(wanted) - sent.gas_limit)
}
