import type { Fees } from '../../core/action/action.ts'
import { stringify } from '../../core/action/json.ts'
import { largest, smaller } from '../../core/action/simulation.ts'
import type { Block } from '../rpc/blocks.ts'
import { feesAt, type Market } from '../rpc/fees.ts'
import type { Draft } from './draft.ts'

/** Rounds up to three significant figures, so that the card can show the fee both exactly and briefly. */
export function roundUp(amount: bigint): bigint {
  const unit = 10n ** BigInt(Math.max(0, amount.toString().length - 3))
  return ((amount + unit - 1n) / unit) * unit
}

/** Nodes accept a replacement only if both of its fees are a tenth higher, and some require an eighth. */
const bumped = (fee: bigint) => roundUp(fee + fee / 8n + 1n)

/** The requester's own fees, without a tip under the chain's floor or a cap that leaves no room for the tip. */
function usableFees(market: Market, asked: Partial<Fees>, suggested: Fees): Partial<Fees> {
  const { max_fee_per_gas: cap, max_priority_fee_per_gas: tip } = asked
  if (market.baseFee === undefined) return cap !== undefined && cap < market.price ? {} : asked
  const isTipTooLow = tip !== undefined && tip < market.floor
  const leastCap = market.baseFee + (isTipTooLow ? suggested.max_priority_fee_per_gas : market.floor)
  return {
    max_fee_per_gas: cap !== undefined && cap < leastCap ? undefined : cap,
    max_priority_fee_per_gas: isTipTooLow ? undefined : tip,
  }
}

export function chooseFees(market: Market, { fees: asked = {}, feeLevel = 'normal', outbid }: Draft): Fees {
  const suggested = feesAt(market, feeLevel)
  const fees = usableFees(market, asked, suggested)
  const wantedTip = fees.max_priority_fee_per_gas ?? suggested.max_priority_fee_per_gas
  const tip = largest([wantedTip, outbid ? bumped(outbid.max_priority_fee_per_gas) : 0n])
  const ownCap = roundUp(suggested.max_fee_per_gas + tip - suggested.max_priority_fee_per_gas)
  // Without a base fee the cap is the price, which a tip meant for a chain that has one must not lower.
  const wantedCap = fees.max_fee_per_gas ?? largest([ownCap, market.baseFee === undefined ? market.price : 0n])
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
  const prices = [draft.fees, undefined].map((fees) => chooseFees(market, { ...draft, fees }))
  const choices = prices.flatMap((fees) => [asked, own].map((gasLimits) => ({ ...fees, gasLimits })))
  return [...new Map(choices.map((choice) => [stringify(choice), choice])).values()]
}
