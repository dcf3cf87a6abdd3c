import { zeroAddress } from 'viem'
import { expect, test } from 'vitest'
import { countersign } from '../../support/command.js'
import { account, bob, encode } from '../decode/support.js'

const usdc = '0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48'
const weth = '0xC02aaA39b223FE8D0A0e5C4F27eAD9083C756Cc2'
const okxRouter = '0x5E1f62Dac767b0491e3CE72469C217365D5B48cC'

function explained(call) {
  const { stdout, stderr } = countersign(['explain', '-', '--json'], JSON.stringify({ chainId: 1, ...call }))
  expect(stderr).toBe('')
  return JSON.parse(stdout)
}

test.for([
  [weth, 'Unwrap'],
  [usdc, 'Call withdraw'],
  [bob, 'Call withdraw'],
])('withdraw(uint256) on %s is "%s"', ([to, intent]) => {
  expect(explained({ to, data: encode('withdraw(uint256)', [5n]) }).intent).toBe(intent)
})

test.for([
  [1, weth, false],
  [1, usdc, true],
  [31337, bob, false],
])('on chain %i, a V3 swap of %s that carries value leaves it unused: %s', ([chainId, tokenIn, isUnused]) => {
  const terms = [tokenIn, account, 3000, account, 10n ** 18n, 1n, 0n]
  const data = encode('exactInputSingle((address,address,uint24,address,uint256,uint256,uint160))', [terms])
  const { warnings } = explained({ chainId, from: account, to: bob, value: `${10n ** 18n}`, data })
  expect(warnings.some((text) => text.startsWith('Danger: Some of the value'))).toBe(isUnused)
})

test("a descriptor's minimum of an unnamed token has a unit, and a beneficiary of zero is explained", () => {
  const data = encode('unxswapTo(uint256,uint256,uint256,address,bytes32[])', [
    BigInt(usdc),
    10n ** 6n,
    7n,
    zeroAddress,
    [],
  ])
  expect(explained({ to: okxRouter, data }).fields).toEqual([
    { label: 'Beneficiary', value: `You, if this contract reads zero as the sender (${zeroAddress})` },
    { label: 'Amount to Send', value: '1 USDC' },
    { label: 'Minimum to Receive', value: '7 base units' },
  ])
})
