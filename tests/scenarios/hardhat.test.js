import { createPublicClient, encodeFunctionData, getAddress, http, toHex } from 'viem'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { isAmsterdam } from '../../lib/chain/rpc/amsterdam.ts'
import { checkHeader } from '../../lib/chain/rpc/header.ts'
import { deployGuard } from '../../lib/testing/guard.ts'
import { artifact } from '../support/artifacts.js'
import { ether } from '../support/calls.js'
import { guardedSteps, guardedWallet } from '../support/guard.js'
import { hasHardhat, startHardhat } from '../support/hardhat.js'
import { linesOf, taughtWallet } from '../support/taught.js'
import { eventually } from './stage.js'

// Hardhat is a second implementation of Amsterdam's headers, proofs and transfer logs. Its gas prices are still Osaka's.

describe.skipIf(!hasHardhat())("on Hardhat's Amsterdam", () => {
  const systemAddress = `0x${'f'.repeat(39)}e`
  let chain
  let rpc
  let account
  let payee
  let weth

  beforeAll(async () => {
    const hardhat = await startHardhat()
    const client = createPublicClient({ transport: http(hardhat.url, { retryCount: 0 }) })
    rpc = (method, ...params) => client.request({ method, params })
    const accounts = (await rpc('eth_accounts')).map((each) => getAddress(each))
    chain = { ...hardhat, publicClient: client, accounts, addressBook: [] }
    account = accounts[0]
    payee = accounts[1]
    const hash = await rpc('eth_sendTransaction', { from: accounts[9], data: artifact('WETH9').bytecode })
    weth = getAddress((await rpc('eth_getTransactionReceipt', hash)).contractAddress)
    chain.addressBook.push({ chain_id: chain.id, address: weth, name: 'WETH' })
  })
  afterAll(() => chain?.stop())

  const wethCall = (functionName, args, value = 0n) => ({
    from: account,
    to: weth,
    data: encodeFunctionData({ abi: artifact('WETH9').abi, functionName, args }),
    value: toHex(value),
  })

  /** Sends through the wallet, and mines a block that also holds whatever `meanwhile` sends. */
  async function reconciled(wallet, transaction, meanwhile) {
    await rpc('evm_setAutomine', false)
    const card = await wallet.cardOf(wallet.dapp.send(transaction))
    expect(linesOf(card).join('\n')).toContain('on proven state')
    await wallet.approve(card)
    const hash = await card.outcome
    await meanwhile?.()
    await rpc('evm_mine')
    const review = async () => (await wallet.all('reviews', card.id))[0]
    await eventually(review).toMatchObject({ state: 'reconciled', reconciliation: { verdict: 'within' } })
    return rpc('eth_getTransactionReceipt', hash)
  }

  test('a header has its hash, and one with another slot number is forged', async () => {
    const block = await rpc('eth_getBlockByNumber', 'latest', false)
    expect(isAmsterdam({ header: checkHeader(block, block.hash) })).toBe(true)
    expect(checkHeader({ ...block, slotNumber: '0x99' }, block.hash)).toBe('false')
  })

  test('ETH that is paid, wrapped and unwrapped is within its bounds, in blocks that move other ETH', async () => {
    const wallet = await taughtWallet(chain)
    const payment = { from: account, to: payee, value: toHex(ether(1)) }
    const spend = (from) => () => rpc('eth_sendTransaction', { from, to: chain.accounts[2], value: toHex(ether(5)) })
    const receipts = [
      await reconciled(wallet, payment, spend(payee)),
      await reconciled(wallet, wethCall('deposit', [], ether(2))),
      await reconciled(wallet, wethCall('withdraw', [ether(2)]), spend(account)),
    ]
    expect(receipts.map(({ logs }) => logs[0].address)).toEqual(Array(3).fill(systemAddress))
    expect(await wallet.journal()).not.toMatch(/f{39}e/i)
  })

  test('an empty call gets the gas that Hardhat still asks for', async () => {
    const receipt = await reconciled(await taughtWallet(chain), { from: account, to: account })
    expect(Number(receipt.gasUsed)).toBe(21_000)
  })

  test('deployGuard works here, and a guarded batch is one transaction within its bounds', async () => {
    await rpc('evm_setAutomine', true)
    await deployGuard(chain.url)
    const wallet = await guardedWallet(chain)
    const review = await wallet.carryOut(
      wallet.sendCalls([wethCall('deposit', [], ether(3)), wethCall('transfer', [payee, ether(1)])]),
    )
    expect(review).toMatchObject({ state: 'reconciled', reconciliation: { verdict: 'within' } })
    expect(review.delivery.transactions).toHaveLength(1)
    const { calls, hooks } = await guardedSteps(chain, review.delivery.transactions[0].hash)
    expect(calls).toHaveLength(2)
    expect(hooks.length).toBeGreaterThan(1)
  })
})
