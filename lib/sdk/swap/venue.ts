import type { Address, Hex } from 'viem'
import type { Agreed, View } from '../evidence.ts'

/** What a path pays. `fees` are those of its V3 pools, in hundredths of a basis point. */
export type Offer = { path: Address[]; fees?: number[]; amountOut: bigint }

export type Order = Offer & {
  amountIn: bigint
  minimum: bigint
  paysNative: boolean
  getsNative: boolean
  recipient: Address
  deadline: bigint
}

/** A router, as it answered at the pinned block. */
export type Venue = {
  protocol: 'uniswap-v2' | 'uniswap-v3'
  router: Address
  wrappedNative: Address
  /** Nothing, if the path has no pools that can take the amount. */
  offer(path: Address[], amountIn: bigint): Promise<Agreed<Offer> | undefined>
  encode(order: Order): Hex
}

/** Nothing, if the contract is not a router of that kind. */
export type VenueOpener = (view: View, router: Address) => Promise<Venue | undefined>

/** Of equals the first wins, so that the choice depends on nothing but the state. */
export function bestOf<Item>(items: (Item | undefined)[], amountOf: (item: Item) => bigint): Item | undefined {
  const offered = items.filter((item) => item !== undefined).filter((item) => amountOf(item) > 0n)
  return offered.find((item) => offered.every((other) => amountOf(other) <= amountOf(item)))
}
