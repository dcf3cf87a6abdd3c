import { type Address, type Hex, zeroAddress, zeroHash } from 'viem'
import { type Asset, isFungible, toAsset } from '../../action/asset.ts'
import { largest, smaller, sum } from '../../action/simulation.ts'
import { receives, recipient, sends } from '../effects.ts'
import { field, numbered } from '../fields.ts'
import { builtInSource, caution, danger, type Field, opaque, type Reading } from '../reading.ts'
import type { Protocol, ProtocolContext } from './draft.ts'

type Item = { itemType: bigint; token: Address; identifierOrCriteria: bigint; startAmount: bigint; endAmount: bigint }

export type Order = {
  offerer: Address
  zone: Address
  offer: Item[]
  consideration: (Item & { recipient: Address })[]
  orderType: bigint
  startTime: bigint
  endTime: bigint
  zoneHash: Hex
  salt: bigint
  conduitKey: Hex
  counter: bigint
}

const itemTypes = ['Native', 'ERC-20', 'ERC-721', 'ERC-1155', 'ERC-721, by criteria', 'ERC-1155, by criteria']
const orderTypes = [
  'In whole, by anyone',
  'In whole or in part, by anyone',
  'In whole, if its zone agrees',
  'In whole or in part, if its zone agrees',
]

/** An item "by criteria" has no id: it is any item of the collection, or any on a list whose hash is signed. */
export function assetOf({ itemType, token, identifierOrCriteria }: Item): Asset {
  if (itemType > 5n) throw opaque(`This Seaport order has an item of type ${itemType}, which Seaport does not know.`)
  if (itemType < 2n) return itemType === 0n ? 'native' : toAsset('erc20', token)
  return toAsset(itemType % 2n === 0n ? 'erc721' : 'erc1155', token, itemType < 4n ? identifierOrCriteria : undefined)
}

export function itemFields(side: string, item: Item): Field[] {
  const { itemType, token, identifierOrCriteria, startAmount, endAmount } = item
  return [
    field.amount(side, assetOf(item), startAmount),
    ...(endAmount === startAmount ? [] : [field.amount(`${side} at the end`, assetOf(item), endAmount)]),
    field.text(`${side}: kind`, `${itemTypes[Number(itemType)]}`),
    ...(itemType === 0n && token === zeroAddress ? [] : [field.address(`${side}: contract`, token)]),
    ...(identifierOrCriteria === 0n ? [] : [field.text(`${side}: id or criteria`, identifierOrCriteria)]),
  ]
}

