import { type Address, numberToHex } from 'viem'
import { maxTransactionGas, plainTransferGas } from '../../core/action/plan.ts'
import { uint256 } from '../../core/action/primitives.ts'
import { largest, smaller } from '../../core/action/simulation.ts'
import type { Block } from '../rpc/blocks.ts'
import { lowerMedian } from '../rpc/fees.ts'
import { askAll, valuesOf } from '../rpc/network.ts'
import { measureGas, requireSuccess } from '../simulate/consensus.ts'
import { withErrorNamed } from '../simulate/outcome.ts'
import type { ChainContext } from './context.ts'
import { type DraftCall, witnessCalls } from './draft.ts'
import { roundUp } from './fees.ts'

/** Gas used can rise, and it omits refunds (up to a fifth) and the 64th that each call withholds, hence the margin. */
const withMargin = (used: bigint) => (used === plainTransferGas ? used : roundUp((used * 3n) / 2n))

type GasContext = Pick<ChainContext, 'network' | 'panel' | 'library'> & { block: Block; account: Address }

/** The wallet's own gas limit for each call. */
export async function chooseGas(
  { network, panel, library, block, account }: GasContext,
  drafts: DraftCall[],
): Promise<number[]> {
  const calls = witnessCalls(account, drafts)
  const at = numberToHex(block.number)
  const estimate = (call: (typeof calls)[number]) =>
    askAll(network, 'eth_estimateGas', [{ ...call, value: numberToHex(call.value) }, at], uint256)
  // A node cannot estimate a call that depends on an earlier call, so a missing estimate is not an error.
  const [gasRun, estimates] = await Promise.all([measureGas(panel, { block, calls }), Promise.all(calls.map(estimate))])
  const ceiling = smaller(block.gasLimit / 2n, maxTransactionGas)
  const outcome = await withErrorNamed(gasRun.outcome, library)
  return requireSuccess({ ...gasRun, outcome }).results.map(({ gasUsed }, index) => {
    const padded = smaller(withMargin(gasUsed), ceiling)
    const wanted = largest([gasUsed, padded, lowerMedian(valuesOf(estimates[index] ?? [])) ?? 0n])
    // The limit is capped, or an RPC could make the wallet's own EVM abstain by estimating more gas than it runs.
    return Number(block.isDevelopment ? wanted : smaller(wanted, maxTransactionGas))
  })
}
