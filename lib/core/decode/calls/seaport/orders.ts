import { type Address, type Hex, zeroAddress } from 'viem'
import { field, numbered } from '../../fields.ts'
import { itemFields, type Order as SignedOrder } from '../../messages/seaport.ts'
import { type Field, OtherContract } from '../../reading.ts'
import { rawFields } from '../shared.ts'

// Seaport's orders as its functions take them, and each form brought to that of an advanced order.

export type OfferItem = {
  itemType: number
  token: Address
  identifierOrCriteria: bigint
  startAmount: bigint
  endAmount: bigint
}

/** The last number is the offerer's counter in a cancellation, and elsewhere the count of the items that were signed. */
export type Terms = Omit<SignedOrder, 'offer' | 'consideration' | 'orderType' | 'counter'> & {
  offer: readonly OfferItem[]
  consideration: readonly (OfferItem & { recipient: Address })[]
  orderType: number
  counter?: bigint
  signedItems?: bigint
}

export type Order = { terms: Terms; numerator?: bigint; denominator?: bigint; signature: Hex; extraData?: Hex }
export type Resolver = { orderIndex: bigint; side: number; index: bigint; identifier: bigint }

const item = 'uint8 itemType, address token, uint256 identifierOrCriteria, uint256 startAmount, uint256 endAmount'
const terms = `address offerer, address zone, (${item})[] offer, (${item}, address recipient)[] consideration, uint8 orderType, uint256 startTime, uint256 endTime, bytes32 zoneHash, uint256 salt, bytes32 conduitKey`

export const structs = {
  components: `(${terms}, uint256 counter)`,
  order: `((${terms}, uint256 signedItems) terms, bytes signature)`,
  advanced: `((${terms}, uint256 signedItems) terms, uint120 numerator, uint120 denominator, bytes signature, bytes extraData)`,
  resolvers: '(uint256 orderIndex, uint8 side, uint256 index, uint256 identifier, bytes32[] proof)[] resolvers',
  places: '(uint256 orderIndex, uint256 itemIndex)[]',
  basic:
    '(address askedToken, uint256 askedId, uint256 askedAmount, address offerer, address zone, address offeredToken, uint256 offeredId, uint256 offeredAmount, uint8 basicOrderType, uint256 startTime, uint256 endTime, bytes32 zoneHash, uint256 salt, bytes32 conduitKey, bytes32 fulfillerConduitKey, uint256 signedFees, (uint256 amount, address recipient)[] fees, bytes signature)',
}

export const widened = <Item extends OfferItem>(each: Item) => ({ ...each, itemType: BigInt(each.itemType) })

export function termsFields({ offerer, offer, consideration, startTime, endTime, zone, ...rest }: Terms): Field[] {
  return [
    field.address('Offerer', offerer),
    ...numbered(offer, (each) => itemFields('Offers', widened(each))),
    ...numbered(consideration, (each) => [
      ...itemFields('Asks', widened(each)),
      field.address('Recipient', each.recipient),
    ]),
    field.time('Valid from', startTime),
    field.time('Valid until', endTime),
    field.address('Zone', zone),
    ...rawFields('', rest),
  ]
}

export const orderFields = ({ terms, ...rest }: Order) => [...termsFields(terms), ...rawFields('', rest)]

/** Labels each order's fields with its number, if there are several. */
export function eachOrder<Item>(orders: readonly Item[], fieldsOf: (order: Item) => Field[]): Field[] {
  const prefix = (index: number) => (orders.length > 1 ? `Order ${index + 1}: ` : '')
  return orders.flatMap((order, index) =>
    fieldsOf(order).map((each) => ({ ...each, label: prefix(index) + each.label })),
  )
}

/** Turns each item "by criteria" that a resolver names into that very item. */
export function resolved(orders: readonly Order[], resolvers: readonly Resolver[]): Order[] {
  const byPlace = new Map(resolvers.toReversed().map((each) => [`${each.orderIndex} ${each.side} ${each.index}`, each]))
  return orders.map((order, orderIndex) => {
    const resolve = <Item extends OfferItem>(side: number, items: readonly Item[]) =>
      items.map((each, index) => {
        const resolver = byPlace.get(`${orderIndex} ${side} ${index}`)
        if (!resolver || each.itemType < 4) return each
        return { ...each, itemType: each.itemType - 2, identifierOrCriteria: resolver.identifier }
      })
    const { offer, consideration } = order.terms
    return { ...order, terms: { ...order.terms, offer: resolve(0, offer), consideration: resolve(1, consideration) } }
  })
}

export type BasicOrder = Pick<
  Terms,
  'offerer' | 'zone' | 'startTime' | 'endTime' | 'zoneHash' | 'salt' | 'conduitKey'
> & {
  askedToken: Address
  askedId: bigint
  askedAmount: bigint
  offeredToken: Address
  offeredId: bigint
  offeredAmount: bigint
  basicOrderType: number
  fulfillerConduitKey: Hex
  signedFees: bigint
  fees: readonly { amount: bigint; recipient: Address }[]
  signature: Hex
}

/** The item types that each route of a basic order asks for and offers. */
const routes = [
  [0, 2],
  [0, 3],
  [1, 2],
  [1, 3],
  [2, 1],
  [3, 1],
] as const

export function fromBasic(basic: BasicOrder): Order {
  const { askedToken, askedId, askedAmount, offeredToken, offeredId, offeredAmount, ...others } = basic
  const { basicOrderType, fees, signedFees, signature, fulfillerConduitKey: _, ...shared } = others
  const route = routes[basicOrderType >> 2]
  if (!route) throw new OtherContract(`This Seaport order is of type ${basicOrderType}, which Seaport does not know.`)
  const [askedType, offeredType] = route
  const itemOf = (itemType: number, token: Address, identifierOrCriteria: bigint, amount: bigint): OfferItem => ({
    itemType,
    token,
    identifierOrCriteria,
    startAmount: amount,
    endAmount: amount,
  })
  // Fees are in whichever side of the trade is the money.
  const [feeType, feeToken] = offeredType === 1 ? [1, offeredToken] : [askedType, askedType ? askedToken : zeroAddress]
  const consideration = [
    { ...itemOf(askedType, askedToken, askedId, askedAmount), recipient: basic.offerer },
    ...fees.map(({ amount, recipient }) => ({ ...itemOf(feeType, feeToken, 0n, amount), recipient })),
  ]
  const offer = [itemOf(offeredType, offeredToken, offeredId, offeredAmount)]
  const orderType = basicOrderType & 3
  return { terms: { ...shared, offer, consideration, orderType, signedItems: signedFees + 1n }, signature }
}