export function readOrder(order: Order, account: Address | undefined) {
  const { offerer, offer, consideration, orderType } = order
  const filled = orderTypes[Number(orderType)]
  if (!filled) throw opaque(`A Seaport order of type ${orderType} is not one that an account signs.`)
  // An amount moves from its start to its end value over time, so the limit is the worse of the two.
  const given = offer.map((item) => ({ asset: assetOf(item), amount: largest([item.startAmount, item.endAmount]) }))
  const paid = consideration.map((item) => ({
    asset: assetOf(item),
    amount: smaller(item.startAmount, item.endAmount),
    to: item.recipient,
  }))
  const isOffered = (asset: Asset) => given.some((item) => item.asset === asset)
  const returned = paid.filter(({ asset, amount, to }) => to === offerer && amount > 0n && !isOffered(asset))
  const netOf = (asset: Asset) =>
    sum(paid.filter((item) => item.asset === asset).map(({ amount, to }) => (to === offerer ? amount : -amount)))
  const isDiverted = [...new Set(paid.map(({ asset }) => asset))].some(
    (asset) => isFungible(asset) && !isOffered(asset) && netOf(asset) < 0n,
  )
  const isPartial = orderType % 2n === 1n
  const isFixed = !isPartial && [...offer, ...consideration].every((item) => item.startAmount === item.endAmount)
  return {
    intent: 'Place an order on Seaport',
    summary: [
      field.text('Filled', filled),
      // An order that can be filled in part guarantees only a price, and no minimum amount.
      ...(isPartial
        ? numbered(returned, ({ asset, amount }) => [field.amount('If filled in full, you get', asset, amount)])
        : []),
    ],
    fields: [
      field.address('Offerer', offerer),
      ...numbered(offer, (item) => itemFields('Give', item)),
      ...numbered(consideration, (item) => [...itemFields('Ask', item), field.address('Recipient', item.recipient)]),
      field.text('Filled', filled),
      field.time('Valid from', order.startTime),
      field.time('Valid until', order.endTime),
      field.address('Zone', order.zone),
      field.bytes('Conduit key', order.conduitKey),
      field.text('Salt', order.salt),
      field.text('Counter', order.counter),
    ],
    unexplained: order.zoneHash === zeroHash ? [] : [field.bytes('Hash for the zone', order.zoneHash)],
    limits: [
      ...given.map(({ asset, amount }) => sends(asset, amount, isFixed)),
      ...(isPartial ? [] : paid.map(({ asset, amount, to }) => receives(asset, amount, to, isFixed))),
    ],
    beneficiaries: [...new Set(paid.map(({ to }) => to))].map(recipient),
    cautions: [
      ...(given.length > 0 && returned.length === 0
        ? [danger('Nothing comes back to you. Whoever holds this signature can take all that the order offers.')]
        : []),
      ...(returned.length > 0 && isDiverted ? [danger('Others get more of the price than you do.')] : []),
      ...(account && offerer !== account ? [caution(`This is an order of ${offerer}, not of your account.`)] : []),
    ],
  }
}

type Tree = Order | Tree[]

const ordersIn = (tree: Tree): Order[] => (Array.isArray(tree) ? tree.flatMap(ordersIn) : [tree])

/** A bulk order signs a tree of orders at once. Empty orders pad the tree to a power of two. */
function readBulk({ tree }: { tree: Tree }, { account }: ProtocolContext) {
  const orders = ordersIn(tree)
  const children = orders.map((order): Reading => {
    const intent = order.offer.length + order.consideration.length === 0 ? 'Empty order' : 'Order'
    const details = { intent, method: 'OrderComponents', trailingBytes: 0, children: [] }
    return { ...readOrder(order, account), ...details, ...builtInSource('Seaport') }
  })
  const deadline = largest(orders.map(({ endTime }) => endTime))
  return { intent: 'Place several orders on Seaport', fields: [], deadline, children }
}

const item = 'uint8 itemType,address token,uint256 identifierOrCriteria,uint256 startAmount,uint256 endAmount'

export const seaportOrder: Protocol = {
  name: 'Seaport',
  primaryType: 'OrderComponents',
  domainName: 'Seaport',
  // Seaport 1.1, 1.4, 1.5 and 1.6.
  verifiers: [
    '0x00000000006c3852cbEf3e08E8dF289169EdE581',
    '0x00000000000001ad428e4906aE43D8F9852d0dD6',
    '0x00000000000000ADc04C56Bf30aC9d3c0aAF14dC',
    '0x0000000000000068F116a894984e2DB1123eB395',
  ],
  structs: {
    OrderComponents:
      'address offerer,address zone,OfferItem[] offer,ConsiderationItem[] consideration,uint8 orderType,uint256 startTime,uint256 endTime,bytes32 zoneHash,uint256 salt,bytes32 conduitKey,uint256 counter',
    OfferItem: item,
    ConsiderationItem: `${item},address recipient`,
  },
  read: (order: Order, { account }: ProtocolContext) => ({ ...readOrder(order, account), deadline: order.endTime }),
}

export const seaportBulkOrder: Protocol = {
  ...seaportOrder,
  primaryType: 'BulkOrder',
  structs: { ...seaportOrder.structs, BulkOrder: /^OrderComponents(\[2\])+ tree$/ },
  read: readBulk,
}
