import { type Address, type Hex, zeroAddress } from 'viem'
import type { CallDraft, CallInput, Read } from '../../decoder.ts'
import { field } from '../../fields.ts'
import { onChains } from '../../known-contract.ts'
import { assetOf, readOrder } from '../../messages/seaport.ts'
import { defaultChains, rawFields, untypedDecodersAt } from '../shared.ts'
import {
  type BasicOrder,
  eachOrder,
  fromBasic,
  type OfferItem,
  type Order,
  orderFields,
  type Resolver,
  resolved,
  structs,
  type Terms,
  termsFields,
  widened,
} from './orders.ts'
import { filling, matching, tradeDraft } from './trade.ts'

const decoder = untypedDecodersAt(
  'Seaport',
  { name: 'Seaport 1.6 (OpenSea)', at: onChains(defaultChains, '0x0000000000000068F116a894984e2DB1123eB395') },
  { name: 'Seaport 1.5 (OpenSea)', at: onChains(defaultChains, '0x00000000000000ADc04C56Bf30aC9d3c0aAF14dC') },
)

type Args = {
  order?: Order
  orders?: readonly Order[]
  resolvers?: readonly Resolver[]
  recipient?: Address
  fulfillerConduitKey?: Hex
}

function trade(how: 'fill' | 'match', args: Args, { account, value }: CallInput): CallDraft {
  const { order, orders = order ? [order] : [], recipient, ...rest } = args
  const receiver = recipient && recipient !== zeroAddress ? recipient : account
  const named = resolved(orders, rest.resolvers ?? [])
  // Of several orders, Seaport skips any that is no longer open, as long as one is left.
  const terms = how === 'fill' ? filling(named, receiver, orders.length > 1) : matching(named, receiver, account)
  const payee =
    recipient &&
    (recipient === zeroAddress ? field.text('Deliver to', 'The sender') : field.address('Deliver to', recipient))
  return {
    ...tradeDraft(terms, account, value),
    fields: [...eachOrder(orders, orderFields), ...(payee ? [payee] : []), ...rawFields('', rest)],
  }
}

const fill: Read<Args> = (args, call) => trade('fill', args, call)
const match: Read<Args> = (args, call) => trade('match', args, call)
const fillBasic: Read<{ basic: BasicOrder }> = ({ basic }, call) =>
  trade('fill', { order: fromBasic(basic), fulfillerConduitKey: basic.fulfillerConduitKey }, call)

const itemRows = (label: string, items: readonly OfferItem[]) =>
  items.map((item) => field.amount(label, assetOf(widened(item)), item.startAmount))

const maxListed = 8

const cancel: Read<{ orders: readonly Terms[] }> = ({ orders }) => ({
  intent: orders.length === 1 ? 'Cancel a Seaport order' : `Cancel ${orders.length} Seaport orders`,
  summary: eachOrder(orders, ({ offer }) => itemRows('No longer offered', offer)).slice(0, maxListed),
  fields: eachOrder(orders, termsFields),
})

/** Validating an order of one's own places it, as a signature would. */
const validate: Read<{ orders: readonly Order[] }> = ({ orders }, { account }) => {
  const placed = orders
    .filter(({ terms }) => !account || terms.offerer === account)
    .map(({ terms }) => {
      const [offer, consideration] = [terms.offer.map(widened), terms.consideration.map(widened)]
      return readOrder({ ...terms, offer, consideration, orderType: BigInt(terms.orderType), counter: 0n }, account)
    })
  const asked = ({ offerer, consideration }: Terms) => consideration.filter(({ recipient }) => recipient === offerer)
  return {
    intent: 'Place an order on Seaport',
    summary: eachOrder(orders, ({ terms }) => [...itemRows('Offers', terms.offer), ...itemRows('For', asked(terms))]),
    fields: eachOrder(orders, orderFields),
    beneficiaries: placed.flatMap(({ beneficiaries }) => beneficiaries),
    cautions: placed.flatMap(({ cautions }) => cautions),
    placesOrder: placed.length > 0,
  }
}

const { basic, order, advanced, resolvers, places, components } = structs
const conduit = 'bytes32 fulfillerConduitKey'
const groups = `${places}[] offerGroups, ${places}[] considerationGroups, ${conduit}`
const matches = `(${places} offers, ${places} considerations)[] matches`

export const seaport = [
  decoder(`fulfillBasicOrder(${basic} basic)`, fillBasic),
  // This name gives the selector 0x00000000, which costs the least gas.
  decoder(`fulfillBasicOrder_efficient_6GL6yc(${basic} basic)`, fillBasic),
  decoder(`fulfillOrder(${order} order, ${conduit})`, fill),
  decoder(`fulfillAdvancedOrder(${advanced} order, ${resolvers}, ${conduit}, address recipient)`, fill),
  decoder(`fulfillAvailableOrders(${order}[] orders, ${groups}, uint256 maximumFulfilled)`, fill),
  decoder(
    `fulfillAvailableAdvancedOrders(${advanced}[] orders, ${resolvers}, ${groups}, address recipient, uint256 maximumFulfilled)`,
    fill,
  ),
  decoder(`matchOrders(${order}[] orders, ${matches})`, match),
  decoder(`matchAdvancedOrders(${advanced}[] orders, ${resolvers}, ${matches}, address recipient)`, match),
  decoder(`cancel(${components}[] orders)`, cancel),
  decoder(`validate(${order}[] orders)`, validate),
  decoder('incrementCounter()', () => ({ intent: 'Cancel all your Seaport orders', fields: [] })),
]
