import type { Address, Hex } from 'viem'
import { chainWithId, solana } from '../../chain-names.ts'
import { onChains } from '../../known-contract.ts'
import { mainChains, routesAt, tradeIn } from '../trade/route.ts'
import { assetAt, handler, spend, surplusCollector, type Trade } from '../trade/trade.ts'

const source = routesAt('deBridge', {
  name: 'deBridge DLN Source',
  at: onChains(mainChains, '0xeF4fB24aD0916217251F553c0596F8Edc630EB66'),
})

const forwarder = routesAt('deBridge', {
  name: 'deBridge Forwarder',
  at: onChains(mainChains, '0x663DC15D3C1aC63ff12E45Ab68FeA3F0a883C251'),
})

type Order = { token: Address; amount: bigint; takeAmount: bigint; chainId: bigint } & Record<
  'takeToken' | 'to' | 'authority' | 'externalCall' | 'refundTo',
  Hex
>

/** The order's authority can cancel it, and chooses who is refunded unless the order fixes that. */
function create({ order }: { order: Order }): Trade {
  return {
    spends: [spend(order.token, order.amount, 'route')],
    delivery: {
      chain: chainWithId(order.chainId, { 7565164: solana }),
      to: order.to,
      due: { token: order.takeToken, amount: order.takeAmount },
      refundTo: order.refundTo === '0x' ? order.authority : order.refundTo,
      runsCall: order.externalCall !== '0x',
    },
  }
}

const order =
  '(address token, uint256 amount, bytes takeToken, uint256 takeAmount, uint256 chainId, bytes to, address patcher, bytes authority, bytes taker, bytes externalCall, bytes refundTo) order'
const referral = 'bytes affiliateFee, uint32 referralCode, bytes permit'

const orders = [
  source(`createOrder(${order}, ${referral})`, create),
  source(`createSaltedOrder(${order}, uint64 salt, ${referral}, bytes metadata)`, create),
]

export const deBridge = [
  ...orders,
  forwarder(
    'strictlySwapAndCall(address token, uint256 amount, bytes permit, address exchange, bytes route, address bought, uint256 least, address surplusTo, address target, bytes order)',
    async ({ token, amount, bought, least, surplusTo, target, order }, call, context) => {
      const inner = await tradeIn(orders, { ...call, target, calldata: order }, context)
      return {
        spends: [spend(token, amount, 'route')],
        delivery: { ...inner?.delivery, bridged: { asset: assetAt(bought), amount: least } },
        parties: [handler(target), surplusCollector(surplusTo)],
      }
    },
  ),
]
