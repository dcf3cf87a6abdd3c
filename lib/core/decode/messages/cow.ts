import { type Address, type Hex, zeroAddress, zeroHash } from 'viem'
import { toAsset } from '../../action/asset.ts'
import { quote } from '../../action/parse.ts'
import { lossCautions, receives, recipient, sends } from '../effects.ts'
import { field } from '../fields.ts'
import { caution, opaque } from '../reading.ts'
import type { Protocol, ProtocolContext } from './draft.ts'
import { amountCautions, divertedProceeds, filledInPart } from './orders.ts'

type Order = {
  sellToken: Address
  buyToken: Address
  receiver: Address
  sellAmount: bigint
  buyAmount: bigint
  validTo: bigint
  appData: Hex
  feeAmount: bigint
  kind: string
  partiallyFillable: boolean
  sellTokenBalance: string
  buyTokenBalance: string
}

const nativeMarker = '0xEeeeeEeeeEeEeeEeEeEeeEEEeeeeEeeeeeeeEEeE'

function requireOneOf(name: string, word: string, known: string[]): void {
  if (!known.includes(word))
    throw opaque(`The ${name} of this CoW order is ${quote(word)}, and not ${known.join(' or ')}.`)
}

function read(order: Order, { account }: ProtocolContext) {
  const { sellAmount, buyAmount, feeAmount, receiver, kind, partiallyFillable } = order
  requireOneOf('kind', kind, ['sell', 'buy'])
  requireOneOf('sellTokenBalance', order.sellTokenBalance, ['erc20', 'external', 'internal'])
  requireOneOf('buyTokenBalance', order.buyTokenBalance, ['erc20', 'internal'])
  const sold = toAsset('erc20', order.sellToken)
  const bought = order.buyToken === nativeMarker ? 'native' : toAsset('erc20', order.buyToken)
  const to = receiver === zeroAddress ? account : receiver
  const isInVault = order.buyTokenBalance === 'internal'
  // An order that can be filled in part guarantees only a price, and no minimum amount.
  const isFirm = to && !partiallyFillable && !isInVault
  return {
    intent: 'Place a swap order',
    deadline: order.validTo,
    summary: [
      ...(isFirm ? [] : [field.amount('If filled in full, at least', bought, buyAmount)]),
      ...(feeAmount > 0n ? [field.amount('Fee, included', sold, feeAmount)] : []),
      partiallyFillable ? filledInPart : field.text('Filled', 'In whole or not at all'),
    ],
    fields: [
      field.amount(kind === 'sell' ? 'Sell' : 'Sell at most', sold, sellAmount),
      field.amount(kind === 'sell' ? 'Buy at least' : 'Buy', bought, buyAmount),
      field.amount('Fee', sold, feeAmount),
      receiver === zeroAddress ? field.text('Recipient', 'The signer') : field.address('Recipient', receiver),
      field.time('Valid until', order.validTo),
      field.flag('Can be filled in part', partiallyFillable),
      field.text('Sold from', order.sellTokenBalance),
      field.text('Bought into', order.buyTokenBalance),
    ],
    unexplained: order.appData === zeroHash ? [] : [field.bytes('Hash of the app data', order.appData)],
    limits: [
      sends(sold, sellAmount + feeAmount, kind === 'sell' && !partiallyFillable),
      ...(isFirm ? [receives(bought, buyAmount, to, kind === 'buy')] : []),
    ],
    beneficiaries: to ? [recipient(to)] : [],
    cautions: [
      ...amountCautions(sellAmount + feeAmount, buyAmount),
      ...(account && to !== account ? [divertedProceeds] : []),
      ...(isInVault ? [caution("The proceeds go to a balance inside Balancer's vault, and not to the wallet.")] : []),
      ...(to ? lossCautions(bought, to) : []),
    ],
  }
}

export const cowOrder: Protocol = {
  name: 'CoW Protocol',
  primaryType: 'Order',
  domainName: 'Gnosis Protocol',
  verifiers: ['0x9008D19f58AAbD9eD0D60971565AA8510560ab41'],
  structs: {
    Order:
      'address sellToken,address buyToken,address receiver,uint256 sellAmount,uint256 buyAmount,uint32 validTo,bytes32 appData,uint256 feeAmount,string kind,bool partiallyFillable,string sellTokenBalance,string buyTokenBalance',
  },
  read,
}
