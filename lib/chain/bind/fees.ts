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
