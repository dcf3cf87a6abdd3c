import type { Address } from 'viem'
import { type Asset, collectionOf, isFungible } from '../../../action/asset.ts'
import { largest, smaller, sum } from '../../../action/simulation.ts'
import type { CallDraft } from '../../decoder.ts'
import { receives, recipient, sends } from '../../effects.ts'
import { field } from '../../fields.ts'
import { assetOf } from '../../messages/seaport.ts'
import { type Beneficiary, danger } from '../../reading.ts'
import { goesElsewhere } from '../shared.ts'
import { type OfferItem, type Order, widened } from './orders.ts'

// What filling or matching orders does to the sender.

/** An amount moves from its start to its end value over time, so it is known only to lie between the two. */
type Lot = { asset: Asset; least: bigint; most: bigint }
type Payment = Lot & { to: Address | undefined }

function lotOf(item: OfferItem, { numerator = 1n, denominator = 1n }: Order): Lot {
  const share = (amount: bigint) => (denominator === 0n ? 0n : (amount * numerator) / denominator)
  const [start, end] = [share(item.startAmount), share(item.endAmount)]
  return { asset: assetOf(widened(item)), least: smaller(start, end), most: largest([start, end]) }
}

const offeredIn = (order: Order) => order.terms.offer.map((item) => lotOf(item, order))
const askedIn = (order: Order): Payment[] =>
  order.terms.consideration.map((item) => ({ ...lotOf(item, order), to: item.recipient }))

const totalOf = (lots: Lot[], asset: Asset, bound: 'least' | 'most') =>
  sum(lots.filter((lot) => lot.asset === asset).map((lot) => lot[bound]))
const assetsIn = (lots: Lot[]) => [...new Set(lots.map(({ asset }) => asset))]

/**
 * Seaport fills what is left of a partly filled order, which may be less than was asked for. An order with a single
 * unit in it cannot shrink. A contract's order is made anew by that contract.
 */
function isFixedInSize(order: Order): boolean {
  const { orderType } = order.terms
  const hasOneUnit = [...offeredIn(order), ...askedIn(order)].some(({ least, most }) => least === 1n && most === 1n)
  return orderType < 4 && (orderType % 2 === 0 || hasOneUnit)
}

/** `given` leaves the sender. `paid` is every delivery, whoever makes it. `isSure` if each must be made in full. */
export type Trade = { orders: Order[]; given: Lot[]; paid: Payment[]; isSure: boolean; receiver: Address | undefined }

/** The sender pays all that the orders ask for, and `receiver` gets all that they offer. */
export function filling(orders: Order[], receiver: Address | undefined, maySkip: boolean): Trade {
  const asked = orders.flatMap(askedIn)
  const offered = orders.flatMap(offeredIn).map((lot) => ({ ...lot, to: receiver }))
  return {
    orders,
    given: asked,
    paid: [...offered, ...asked],
    isSure: !maySkip && orders.every(isFixedInSize),
    receiver,
  }
}

/** The orders pay each other. The sender's own need no signature, and `receiver` gets whatever nobody asked for. */
export function matching(orders: Order[], receiver: Address | undefined, account: Address | undefined): Trade {
  const [offered, asked] = [orders.flatMap(offeredIn), orders.flatMap(askedIn)]
  const surplus = assetsIn(offered).flatMap((asset) => {
    const least = totalOf(offered, asset, 'least') - totalOf(asked, asset, 'most')
    const most = totalOf(offered, asset, 'most') - totalOf(asked, asset, 'least')
    return most > 0n && asset !== 'native' ? [{ asset, least: largest([least]), most, to: receiver }] : []
  })
  const given = orders.filter(({ terms }) => terms.offerer === account).flatMap(offeredIn)
  return { orders, given, paid: [...surplus, ...asked], isSure: orders.every(isFixedInSize), receiver }
}

function partiesOf({ orders, paid, receiver }: Trade, account: Address | undefined): Beneficiary[] {
  const payees = new Set(paid.flatMap(({ to }) => to ?? []))
  return [...payees].map((address) => {
    if (address === account || address === receiver) return recipient(address)
    const own = orders.filter(({ terms }) => terms.offerer === address).flatMap(offeredIn)
    const getsItems = paid.some(({ to, asset }) => to === address && !isFungible(asset))
    const sells = own.some(({ asset }) => !isFungible(asset))
    const other = getsItems ? undefined : 'Also paid'
    return { ...recipient(address), label: own.length === 0 ? other : sells ? 'Seller' : 'Buyer' }
  })
}

function limitsOf({ orders, given, paid, isSure }: Trade, account: Address | undefined, value: bigint) {
  const isNamed = ({ asset }: Lot) => isFungible(asset) || asset !== collectionOf(asset)
  const gained = paid.filter(({ to }) => to === account)
  // The call's value bounds the native asset. A fee out of proceeds that may shrink shrinks with them.
  const sent = assetsIn(given.filter(isNamed)).filter(
    (asset) => asset !== 'native' && (isSure || totalOf(gained, asset, 'most') === 0n),
  )
  const limits = sent.map((asset) => sends(asset, totalOf(given, asset, 'most'), true))
  if (!isSure) return limits
  const offers = new Set(
    orders.flatMap((order) => offeredIn(order).map(({ asset }) => `${order.terms.offerer} ${asset}`)),
  )
  const receipts = paid.filter(isNamed).flatMap(({ asset, least, to }) => {
    // A payment to another is stated only where the sender makes it, and where the payee's balance shows it.
    const isFromSender = sent.includes(asset) || (asset === 'native' && value > 0n)
    const isStated = to === account || (isFromSender && !offers.has(`${to} ${asset}`))
    return to && least > 0n && isStated ? [receives(asset, least, to, true)] : []
  })
  return [...limits, ...receipts]
}

export function tradeDraft(trade: Trade, account: Address | undefined, value: bigint): Omit<CallDraft, 'fields'> {
  const { given, paid, receiver, isSure } = trade
  const hasItems = (lots: Lot[]) => lots.some(({ asset, most }) => !isFungible(asset) && most > 0n)
  const gained = paid.filter(({ to, most }) => to === account && most > 0n)
  const isDiverted = receiver !== account && paid.some(({ to }) => to === receiver)
  const [buys, sells] = [hasItems(paid.filter(({ to }) => to === receiver || to === account)), hasItems(given)]
  const kept = (asset: Asset) => totalOf(gained, asset, 'least') - totalOf(given, asset, 'most')
  const others = paid.filter(({ to }) => to !== account)
  const getsNothing = (given.length > 0 || value > 0n) && assetsIn(gained).every((asset) => kept(asset) <= 0n)
  const isOutpaid = sells && !buys && assetsIn(gained).some((asset) => totalOf(others, asset, 'most') > kept(asset))
  const shortfall = getsNothing
    ? [danger('You give, and these orders promise you nothing in return.')]
    : isOutpaid
      ? [danger('Others get more of the price than you do.')]
      : []
  return {
    intent: `${buys === sells ? 'Trade' : buys ? 'Buy' : 'Sell'} on Seaport`,
    // Seaport returns the value that it does not use.
    payment: { label: 'Value sent', exact: true },
    limits: limitsOf(trade, account, value),
    beneficiaries: partiesOf(trade, account),
    summary: isSure
      ? []
      : [field.text('Filled', 'As far as the orders are still open. You pay only for what is filled.')],
    cautions: account ? (isDiverted ? goesElsewhere('What the orders offer goes', receiver, account) : shortfall) : [],
  }
}
