import { type Address, type Hex, size, slice } from 'viem'
import { toAsset } from '../../action/asset.ts'
import { type CallContext, decodersAt } from '../decoder.ts'
import { noMinimum } from '../effects.ts'
import { field, numbered } from '../fields.ts'
import { onChains } from '../known-contract.ts'
import { danger, type Field, OtherContract } from '../reading.ts'
import { defaultChains, deliveredTo, rawFields } from './shared.ts'

const settlement = decodersAt('CoW Protocol', {
  name: 'CoW Protocol',
  at: onChains(defaultChains, '0x9008D19f58AAbD9eD0D60971565AA8510560ab41'),
})

/** An order's id is its hash, its owner and its last second. */
function idFields(id: Hex, { checksum }: CallContext): Field[] {
  if (size(id) !== 56) throw new OtherContract(`The id of a CoW order has 56 bytes, and this has ${size(id)}.`)
  return [
    field.bytes('Hash of the order', slice(id, 0, 32)),
    field.time('Valid until', BigInt(slice(id, 52))),
    field.address('Owner', checksum(slice(id, 32, 52))),
  ]
}

const cancellation = 'Cancel a swap order'
const unseen = danger(
  'This signs an order by its hash, so Countersign cannot show what it sells, at what price, or for whom. It can take any token that you have allowed CoW Protocol to spend.',
)

const ethFlow = decodersAt('CoW Protocol', {
  name: 'CoW Protocol ETH Flow',
  at: {
    ...onChains(defaultChains, '0xbA3cB449bD2B4ADddBc894D8697F5170800EAdeC'),
    1: ['0xbA3cB449bD2B4ADddBc894D8697F5170800EAdeC', '0x40A50cf069e992AA4536211B23F286eF88752187'],
  },
})

const order =
  '(address buyToken, address receiver, uint256 sellAmount, uint256 buyAmount, bytes32 appData, uint256 feeAmount, uint32 validTo, bool partiallyFillable, int64 quoteId)'

type Order = { buyToken: Address; receiver: Address; sellAmount: bigint; buyAmount: bigint; validTo: number }

function orderFields({ buyToken, receiver, sellAmount, buyAmount, validTo, ...rest }: Order): Field[] {
  return [
    field.amount('If filled in full, at least', toAsset('erc20', buyToken), buyAmount),
    field.time('Valid until', BigInt(validTo)),
    field.amount('Sell', 'native', sellAmount),
    field.address('Recipient', receiver),
    ...rawFields('', rest),
  ]
}

export const cow = [
  settlement('invalidateOrder(bytes orderId)', ({ orderId }, _, context) => {
    const fields = idFields(orderId, context)
    return { intent: cancellation, summary: fields.slice(0, 1), fields }
  }),

  settlement('setPreSignature(bytes orderId, bool isSigned)', ({ orderId, isSigned }, _, context) => {
    const fields = [...idFields(orderId, context), field.flag('Signed', isSigned)]
    const draft = { summary: fields.slice(0, 2), fields }
    if (!isSigned) return { ...draft, intent: cancellation }
    return { ...draft, intent: 'Place a swap order', cautions: [unseen], placesOrder: true }
  }),

  ethFlow(`createOrder(${order} order)`, ({ order }, { account }) => {
    const fields = orderFields(order)
    const { beneficiaries, cautions } = deliveredTo('The proceeds go', order.receiver, account)
    const filled = order.partiallyFillable ? 'Later, in whole or in part' : 'Later, in whole or not at all'
    return {
      intent: 'Place a swap order',
      paysForRecord: true,
      payment: { label: 'Sell, with the fee', exact: true },
      summary: [...fields.slice(0, 2), field.text('Filled', filled)],
      fields,
      // Nothing arrives in this transaction, so only the policy's test for a missing minimum can use this.
      looseLimits: order.buyAmount <= 1n ? [{ kind: 'receive', amount: order.buyAmount }] : [],
      beneficiaries,
      cautions: [...cautions, ...(order.buyAmount === 0n ? [noMinimum] : [])],
    }
  }),

  ethFlow(`invalidateOrder(${order} order)`, ({ order }) => ({ intent: cancellation, fields: orderFields(order) })),
  ethFlow(`invalidateOrdersIgnoringNotAllowed(${order}[] orders)`, ({ orders }) => ({
    intent: 'Cancel swap orders',
    fields: numbered(orders, orderFields),
  })),
]
