import { type Address, type Hex, zeroAddress } from 'viem'
import type { Fees } from '../action/action.ts'
import type { FeeLevel } from '../card/model.ts'

/** `asked` is the requester's own calldata, where the owner has since lowered its allowance. */
export type DraftCall = { target: Address; value: bigint; calldata: Hex; gas_limit?: number; asked?: Hex }

/** Calls as they were asked for. What is left out is for the binder to choose. */
export type Draft = {
  calls: DraftCall[]
  quote_id?: string
  nonce?: number
  fees?: Partial<Fees>
  feeLevel?: FeeLevel
  /** The fees of the unmined transaction that this one must outbid. */
  outbid?: Fees
}

export const witnessCalls = (from: Address, calls: DraftCall[]) =>
  calls.map(({ target, value, calldata }) => ({
    from,
    to: target === zeroAddress ? undefined : target,
    value,
    data: calldata,
  }))
