import { type Address, type Hex, zeroAddress } from 'viem'
import type { CallContext, CallInput } from '../../decoder.ts'
import { type KnownContract, onChains } from '../../known-contract.ts'
import { innerSwap } from '../aggregators/inner-swap.ts'
import { layout, mainChains, rawRoute, routesAt } from '../trade/route.ts'
import { assetAt, type Delivery, spend, type Trade } from '../trade/trade.ts'
import { acrossDelivery } from './across.ts'

// The gateway runs the code that Socket has registered under a route's number, so no card promises a route's limits.

const contract: KnownContract = {
  name: 'Socket Gateway (Bungee)',
  at: onChains(mainChains, '0x3a23F943181408EAC424116Af7b7790c94Cb97a5'),
}
const gateway = routesAt('Socket', contract)

const pair = 'address sold, address bought, uint256 amount'
const swap = layout(`performAction(${pair}, address to, bytes32 metadata, bytes route)`)
const swapToGateway = layout(`performActionWithIn(${pair}, bytes32 metadata, bytes route)`)

const terms = 'uint256[] outputAndChain, uint32[] times, uint256 fee, bytes32 metadata'
const nativeViaAcross = layout(`bridgeNativeTo(uint256 amount, (address[] parties, address output, ${terms}) order)`)
const tokenViaAcross = layout(`bridgeERC20To(uint256 amount, (address[] parties, address[] tokens, ${terms}) order)`)

function viaAcross(
  { parties, outputAndChain }: { parties: readonly Address[]; outputAndChain: readonly bigint[] },
  outputToken?: Address,
): Delivery {
  const [[depositor, recipient], [outputAmount, chainId]] = [parties, outputAndChain]
  if (!depositor || !recipient || !outputToken || outputAmount === undefined || chainId === undefined) return {}
  return acrossDelivery({ depositor, recipient, outputToken, outputAmount, chainId, message: '0x' })
}

async function routed(data: Hex, call: CallInput, context: CallContext): Promise<Trade> {
  const [sale, native, token] = [swap(data, context), nativeViaAcross(data, context), tokenViaAcross(data, context)]
  if (native)
    return { spends: [spend(zeroAddress, native.amount)], delivery: viaAcross(native.order, native.order.output) }
  if (token) {
    const [input = zeroAddress, output] = token.order.tokens
    return { spends: [spend(input, token.amount, 'route')], delivery: viaAcross(token.order, output) }
  }
  if (!sale) return {}
  const { sold, bought, amount, to, route } = sale
  const { proceeds, parties } = await innerSwap({ calldata: route, asset: assetAt(bought), to }, call, context)
  return { spends: [spend(sold, amount, 'route')], proceeds, parties: [{ role: 'recipient', address: to }, ...parties] }
}

const charge = 'address feeTo, address feeToken, uint256 fee, uint32 routeId, bytes route'
const chargeThenSwap = layout(`takeFeesAndSwap((${charge}) request)`)
const chargeThenBridge = layout(`takeFeesAndBridge((${charge}) request)`)
const chargeThenBoth = layout(`takeFeeAndSwapAndBridge((${charge}, uint32 bridgeId, bytes bridge) request)`)

/** The terms of a bridge that follows a swap have no selector, so nothing shows which bridge's they are. */
async function charged(data: Hex, call: CallInput, context: CallContext): Promise<Trade> {
  const both = chargeThenBoth(data, context)
  const { request } = both ?? chargeThenSwap(data, context) ?? chargeThenBridge(data, context) ?? {}
  if (!request) return {}
  const { feeTo, feeToken, fee, route } = request
  const sale = swapToGateway(route, context)
  const trade = both
    ? { spends: sale ? [spend(sale.sold, sale.amount, 'route')] : [], delivery: {} }
    : await routed(route, call, context)
  return {
    ...trade,
    spends: trade.spends?.length ? [...trade.spends, spend(feeToken, fee, 'route')] : [],
    fees: [{ asset: assetAt(feeToken), amount: fee, to: feeTo }],
  }
}

export const socket = [
  gateway('executeRoute(uint32 routeId, bytes route)', ({ route }, call, context) => routed(route, call, context)),
  gateway('executeController((uint32 controllerId, bytes call) request)', ({ request }, call, context) =>
    charged(request.call, call, context),
  ),
  // A call may also start with a route's number, in four bytes, in place of a selector.
  rawRoute('Socket', contract, '0x0000', (data, call, context) => routed(`0x${data.slice(10)}`, call, context)),
]
