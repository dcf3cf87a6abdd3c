import { type Address, type Hex, zeroAddress } from 'viem'
import type { Fees } from '../../core/action/action.ts'
import type { FeeLevel } from '../../core/card/model.ts'

/** If the owner has lowered the allowance in a call, `asked` keeps the requester's original calldata. */
export type DraftCall = { target: Address; value: bigint; calldata: Hex; gas_limit?: number; asked?: Hex }

/** The calls as requested, before binding. `bind` chooses whatever is left out. */
export type Draft = {
  calls: DraftCall[]
  quote_id?: string
  nonce?: number
  fees?: Partial<Fees>
  feeLevel?: FeeLevel
  /** The fees of the unmined transaction that this one must outbid. */
  outbid?: Fees
  /** Set if the owner asks to delegate the account to this address. No requester can set it. */
  delegate?: Address
  /** The requester needs all of the calls to be made, or none. */
  isAtomic?: boolean
}

export const witnessCalls = (from: Address, calls: DraftCall[]) =>
  calls.map(({ target, value, calldata }) => ({
    from,
    to: target === zeroAddress ? undefined : target,
    value,
    data: calldata,
  }))
