import { type Address, numberToHex } from 'viem'
import type { Fees } from '../action/action.ts'
import { uint256 } from '../action/primitives.ts'
import { largest, smaller } from '../action/simulation.ts'
import { maxTransactionGas } from '../action/transactions.ts'
import type { Block } from '../chain/blocks.ts'
import { isLocal } from '../chain/chain.ts'
import { feesAt, lowerMiddle, type Market } from '../chain/fees.ts'
import { askAll, type Network, valuesOf } from '../chain/network.ts'
import { type Panel, rehearse, requireSuccess } from '../simulate/panel.ts'
import { type Draft, type DraftCall, witnessCalls } from './draft.ts'

const plainTransferGas = 21_000n

/** To three figures, so that the fee on the card is exact and still short. */
function roundUp(amount: bigint): bigint {
  const unit = 10n ** BigInt(Math.max(0, amount.toString().length - 3))
  return ((amount + unit - 1n) / unit) * unit
}

/** Gas used is net of refunds (up to a fifth), leaves out the 64th that each call holds back, and can rise. */
const withMargin = (used: bigint) => (used === plainTransferGas ? used : roundUp((used * 3n) / 2n))

type Setting = { network: Network; panel: Panel; block: Block; account: Address }

/** The gas limit of each call: the requester's own where it gave one. */
export async function chooseGas({ network, panel, block, account }: Setting, drafts: DraftCall[]): Promise<number[]> {
  const calls = witnessCalls(account, drafts)
  const estimate = (call: (typeof calls)[number]) =>
    askAll(
      network,
      'eth_estimateGas',
      [{ ...call, value: numberToHex(call.value) }, numberToHex(block.number)],
      uint256,
    )
  // A node cannot estimate a call that needs an earlier one, so a missing estimate is no fault.
  const [rehearsal, estimates] = await Promise.all([
    rehearse(panel, { block, calls }),
    Promise.all(calls.map(estimate)),
  ])
  const ceiling = smaller(block.gasLimit / 2n, maxTransactionGas)
  return requireSuccess(rehearsal).results.map(({ gasUsed }, index) => {
    const padded = smaller(withMargin(gasUsed), ceiling)
    const wanted = largest([gasUsed, padded, lowerMiddle(valuesOf(estimates[index] ?? [])) ?? 0n])
    // An RPC that could name any limit could name one that the wallet's own EVM will not run.
    return drafts[index]?.gas_limit ?? Number(isLocal(network.chain) ? wanted : smaller(wanted, maxTransactionGas))
  })
}

/** Nodes take a replacement only if both of its fees are a tenth higher. Some ask for an eighth. */
const outbidding = (fee: bigint) => roundUp(fee + fee / 8n + 1n)

export function chooseFees(market: Market, { fees = {}, feeLevel = 'normal', outbid }: Draft): Fees {
  const going = feesAt(market, feeLevel)
  const wantedTip = fees.max_priority_fee_per_gas ?? going.max_priority_fee_per_gas
  const tip = largest([wantedTip, outbid ? outbidding(outbid.max_priority_fee_per_gas) : 0n])
  const wantedCap = fees.max_fee_per_gas ?? roundUp(going.max_fee_per_gas + tip - going.max_priority_fee_per_gas)
  const cap = largest([wantedCap, outbid ? outbidding(outbid.max_fee_per_gas) : 0n])
  return { max_fee_per_gas: cap, max_priority_fee_per_gas: market.baseFee === undefined ? cap : smaller(tip, cap) }
}
