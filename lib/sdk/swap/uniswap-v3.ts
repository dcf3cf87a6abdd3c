import {
  type Address,
  concatHex,
  encodeFunctionData,
  type Hex,
  maxInt256,
  numberToHex,
  pad,
  parseAbi,
  slice,
  toFunctionSelector,
  zeroAddress,
} from 'viem'
import { wordOf } from '../../chain/rpc/tokens.ts'
import { probeAddress } from '../../chain/simulate/probe.ts'
import { type Agreed, addressFrom, callInTurn, type View } from '../evidence.ts'
import { bestOf, type Offer, type Order, type VenueOpener } from './venue.ts'

const abi = parseAbi([
  'function WETH9() view returns (address)',
  'function factory() view returns (address)',
  'function factoryV2() view returns (address)',
  'function getPool(address, address, uint24) view returns (address)',
  'function swap(address recipient, bool zeroForOne, int256 amount, uint160 priceLimit, bytes data)',
  'function unwrapWETH9(uint256, address) payable',
  'function refundETH() payable',
])

// SwapRouter has the deadline in each swap, and SwapRouter02 in the multicall around them.
const routerAbi = parseAbi([
  'function exactInput((bytes, address, uint256, uint256, uint256)) payable',
  'function multicall(bytes[]) payable',
])
const router02Abi = parseAbi([
  'function exactInput((bytes, address, uint256, uint256)) payable',
  'function multicall(uint256 deadline, bytes[]) payable',
])

const feeTiers: readonly number[] = [100, 500, 3000, 10_000]
/** These prices are just inside TickMath's range, so they set no price limit. */
const lowestPrice = 4295128740n
const highestPrice = 1461446703485210103287273052203988822378723970341n

// The directory does not vouch for Uniswap's Quoter, so this code does the same job from a state override. It starts
// the swap, and reverts with the amounts when the pool calls back for payment. Its input is the pool, then the
// calldata.
const quoterCode = concatHex([
  '0x366000600037', // 00: copy the input to memory
  '0x333214601057', // 06: if the caller is the origin, go to 10
  '0x366000fd', // 0c: this is the callback: revert with its input
  '0x5b6000600060203603602060006000515af150', // 10: call the pool with the rest of the input
  '0x3d600060003e3d6000f3', // 23: return what it reverted with
])
const callback = toFunctionSelector('uniswapV3SwapCallback(int256,int256,bytes)')

type Hop = { factory: Address; tokenIn: Address; tokenOut: Address; amountIn: bigint }

async function quotePool(view: View, { factory, tokenIn, tokenOut, amountIn }: Hop, fee: number) {
  const lookUp = encodeFunctionData({ abi, functionName: 'getPool', args: [tokenIn, tokenOut, fee] })
  const pool = await addressFrom(view, 'a Uniswap V3 pool', { to: factory, data: lookUp })
  if (!pool || amountIn > maxInt256) return undefined
  const zeroForOne = BigInt(tokenIn) < BigInt(tokenOut)
  const args = [probeAddress, zeroForOne, amountIn, zeroForOne ? lowestPrice : highestPrice, '0x'] as const
  const data = concatHex([pad(pool), encodeFunctionData({ abi, functionName: 'swap', args })])
  const overrides = { [probeAddress]: { code: quoterCode } }
  const { value, sources } = await callInTurn(view, 'a Uniswap V3 quote', { to: probeAddress, data, overrides })
  if (!value.startsWith(callback) || value === callback) return undefined
  const owed = (index: number) => BigInt.asIntN(256, wordOf(slice(value, 4), index) ?? 0n)
  // A pool that runs out of liquidity takes only part of the input, and such a quote is discarded.
  return owed(zeroForOne ? 0 : 1) === amountIn ? { fee, amountOut: -owed(zeroForOne ? 1 : 0), sources } : undefined
}

async function quotePath(
  view: View,
  factory: Address,
  path: Address[],
  amountIn: bigint,
): Promise<Agreed<Offer> | undefined> {
  const [tokenIn, tokenOut] = path
  if (!tokenIn || !tokenOut) return { value: { path, fees: [], amountOut: amountIn }, sources: [] }
  const pools = await Promise.all(feeTiers.map((fee) => quotePool(view, { factory, tokenIn, tokenOut, amountIn }, fee)))
  const best = bestOf(pools, ({ amountOut }) => amountOut)
  const rest = best && (await quotePath(view, factory, path.slice(1), best.amountOut))
  if (!rest) return undefined
  const { fees = [], amountOut } = rest.value
  return { value: { path, fees: [best.fee, ...fees], amountOut }, sources: best.sources }
}

function encode(order: Order, isRouter02: boolean): Hex {
  const { amountIn, minimum, recipient, deadline, paysNative, getsNative, fees = [] } = order
  const feeAfter = (hop: number) => fees.slice(hop, hop + 1).map((fee) => numberToHex(fee, { size: 3 }))
  const path = concatHex(order.path.flatMap((token, hop) => [token, ...feeAfter(hop)]))
  // As a recipient, address 2 means the router itself in SwapRouter02, and the zero address does in SwapRouter.
  const routerAlias = isRouter02 ? numberToHex(2, { size: 20 }) : zeroAddress
  const payee = getsNative ? routerAlias : recipient
  const swap = isRouter02
    ? encodeFunctionData({ abi: router02Abi, functionName: 'exactInput', args: [[path, payee, amountIn, minimum]] })
    : encodeFunctionData({
        abi: routerAbi,
        functionName: 'exactInput',
        args: [[path, payee, deadline, amountIn, minimum]],
      })
  const calls = [
    swap,
    ...(getsNative ? [encodeFunctionData({ abi, functionName: 'unwrapWETH9', args: [minimum, recipient] })] : []),
    // Without a refund, any ETH that the pool does not take would stay in the router, where anyone could claim it.
    ...(paysNative ? [encodeFunctionData({ abi, functionName: 'refundETH' })] : []),
  ]
  if (isRouter02) return encodeFunctionData({ abi: router02Abi, functionName: 'multicall', args: [deadline, calls] })
  return calls.length > 1 ? encodeFunctionData({ abi: routerAbi, functionName: 'multicall', args: [calls] }) : swap
}

export const openV3: VenueOpener = async (view, router) => {
  const [wrappedNative, factory, factoryV2] = await Promise.all(
    (['WETH9', 'factory', 'factoryV2'] as const).map((functionName) =>
      addressFrom(view, `the router at ${router}`, { to: router, data: encodeFunctionData({ abi, functionName }) }),
    ),
  )
  if (!wrappedNative || !factory) return undefined
  return {
    protocol: 'uniswap-v3',
    router,
    wrappedNative,
    offer: (path, amountIn) => quotePath(view, factory, path, amountIn),
    encode: (order) => encode(order, factoryV2 !== undefined),
  }
}
