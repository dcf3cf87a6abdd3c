import type { Address, Hex } from 'viem'
import type { Agreed, View } from '../evidence.ts'

/** The output of a swap along one path. `fees` are those of its V3 pools, in hundredths of a basis point. */
export type Offer = { path: Address[]; fees?: number[]; amountOut: bigint }

export type Order = Offer & {
  amountIn: bigint
  minimum: bigint
  paysNative: boolean
  getsNative: boolean
  recipient: Address
  deadline: bigint
}

/** A Uniswap router, as read at the pinned block. */
export type Venue = {
  protocol: 'uniswap-v2' | 'uniswap-v3'
  router: Address
  wrappedNative: Address
  /** Resolves to undefined if the path has no pools that can take the amount. */
  offer(path: Address[], amountIn: bigint): Promise<Agreed<Offer> | undefined>
  encode(order: Order): Hex
}

/** Resolves to undefined if the contract is not a router of this protocol. */
export type VenueOpener = (view: View, router: Address) => Promise<Venue | undefined>

/** Picks the item with the largest positive amount. The first wins a tie, so that the choice is deterministic. */
export function bestOf<Item>(items: (Item | undefined)[], amountOf: (item: Item) => bigint): Item | undefined {
  const offered = items.filter((item) => item !== undefined).filter((item) => amountOf(item) > 0n)
  return offered.find((item) => offered.every((other) => amountOf(other) <= amountOf(item)))
}
