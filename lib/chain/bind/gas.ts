import { type Address, numberToHex } from 'viem'
import type { Fees } from '../../core/action/action.ts'
import { stringify } from '../../core/action/json.ts'
import { maxTransactionGas } from '../../core/action/plan.ts'
import { uint256 } from '../../core/action/primitives.ts'
import { largest, smaller } from '../../core/action/simulation.ts'
import type { Block } from '../rpc/blocks.ts'
import { feesAt, lowerMedian, type Market, plainTransferGas } from '../rpc/fees.ts'
import { askAll, valuesOf } from '../rpc/network.ts'
import { measureGas, requireSuccess } from '../simulate/consensus.ts'
import { withErrorNamed } from '../simulate/outcome.ts'
import type { ChainContext } from './context.ts'
import { type Draft, type DraftCall, witnessCalls } from './draft.ts'

/** Rounds up to three significant figures, so that the card can show the fee both exactly and briefly. */
function roundUp(amount: bigint): bigint {
  const unit = 10n ** BigInt(Math.max(0, amount.toString().length - 3))
  return ((amount + unit - 1n) / unit) * unit
}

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

/** Nodes accept a replacement only if both of its fees are a tenth higher, and some require an eighth. */
const bumped = (fee: bigint) => roundUp(fee + fee / 8n + 1n)

export function chooseFees(market: Market, { fees = {}, feeLevel = 'normal', outbid }: Draft): Fees {
  const suggested = feesAt(market, feeLevel)
  const wantedTip = fees.max_priority_fee_per_gas ?? suggested.max_priority_fee_per_gas
  const tip = largest([wantedTip, outbid ? bumped(outbid.max_priority_fee_per_gas) : 0n])
  const wantedCap =
    fees.max_fee_per_gas ?? roundUp(suggested.max_fee_per_gas + tip - suggested.max_priority_fee_per_gas)
  const cap = largest([wantedCap, outbid ? bumped(outbid.max_fee_per_gas) : 0n])
  return { max_fee_per_gas: cap, max_priority_fee_per_gas: market.baseFee === undefined ? cap : smaller(tip, cap) }
}

export type GasTerms = Fees & { gasLimits: number[] }

/**
 * The limits and fees to try, in order. The requester's own come first, and give way to the wallet's one at a time. A
 * limit that no block holds, and a price that the newest block would not take, are never tried.
 */
export function gasChoices(block: Block, market: Market, draft: Draft, own: number[]): GasTerms[] {
  const asked = own.map((limit, index) => {
    const given = draft.calls[index]?.gas_limit
    return given !== undefined && given <= block.gasLimit ? given : limit
  })
  const { max_fee_per_gas: cap, max_priority_fee_per_gas } = draft.fees ?? {}
  const isTooLow = cap !== undefined && cap < (market.baseFee ?? market.price)
  const tipOnly = market.baseFee === undefined ? undefined : { max_priority_fee_per_gas }
  const prices = [isTooLow ? tipOnly : draft.fees, undefined].map((fees) => chooseFees(market, { ...draft, fees }))
  const choices = prices.flatMap((fees) => [asked, own].map((gasLimits) => ({ ...fees, gasLimits })))
  return [...new Map(choices.map((choice) => [stringify(choice), choice])).values()]
}
