import { parseAbiItem } from 'viem'
import { expect, test } from 'vitest'
import { readByAbi } from '../../../lib/core/decode/by-abi.ts'
import { evidenceFrom } from '../../../lib/core/decode/fit.ts'
import { priceSlippage } from '../../../lib/core/policy/slippage.ts'
import { readRoute } from './routes-support.js'
import { account, asset, bob, cautioned, encode, read, router, usdc, weth } from './support.js'

/** The account pays 1,000 of one token, and gains `gain` of another. */
function evidenceOf(reading, gain) {
  const movements = [
    { asset: asset('erc20', usdc), holder: account, change: -1000n },
    ...(gain ? [{ asset: asset('erc20', weth), holder: account, change: gain }] : []),
  ]
  return evidenceFrom(account, [reading], { steps: [{ movements, grants: [] }] }, [])
}
const slippageOf = (reading, gain) => priceSlippage(evidenceOf(reading, gain))

function taught(signature, args) {
  const call = { account, target: router, value: 0n, calldata: encode(signature, args) }
  return readByAbi(call, { item: parseAbiItem(`function ${signature}`), source: 'An ABI', voucher: 'owner' })
}

test.each([
  ["a Curve pool's", () => read(router, encode('exchange(int128,int128,uint256,uint256)', [0n, 1n, 1000n, 990n]))],
  [
    "Binance Wallet's",
    () =>
      readRoute('Binance Wallet Router', 'proxySwapV2', {
        from: BigInt(usdc),
        to: BigInt(weth),
        amount: 1000n,
        least: 990n,
      }),
  ],
])('%s swap has no minimum if it returns nothing or dust, but may take a fee after its check', async (_, decode) => {
  const reading = await decode()
  expect([0n, 1n, 980n, 1000n].map((gain) => slippageOf(reading, gain))).toEqual([10_000, 10_000, 0, 100])
  expect(evidenceOf(reading, 0n).readings[0].cautions).toContainEqual(
    cautioned('does not return the minimum', 'danger'),
  )
})

test("a taught ABI's swap that returns nothing has no minimum", () => {
  const reading = taught('swapTokens(uint256 amountIn, uint256 amountOutMin)', [1000n, 990n])
  expect([0n, 1000n].map((gain) => slippageOf(reading, gain))).toEqual([10_000, 100])
})

test.each([
  ['createOrder(uint256 amountOutMin)', [990n]],
  ['swapAndStake(uint256 amountOutMin)', [990n]],
  ['swap(uint256 amountOutMin, uint256 dstChainId)', [990n, 10n]],
  ['swap(uint256 amountOutMin, address friend)', [990n, bob]],
])('%s may pay later, elsewhere or to someone who is not measured', (signature, args) => {
  expect(slippageOf(taught(signature, args), 0n)).toBe(0)
})
