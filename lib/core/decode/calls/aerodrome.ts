import { type Address, type Hex, size, slice } from 'viem'
import { type CallDraft, decodersAt, type Read } from '../decoder.ts'
import { field } from '../fields.ts'
import type { KnownContract } from '../known-contract.ts'
import type { Field } from '../reading.ts'
import type { Ledger } from './router/ledger.ts'
import {
  badPath,
  maxHops,
  orAll,
  type RouterStep,
  resolveRecipient,
  swap as routerSwap,
  type StepTable,
  stepDefiner,
  token,
} from './router/steps.ts'
import { rawFields } from './shared.ts'
import { addLiquidity, removeLiquidity, swap } from './uniswap-v2.ts'
import { commands, executions } from './universal-router.ts'

// Aerodrome and Velodrome run the same code. Their routers are Uniswap's, with a choice of pools for each pair.

const protocol = 'Aerodrome and Velodrome'

const both = (name: string, onBase: Address[], onOptimism: Address[]): KnownContract[] => [
  { name: `Aerodrome ${name}`, at: { 8453: onBase } },
  { name: `Velodrome ${name}`, at: { 10: onOptimism } },
]

const decoder = decodersAt(
  protocol,
  ...both('Router', ['0xcF77a3Ba9A5CA399B7c97c74d54e5b1Beb874E43'], ['0xa062aE8A9c5e11aaA026fc2670B0D65cCc8B2858']),
)

type Routes = readonly { from: Address; to: Address }[]
type Swap = Omit<Parameters<ReturnType<typeof swap>>[0], 'path'> & { routes: Routes }

const pathOf = (routes: Routes) => routes.flatMap(({ from, to }, hop) => (hop === 0 ? [from, to] : [to]))

const swapTo =
  (output: 'token' | 'native') =>
  ({ routes, ...terms }: Swap): CallDraft => {
    const draft = swap('in', output)({ ...terms, path: pathOf(routes) })
    return { ...draft, fields: [...draft.fields, ...rawFields('routes', routes)] }
  }

const inPool =
  <Args>(read: Read<Args>): Read<Args & { isStable: boolean }> =>
  async (args, call, context) => {
    const draft = await read(args, call, context)
    return { ...draft, fields: [...draft.fields, field.text('Pool', args.isStable ? 'Stable' : 'Volatile')] }
  }

const delivery = 'address to, uint256 deadline'
const routed =
  `uint256 amountOut, (address from, address to, bool isStable, address factory)[] routes, ${delivery}` as const
const minimums = `uint256 minA, uint256 minB, ${delivery}` as const
const [ofTokens, ofNative] = ['address tokenA, address tokenB, bool isStable', 'address tokenA, bool isStable'] as const

const router = [
  ...(['', 'SupportingFeeOnTransferTokens'] as const).flatMap((taxed) => [
    decoder(`swapExactTokensForTokens${taxed}(uint256 amountIn, ${routed})`, swapTo('token')),
    decoder(`swapExactTokensForETH${taxed}(uint256 amountIn, ${routed})`, swapTo('native')),
    decoder(`swapExactETHForTokens${taxed}(${routed})`, swapTo('token')),
    decoder(
      `removeLiquidityETH${taxed}(${ofNative}, uint256 liquidity, ${minimums})`,
      inPool(removeLiquidity(taxed !== '')),
    ),
  ]),
  decoder(`addLiquidity(${ofTokens}, uint256 maxA, uint256 maxB, ${minimums})`, inPool(addLiquidity)),
  decoder(`addLiquidityETH(${ofNative}, uint256 maxA, ${minimums})`, inPool(addLiquidity)),
  decoder(`removeLiquidity(${ofTokens}, uint256 liquidity, ${minimums})`, inPool(removeLiquidity())),
]

const command = stepDefiner<Ledger>()

type Command = { recipient: Address; amountIn: bigint; amountOut: bigint; bySender: boolean }

function swapThrough(version: 'V2' | 'V3', tokens: Address[], terms: Command, more: Field[], ledger: Ledger) {
  const amountIn = orAll(terms.amountIn)
  const [first] = tokens
  if (version === 'V2' && amountIn === 0n && first) ledger.takeFromPool(token(first))
  return routerSwap(ledger, {
    exact: 'in',
    route: { version, tokens, fees: [] },
    amountIn,
    amountOut: terms.amountOut,
    payer: terms.bySender ? 'sender' : 'router',
    destination: resolveRecipient(terms.recipient, ledger),
    more,
  })
}

/** Between each two tokens of a path are three bytes that choose a concentrated pool, or one for any other. */
const alongPath = (version: 'V2' | 'V3') => (terms: Command & { path: Hex; onUniswap?: boolean }, ledger: Ledger) => {
  const { path, onUniswap } = terms
  const stride = version === 'V3' ? 23 : 21
  const hops = (size(path) - 20) / stride
  if (!Number.isInteger(hops) || hops < 1 || hops > maxHops || (onUniswap && version === 'V2')) throw badPath()
  const tokens = Array.from({ length: hops + 1 }, (_, hop) =>
    ledger.checksum(slice(path, stride * hop, stride * hop + 20)),
  )
  return swapThrough(version, tokens, terms, rawFields('', { path, onUniswap }), ledger)
}

const swapped = 'address recipient, uint256 amountIn, uint256 amountOut'
const flagged = `${swapped}, bytes path, bool bySender, bool onUniswap` as const

/** Sweeping, paying, permits, wrapping and unwrapping are as in Uniswap's router. */
const sharedCommands: StepTable<Ledger> = {
  ...Object.fromEntries(Object.entries(commands).filter(([code]) => [4, 5, 6, 10, 11, 12].includes(Number(code)))),
  0: [
    command(`V3_SWAP_EXACT_IN(${swapped}, bytes path, bool bySender)`, alongPath('V3')),
    command(`V3_SWAP_EXACT_IN(${flagged})`, alongPath('V3')),
  ],
}

const universal = (v2Swap: RouterStep<Ledger>, ...addresses: [onBase: Address[], onOptimism: Address[]]) =>
  executions(decodersAt(protocol, ...both('Universal Router', ...addresses)), { ...sharedCommands, 8: v2Swap })

export const aerodrome = [
  ...router,
  ...universal(
    command(
      `V2_SWAP_EXACT_IN(${swapped}, (address from, address to, bool isStable)[] routes, bool bySender)`,
      (terms, ledger) => swapThrough('V2', pathOf(terms.routes), terms, rawFields('routes', terms.routes), ledger),
    ),
    ['0x6Cb442acF35158D5eDa88fe602221b67B400Be3E'],
    ['0x4bF3E32de155359D1D75e8B474b66848221142fc'],
  ),
  ...universal(
    command(`V2_SWAP_EXACT_IN(${flagged})`, alongPath('V2')),
    ['0x6Df1c91424F79E40E33B1A48F0687B666bE71075', '0x01D40099fCD87C018969B0e8D4aB1633Fb34763C'],
    ['0x01D40099fCD87C018969B0e8D4aB1633Fb34763C'],
  ),
]
