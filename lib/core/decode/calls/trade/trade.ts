import { type Address, type Hex, zeroAddress } from 'viem'
import { type Asset, toAsset } from '../../../action/asset.ts'
import type { Destination } from '../../chain-names.ts'
import type { Beneficiary, Caution, Field } from '../../reading.ts'

// What an aggregator's or a bridge's calldata says of a trade. Its decoder fills this in, and draft.ts words it.

/**
 * Who holds an amount to its limit. The `contract` is the one that is called, as its source shows. The `route` is code
 * that Countersign does not know, such as an adapter. A `loose` limit may be checked before a fee, or on another token.
 */
export type Holder = 'contract' | 'route' | 'loose'

/** The most that is taken from the sender. `asset` is absent where the calldata does not name it. */
export type Spend = { asset?: Asset; amount: bigint; heldBy: Holder }

/** The least that someone must get on this chain. Without `to`, that is the sender. */
export type Proceeds = { asset?: Asset; least: bigint; to?: Address; heldBy: Holder }

/** What a bridge is asked to do on another chain. Nothing on this chain enforces any of it. */
export type Delivery = {
  chain?: Destination
  /** An address, or one in another chain's form. It is absent where the call names nobody. */
  to?: Hex | { text: string }
  /** The least that is handed to the bridge, after any swap and fees. */
  bridged?: { asset: Asset; amount: bigint }
  /** The most that the bridge keeps of that. */
  fee?: bigint
  /** The least that is due, in a token of the other chain. Some bridges count in at most `maxDecimals`. */
  due?: { token: Hex; amount: bigint; maxDecimals?: number } | { share: [part: bigint, whole: bigint] }
  refundTo?: Hex
  /** Set if a contract on the other chain gets the funds with instructions that are not read. */
  runsCall?: boolean
  /** Set if the call only states the chain and the recipient, and something unread decides them. */
  isStated?: boolean
}

/** `rate` is a numerator and a denominator. */
export type Fee = { to?: Address } & ({ asset: Asset; amount: bigint } | { rate: [bigint, bigint] })

/** A trade with neither proceeds nor a delivery hands the money to a route that is not read. */
export type Trade = {
  /** Replaces the title that follows from the rest. */
  intent?: string
  spends?: Spend[]
  proceeds?: Proceeds[]
  delivery?: Delivery
  fees?: Fee[]
  parties?: Beneficiary[]
  /** What else the card shows first. */
  terms?: Field[]
  deadline?: bigint
  cautions?: Caution[]
  /** Set if unread bytes can send the money elsewhere, although the call names proceeds. */
  isOpen?: boolean
  /** How many of the bytes after the arguments the decoder has read. */
  packedBytes?: number
}

/** Aggregators write the native asset as zero or as 0xEeee…, and neither address can hold a token. */
export const assetAt = (token: Address): Asset =>
  /^0x(0{40}|e{40})$/i.test(token) ? 'native' : toAsset('erc20', token)

export const spend = (token: Address, amount: bigint, heldBy: Holder = 'contract'): Spend => ({
  asset: assetAt(token),
  amount,
  heldBy,
})

/** For a function that takes only the call's value. */
export const spendValue = ({ value }: { value: bigint }): Spend => spend(zeroAddress, value)

/** For the many contracts that read a recipient of zero as the sender. */
export const unlessZero = (address: Address) => (address === zeroAddress ? undefined : address)

/** A contract that is handed the money, and that the call itself chooses. */
export const handler = (address: Address): Beneficiary => ({ role: 'unknown', address, label: 'Routed through' })

/** Someone who gets what a swap returns beyond its quote, or a part of that. */
export const surplusCollector = (address: Address): Beneficiary => ({
  role: 'unknown',
  address,
  label: 'A surplus goes to',
})

export const feeCollector = (address: Address): Beneficiary => ({
  role: 'unknown',
  address,
  label: 'Service fee goes to',
})
