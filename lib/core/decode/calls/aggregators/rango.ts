import { type Address, type Hex, zeroAddress } from 'viem'
import { textOf } from '../../bytes.ts'
import { chainWithId, nonEvm } from '../../chain-names.ts'
import { recipient } from '../../effects.ts'
import { onChains } from '../../known-contract.ts'
import { mainChains, routesAt } from '../trade/route.ts'
import { assetAt, type Delivery, type Fee, handler, spend, type Trade } from '../trade/trade.ts'

const route = routesAt('Rango', {
  name: 'Rango',
  at: onChains(mainChains, '0x69460570c93f9DE5E2edbC3052bf10125f0Ca22d'),
})

/** The older functions have three fees, and the later ones a list. */
type Fees =
  | { platformFee: bigint; executorFee: bigint; affiliateFee: bigint; affiliate: Address }
  | { fees: readonly { to: Address; amount: bigint }[]; totalFee: bigint }

function feesOf(request: Fees, token: Address): { fees: Fee[]; total: bigint } {
  const asset = assetAt(token)
  if ('fees' in request) return { fees: request.fees.map((fee) => ({ ...fee, asset })), total: request.totalFee }
  const { platformFee, executorFee, affiliateFee, affiliate } = request
  const fees = [
    { asset, amount: platformFee + executorFee },
    { asset, amount: affiliateFee, to: affiliate },
  ]
  return { fees, total: platformFee + executorFee + affiliateFee }
}

type Request = Fees & { fromToken: Address; toToken: Address; amountIn: bigint; least: bigint; isFeeOnInput: boolean }
type Step = { target: Address; fromToken: Address; toToken: Address; takesFromSender: boolean; amount: bigint }
type Swap = { request: Request; steps: readonly Step[] }

/** A fee on the input is taken on top of the amount, and a step may take more tokens of its own. */
function paymentsOf({ request, steps }: Swap): Trade {
  const { fromToken, toToken, amountIn, isFeeOnInput } = request
  const { fees, total } = feesOf(request, isFeeOnInput ? fromToken : toToken)
  const more = steps.filter(({ takesFromSender }) => takesFromSender).map((step) => spend(step.fromToken, step.amount))
  return { spends: [spend(fromToken, amountIn + (isFeeOnInput ? total : 0n)), ...more], fees }
}

/** Rango also uses a swap that buys nothing, to hand the money to a service that pays on another chain. */
function swap(args: Swap & { receiver: Address }): Trade {
  const { request, steps, receiver } = args
  const buys = request.least > 0n || steps.some(({ toToken }) => toToken === request.toToken && toToken !== zeroAddress)
  if (!buys)
    return { ...paymentsOf(args), parties: [recipient(receiver), ...steps.map(({ target }) => handler(target))] }
  const proceeds = { asset: assetAt(request.toToken), least: request.least, to: receiver, heldBy: 'contract' } as const
  return { ...paymentsOf(args), proceeds: [proceeds] }
}

/** Rango numbers these chains by the letters of their names. */
const otherChains = { 4346947: nonEvm('Bitcoin'), 1414680398: nonEvm('Tron'), 1279348289: nonEvm('Solana') }

type Bridge = { calls: readonly { target: Address }[]; recipient: Address; chainId: bigint }

/** The recipient and the chain only go into Rango's log. On another kind of chain, the log has just an address's start. */
function bridgeOf({ calls, recipient: to, chainId }: Bridge, bridged: Delivery['bridged']): Trade {
  const chain = chainWithId(chainId, otherChains)
  const start = chain.format && textOf(to.toLowerCase() as Hex)
  return {
    delivery: { chain, to: start ? { text: `${start}…` } : to, bridged, isStated: true },
    parties: calls.map(({ target }) => handler(target)),
  }
}

const thirds = 'uint256 platformFee, uint256 executorFee, uint256 affiliateFee, address affiliate'
const listed = '(address to, uint256 amount, uint8 kind)[] fees, uint256 totalFee'
const [opening, app] = [
  'address id, address fromToken, address toToken, uint256 amountIn',
  'uint16 appTag, string appName',
] as const
const request = `(${opening}, ${listed}, uint256 least, bool isFeeOnInput, ${app}) request` as const
const steps =
  '(address spender, address target, address fromToken, address toToken, bool takesFromSender, uint256 amount, bytes callData)[] steps'

/** The published source has a signed token fee, and the deployed facets may have an unsigned one. */
const bridgeRoutes = (['int256', 'uint256'] as const).flatMap((type) => {
  const bridge =
    `(uint8 id, (address target, address spender, bytes callData, uint256 amountAt, uint256 value, bool sendsAmount)[] calls, address recipient, uint256 chainId, bool hasMessage, bool hasSwap, uint256 nativeFee, ${type} tokenFee) bridge` as const
  return [
    route(`genericSwapAndBridge(${request}, ${steps}, ${bridge})`, (args: Swap & { bridge: Bridge }) => ({
      ...paymentsOf(args),
      ...bridgeOf(args.bridge, { asset: assetAt(args.request.toToken), amount: args.request.least }),
    })),
    route(
      `genericBridge(${bridge}, (address id, address token, uint256 amount, ${listed}, ${app}) request)`,
      (args) => {
        const { token, amount } = args.request
        const { fees, total } = feesOf(args.request, token)
        return {
          spends: [spend(token, amount + total)],
          fees,
          ...bridgeOf(args.bridge, { asset: assetAt(token), amount }),
        }
      },
    ),
  ]
})

export const rango = [
  route(
    `onChainSwaps((${opening}, ${thirds}, uint256 least, bool isFeeOnInput, ${app}) request, ${steps}, address receiver)`,
    swap,
  ),
  route(`onChainSwaps(${request}, ${steps}, address receiver)`, swap),
  ...bridgeRoutes,
]
