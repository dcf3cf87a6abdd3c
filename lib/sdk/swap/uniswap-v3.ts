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
import { wordOf } from '../../chain/tokens.ts'
import { probeAddress } from '../../simulate/probe.ts'
import { type Agreed, addressFrom, call, type View } from '../evidence.ts'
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
const firstAbi = parseAbi([
  'function exactInput((bytes, address, uint256, uint256, uint256)) payable',
  'function multicall(bytes[]) payable',
])
const secondAbi = parseAbi([
  'function exactInput((bytes, address, uint256, uint256)) payable',
  'function multicall(uint256 deadline, bytes[]) payable',
])

const feeTiers = [100, 500, 3000, 10_000]
/** Just inside TickMath's range, which is to say no limit. */
const lowestPrice = 4295128740n
const highestPrice = 1461446703485210103287273052203988822378723970341n

// Uniswap's Quoter is at an address that no directory vouches for, so its trick is done from a state override: start
// the swap, and revert with the amounts when the pool calls back to be paid. The input is the pool, then its calldata.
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
  const { value, sources } = await call(view, 'a Uniswap V3 quote', { to: probeAddress, data, overrides })
  if (!value.startsWith(callback) || value === callback) return undefined
  const owed = (index: number) => BigInt.asIntN(256, wordOf(slice(value, 4), index) ?? 0n)
  // A pool that runs dry takes only a part.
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

function encode(order: Order, isSecond: boolean): Hex {
  const { amountIn, minimum, recipient, deadline, paysNative, getsNative, fees = [] } = order
  const path = concatHex(
    order.path.flatMap((token, hop) => [
      token,
      ...fees.slice(hop, hop + 1).map((fee) => numberToHex(fee, { size: 3 })),
    ]),
  )
  // Each version's word for itself.
  const itself = isSecond ? numberToHex(2, { size: 20 }) : zeroAddress
  const payee = getsNative ? itself : recipient
  const swap = isSecond
    ? encodeFunctionData({ abi: secondAbi, functionName: 'exactInput', args: [[path, payee, amountIn, minimum]] })
    : encodeFunctionData({
        abi: firstAbi,
        functionName: 'exactInput',
        args: [[path, payee, deadline, amountIn, minimum]],
      })
  const calls = [
    swap,
    ...(getsNative ? [encodeFunctionData({ abi, functionName: 'unwrapWETH9', args: [minimum, recipient] })] : []),
    // What a pool does not take would stay in the router, for anyone.
    ...(paysNative ? [encodeFunctionData({ abi, functionName: 'refundETH' })] : []),
  ]
  if (isSecond) return encodeFunctionData({ abi: secondAbi, functionName: 'multicall', args: [deadline, calls] })
  return calls.length > 1 ? encodeFunctionData({ abi: firstAbi, functionName: 'multicall', args: [calls] }) : swap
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
