import type { Address, Hex } from 'viem'
import type { Asset } from '../core/action/asset.ts'
import type { TokenFacts } from '../core/decode/reading.ts'

/** `change` is the account's, and `party` is whoever got it or gave it. */
export type BookedMovement = { asset: Asset; change: bigint; party?: Address; reference?: string; remark?: string }

/**
 * One transaction, or one signed authorisation to pay. Its `time` is in Unix milliseconds. The chain has a transaction
 * that is `mined` or `reverted`, and may have one that is `unknown`. Only its archive has the rest of an `archived` one.
 */
export type Booking = {
  status: 'mined' | 'reverted' | 'signed' | 'unknown' | 'archived'
  time?: number
  transaction?: Hex
  block?: number
  fee?: bigint
  movements: BookedMovement[]
  reference?: string
  remark?: string
}

/** What the payments export needs of one signed review. It is stored only once the review is archived. */
export type Books = {
  version: 1
  chainId: number
  account?: Address
  requester: string
  intentId: string
  /** What each unlisted token that moved reported about itself. */
  tokens: Record<Address, TokenFacts>
  bookings: Booking[]
}
