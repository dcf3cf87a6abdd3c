import { parseEther, toHex, zeroAddress } from 'viem'
import { expect, test } from 'vitest'
import { draftPayment, largestAmount } from '../../../lib/portfolio/payment.ts'
import { mintToken, stageChain } from './support.js'

const stage = stageChain()
const payment = (change) => ({ account: stage.chain.accounts[0], to: stage.chain.accounts[1], ...change })
const callFor = async (change, amount) => (await draftPayment(await stage.view(), payment(change), amount)).call
const max = async (change) => largestAmount(await stage.view(), payment(change))

test('an amount is counted in the decimals that the contract gives, or else in base units', async () => {
  const { chain } = stage
  const early = await mintToken(chain, 'EarlyToken', [], 5000n)
  expect(await callFor({}, '1,5')).toEqual({ target: chain.accounts[1], value: parseEther('1.5'), calldata: '0x' })
  const calldataOf = async (token, amount) => (await callFor({ token }, amount)).calldata
  expect(await calldataOf(chain.addresses.usdc, '1 000,25')).toBe(chain.transfer({ amount: 1_000_250_000n }).data)
  expect(await calldataOf(early, '12')).toBe(chain.transfer({ amount: 12n }).data)
  await expect(calldataOf(early, '1.5')).rejects.toThrow('whole units')
})

test('refuses what could only be a mistake', async () => {
  const { usdc, router } = stage.chain.addresses
  await expect(callFor({}, '0')).rejects.toThrow('above zero')
  await expect(callFor({ token: usdc }, '100000.01')).rejects.toThrow("more than this account's 100,000 USDC")
  await expect(callFor({ to: zeroAddress }, '1')).rejects.toThrow('zero address')
  await expect(callFor({ to: usdc, token: usdc }, '1')).rejects.toThrow("token's own contract")
  await expect(callFor({ token: router }, '1')).rejects.toThrow('gives no balance')
})

test('Max is all of a token, and leaves the fee of the native asset', async () => {
  const { chain } = stage
  expect(await max({ token: chain.addresses.usdc })).toBe('100000')
  const kept = async (to) => parseEther('10000') - parseEther(await max({ to }))
  const plain = await kept(chain.accounts[1])
  expect(plain).toBeGreaterThan(21_000n * (await chain.publicClient.getGasPrice()))
  expect(plain).toBeLessThan(parseEther('0.001'))
  // A recipient that stores what it was paid: CALLVALUE, PUSH0, SSTORE.
  await chain.rpc('anvil_setCode', [chain.accounts[5], '0x345f55'])
  await chain.mine()
  expect(await kept(chain.accounts[5])).toBeGreaterThan(2n * plain)
})

test('Max names the cause when nothing can be sent', async () => {
  const { chain } = stage
  await expect(max({ token: chain.addresses.weth })).rejects.toThrow('This account has 0 WETH.')
  await chain.rpc('anvil_setBalance', [chain.accounts[3], toHex(1000)])
  await chain.mine()
  await expect(max({ account: chain.accounts[3] })).rejects.toThrow('does not cover the network fee')
})
