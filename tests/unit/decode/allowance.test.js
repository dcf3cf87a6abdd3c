import { concat } from 'viem'
import { expect, test } from 'vitest'
import { permit2Address } from '../../../lib/core/action/asset.ts'
import { isLowerable, lowerAllowance } from '../../../lib/core/decode/allowance.ts'
import { bob, encode, nft, read, usdc } from './support.js'

const erc20 = (amount) => encode('approve(address,uint256)', [bob, amount])
const permit2 = (amount) => encode('approve(address,address,uint160,uint48)', [usdc, bob, amount, 900])
const transfer = encode('transfer(address,uint256)', [bob, 1000n])

test.each([erc20, permit2])('lowering changes only the amount', (approve) => {
  expect(lowerAllowance(concat([approve(1000n), '0xc0ffee']), 5n)).toBe(concat([approve(5n), '0xc0ffee']))
})

test.each([
  ['a higher amount', erc20(1000n), 1001n],
  ['a negative amount', erc20(1000n), -1n],
  ['a transfer', transfer, 5n],
  ['short calldata', erc20(1000n).slice(0, -2), 1n],
])('%s lowers nothing', (_, calldata, amount) => {
  expect(lowerAllowance(calldata, amount)).toBeUndefined()
})

test.each([
  ['an ERC-20 approval', usdc, erc20(1n), true],
  ['a Permit2 approval', permit2Address, permit2(1n), true],
  ['a revocation', usdc, erc20(0n), false],
  ['an NFT approval', nft, erc20(1n), false],
  ['a transfer', usdc, transfer, false],
])('isLowerable of %s', async (_, target, calldata, expected) => {
  expect(isLowerable(await read(target, calldata))).toBe(expected)
})
