import { expect, test } from 'vitest'
import { limitNamed } from '../../../lib/core/decode/names.ts'
import { forwardedSlippage } from '../../../lib/core/policy/slippage.ts'
import { call, evidenceOf, moved, step, swap, wethAsset } from '../action/support.js'
import { bob, encode, router } from '../decode/support.js'

const minimums =
  'minReturn _minAmountOut amountOutMinimum min_dy minBuyAmount minTotalAmountOut _min_mint_amount minShares'
test.for([...minimums.split(' '), 'Minimum to Receive', 'Min OUSG Received'])('%s names a minimum output', (name) => {
  expect(limitNamed(name)).toBe('receive')
})

test.for([
  'mintAmount',
  'Minted shares',
  'minTimeout',
  'minFinalityThreshold',
  'amountOut',
  'payoutAdmin',
  'amountAMin',
])('%s names no limit', (name) => {
  expect(limitNamed(name)).toBeUndefined()
})

test.for([
  [995n, 50],
  [1n, 9990],
])('a swap that Multicall3 sends, with a minimum of %s out of 1000, has %i bps of slippage', async ([least, bps]) => {
  const calldata = encode('aggregate((address,bytes)[])', [[[router, swap({ least }).calldata]]])
  expect(forwardedSlippage(await evidenceOf(call(bob, calldata, step([moved(wethAsset, 1000n)]))))).toBe(bps)
})
