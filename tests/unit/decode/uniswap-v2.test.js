import { createRequire } from 'node:module'
import { encodeFunctionData, pad, toFunctionSignature } from 'viem'
import { expect, test } from 'vitest'
import { account, asset, bob, cautioned, read, receive, refusal, router, send, shown, usdc, weth } from './support.js'

const { abi } = createRequire(import.meta.url)('@uniswap/v2-periphery/build/UniswapV2Router02.json')
const functions = abi.filter(({ type, stateMutability }) => type === 'function' && /payable/.test(stateMutability))

// Keyed by the names in the maker's ABI, so that an argument read from the wrong place shows.
const values = {
  amountIn: 1000n,
  amountInMax: 1010n,
  amountOut: 42n,
  amountOutMin: 41n,
  path: [usdc, weth],
  to: bob,
  deadline: 1800000000n,
  token: usdc,
  tokenA: usdc,
  tokenB: weth,
  amountADesired: 500n,
  amountBDesired: 20n,
  amountTokenDesired: 500n,
  amountAMin: 490n,
  amountBMin: 19n,
  amountTokenMin: 490n,
  amountETHMin: 19n,
  liquidity: 99n,
  approveMax: false,
  v: 27,
  r: pad('0x01'),
  s: pad('0x02'),
}

function readFunction(name, changes = {}) {
  const item = functions.find((one) => one.name === name)
  const args = item.inputs.map((input) => changes[input.name] ?? values[input.name])
  return read(router, encodeFunctionData({ abi: [item], args }), item.stateMutability === 'payable' ? 7n : 0n)
}

const [a, b] = [asset('erc20', usdc), asset('erc20', weth)]
const atLeast = (what, amount) => receive(what, amount, bob, false)
const taxed = 'SupportingFeeOnTransferTokens'

const limits = {
  swapExactTokensForTokens: [send(a, 1000n), atLeast(b, 41n)],
  swapExactTokensForETH: [send(a, 1000n), atLeast('native', 41n)],
  swapExactETHForTokens: [send('native', 7n), atLeast(b, 41n)],
  [`swapExactTokensForTokens${taxed}`]: [send(a, 1000n), atLeast(b, 41n)],
  [`swapExactTokensForETH${taxed}`]: [send(a, 1000n), atLeast('native', 41n)],
  [`swapExactETHForTokens${taxed}`]: [send('native', 7n), atLeast(b, 41n)],
  swapTokensForExactTokens: [send(a, 1010n, false), receive(b, 42n, bob)],
  swapTokensForExactETH: [send(a, 1010n, false), receive('native', 42n, bob)],
  swapETHForExactTokens: [send('native', 7n, false), receive(b, 42n, bob)],
  addLiquidity: [send(a, 500n, false), send(b, 20n, false)],
  addLiquidityETH: [send('native', 7n, false), send(a, 500n, false)],
  removeLiquidity: [atLeast(a, 490n), atLeast(b, 19n)],
  removeLiquidityWithPermit: [atLeast(a, 490n), atLeast(b, 19n)],
  removeLiquidityETH: [atLeast(a, 490n), atLeast('native', 19n)],
  removeLiquidityETHWithPermit: [atLeast(a, 490n), atLeast('native', 19n)],
  [`removeLiquidityETH${taxed}`]: [atLeast('native', 19n)],
  [`removeLiquidityETHWithPermit${taxed}`]: [atLeast('native', 19n)],
}

test.each(functions)('$name has the limits that the router enforces', async (item) => {
  const reading = await readFunction(item.name)
  expect(reading.method).toBe(toFunctionSignature(item))
  expect(reading.limits).toEqual(limits[item.name])
  expect(reading.beneficiaries).toEqual([{ role: 'recipient', address: bob }])
  expect(reading.cautions).toEqual([])
})

test('a swap shows every argument', async () => {
  const reading = await readFunction('swapExactTokensForTokens', { path: [usdc, account, weth] })
  expect(reading.intent).toBe('Swap')
  expect(shown(reading.fields)).toEqual({
    Send: [1000n, a],
    'Receive at least': [41n, b],
    'Path 1': a,
    'Path 2': asset('erc20', account),
    'Path 3': b,
    Recipient: bob,
    Deadline: 1800000000n,
  })
})

test('a swap with no minimum keeps its zero limit, and says so', async () => {
  const { limits, cautions } = await readFunction('swapExactTokensForTokens', { amountOutMin: 0n })
  expect(limits[1]).toEqual(atLeast(b, 0n))
  expect(cautions).toEqual([cautioned('This swap sets no minimum, so it can return nothing at all.')])
})

test.each([[[]], [[usdc]]])('the path %j is opaque', async (path) => {
  await expect(readFunction('swapExactETHForTokens', { path })).rejects.toMatchObject(refusal('fewer than two tokens'))
})

test('approveMax makes the router a spender', async () => {
  const { beneficiaries, cautions } = await readFunction('removeLiquidityWithPermit', { approveMax: true })
  expect(beneficiaries).toContainEqual({ role: 'spender', address: router })
  expect(cautions).toEqual([cautioned("The router keeps an unlimited allowance on the pool's token.")])
})
