import { type Address, type Hex, zeroAddress } from 'viem'
import { chainNumbered, nonEvm, solana } from '../../chain-names.ts'
import type { CallContext, CallInput } from '../../decoder.ts'
import { onChains } from '../../known-contract.ts'
import { layout, mainChains, routesAt } from '../trade/route.ts'
import { assetAt, type Delivery, spend, type Trade } from '../trade/trade.ts'
import { cctpDomain } from './cctp.ts'

const forwarder = routesAt('Mayan', {
  name: 'Mayan Forwarder',
  at: onChains(mainChains, '0x337685fdaB40D39bd02028545a4FfA7D287cC3E2'),
})

const wormholeChain = chainNumbered('Wormhole chain', {
  ...{ 2: 1, 4: 56, 5: 137, 6: 43114, 23: 42161, 24: 10, 30: 8453, 38: 59144, 44: 130, 47: 999, 48: 143, 52: 146 },
  ...{ 1: solana, 13: nonEvm('TON'), 21: nonEvm('Sui'), 22: nonEvm('Aptos') },
})

const input = 'address token, uint256 amount'
const fees = 'uint64 gasDrop, uint64 cancelFee, uint64 refundFee, uint64 deadline'
const auction = 'uint8 referrerBps, uint8 auctionMode, bytes32 random'
const swift =
  `(bytes32 trader, bytes32 tokenOut, uint64 least, ${fees}, bytes32 to, uint16 chain, bytes32 referrer, ${auction}) order` as const
const swiftV2 =
  `(uint8 payloadType, bytes32 trader, bytes32 to, uint16 chain, bytes32 referrer, bytes32 tokenOut, uint64 least, ${fees}, ${auction}) order, bytes payload` as const

type Order = { to: Hex; chain: number; tokenOut: Hex; least: bigint; trader?: Hex }

const orders: ((data: Hex, context: CallContext) => { order: Order; payload?: Hex } | undefined)[] = [
  layout(`createOrderWithEth(${swift})`),
  layout(`createOrderWithToken(${input}, ${swift})`),
  layout(`createOrderWithEth(${swiftV2})`),
  layout(`createOrderWithToken(${input}, ${swiftV2})`),
  layout(
    `createOrder((${input}, uint64 gasDrop, bytes32 to, uint16 chain, bytes32 tokenOut, uint64 least, uint64 deadline, uint64 redeemFee, bytes32 referrer, uint8 referrerBps) order)`,
  ),
]

const transfer = layout(
  `bridgeWithFee(${input}, uint64 redeemFee, uint64 gasDrop, bytes32 to, uint32 domain, uint8 payloadType, bytes payload)`,
)

/** Reads the call that Mayan's forwarder passes to one of Mayan's protocols. Any other names no recipient. */
export function mayanDelivery(data: Hex, context: CallContext): Delivery {
  const plain = transfer(data, context)
  if (plain)
    return { chain: cctpDomain(plain.domain), to: plain.to, fee: plain.redeemFee, runsCall: plain.payload !== '0x' }
  const { order, payload = '0x' } = orders.map((read) => read(data, context)).find(Boolean) ?? {}
  if (!order) return {}
  const due = { token: order.tokenOut, amount: order.least, maxDecimals: 8 }
  return { chain: wormholeChain(order.chain), to: order.to, due, refundTo: order.trader, runsCall: payload !== '0x' }
}

type Forward = { token?: Address; amount?: bigint; order: Hex; middleToken?: Address; middleLeast?: bigint }

function forward(args: Forward, call: CallInput, context: CallContext): Trade {
  const { token = zeroAddress, amount = call.value, order, middleToken, middleLeast = 0n } = args
  const bridged = { asset: assetAt(middleToken ?? token), amount: middleToken ? middleLeast : amount }
  return { spends: [spend(token, amount, 'route')], delivery: { ...mayanDelivery(order, context), bridged } }
}

const permitted = `${input}, (uint256 value, uint256 deadline, uint8 v, bytes32 r, bytes32 s) permit` as const
const swap = 'address exchange, bytes route, address middleToken, uint256 middleLeast'
const protocol = 'address protocol, bytes order'

export const mayan = [
  forwarder(`forwardEth(${protocol})`, forward),
  forwarder(`forwardERC20(${permitted}, ${protocol})`, forward),
  forwarder(`swapAndForwardEth(uint256 amount, ${swap}, ${protocol})`, forward),
  forwarder(`swapAndForwardERC20(${permitted}, ${swap}, ${protocol})`, forward),
]
