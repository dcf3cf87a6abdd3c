import { concatHex, maxUint256, parseEther, toHex } from 'viem'
import { afterAll, afterEach, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest'
import { delegate, enforcers } from '../../../lib/core/action/guard/contracts.ts'
import { delegateIn, guardedSteps, guardedWallet, settled, startGuardedChain } from '../../support/guard.js'
import { password } from '../../support/hosted.js'
import { startProxy } from '../../support/proxy.js'
import { taughtWallet } from '../../support/taught.js'

let chain, account, scope, snapshot

beforeAll(async () => {
  chain = await startGuardedChain()
  account = chain.accounts[0]
  scope = { chainId: chain.id, account }
})
afterAll(() => chain.stop())
beforeEach(async () => {
  snapshot = await chain.rpc('evm_snapshot')
})
afterEach(async () => {
  // Automining would mine what is pending in the background, during the revert.
  await chain.mine()
  await chain.setAutomine(true)
  await chain.rpc('evm_revert', [snapshot])
})

async function setCode(address, code) {
  await chain.rpc('anvil_setCode', [address, code])
  await chain.mine()
}
const designator = (address) => concatHex(['0xef0100', address])
const batchIn = async (wallet) => wallet.sendCalls([chain.approve(), await chain.swap()])
const balanceOf = (address) => chain.publicClient.getBalance({ address })

async function sendMax(wallet, to) {
  const amount = await wallet.owner('send.max', { ...scope, to })
  const { id } = await wallet.owner('send.review', { ...scope, to, amount })
  return { id, amount: parseEther(amount) }
}

async function approveNext(wallet, id) {
  const card = await Promise.race([wallet.nextCard(), settled(wallet, id)])
  expect(card.refusal).toBeUndefined()
  await wallet.approve(card)
  return settled(wallet, id)
}

test('the status follows a change from its card to its block, and asking twice queues one card', async () => {
  const wallet = await taughtWallet(chain)
  const status = () => wallet.owner('guard.status', scope)
  expect(await status()).toEqual({ isOn: false, lacking: [] })
  const [{ id }, second] = await Promise.all([wallet.owner('guard.turnOn', scope), wallet.owner('guard.turnOn', scope)])
  expect(second.id).toBe(id)
  expect((await status()).pending).toEqual({ id, turnsOn: true, isSent: false })
  await expect(wallet.owner('guard.remove', scope)).rejects.toThrow('is under way')

  await chain.setAutomine(false)
  await wallet.approve(await wallet.nextCard())
  expect(await status()).toEqual({ isOn: false, lacking: [], pending: { id, turnsOn: true, isSent: true } })
  expect(await wallet.owner('guard.turnOn', scope)).toEqual({ id })
  expect(await wallet.all('reviews')).toHaveLength(1)
  await expect.poll(chain.sent).toHaveLength(1)
  await chain.mine()
  await settled(wallet, id)
  expect(await status()).toEqual({ isOn: true, lacking: [], delegate: delegate.address })
})

test.each(['guard.status', 'guard.turnOn', 'guard.remove'])(
  "%s is for the wallet's own accounts and chains",
  async (type) => {
    const wallet = await taughtWallet(chain)
    for (const other of [{ account: chain.accounts[5] }, { chainId: 5 }])
      await expect(wallet.owner(type, { ...scope, ...other })).rejects.toMatchObject({ code: -32602 })
    expect(await wallet.all('reviews')).toEqual([])
  },
)

test.each([
  ['the delegation is gone', () => setCode(account, '0x')],
  ['the delegation is foreign', () => setCode(account, designator(chain.addresses.weth))],
  ['an enforcer is missing', () => setCode(enforcers.erc20.address, '0x')],
])('when %s, turning the guard off is a way out that costs nothing', async (_, damage) => {
  const wallet = await guardedWallet(chain)
  await damage()
  await expect(batchIn(wallet)).rejects.toMatchObject({ data: { reason: 'GUARD_UNAVAILABLE' } })
  await chain.rpc('anvil_setBalance', [account, '0x0'])
  await expect(wallet.owner('guard.turnOff', scope)).rejects.toThrow('needs your password')
  await wallet.owner('guard.turnOff', scope, password)
  expect(await chain.sent()).toHaveLength(1)

  await chain.rpc('anvil_setBalance', [account, toHex(parseEther('1'))])
  await chain.mine()
  const review = await wallet.carryOut(batchIn(wallet))
  expect([review.state, review.delivery.transactions.length]).toEqual(['reconciled', 2])
})

test('a guard that is in place is turned off only by removing its delegation', async () => {
  const wallet = await guardedWallet(chain)
  await expect(wallet.owner('guard.turnOff', scope, password)).rejects.toThrow('remove its delegation')
  expect(await wallet.owner('guard.setting', scope)).toEqual({ isOn: true })
})

test('the balances tell any delegation, and take no further call for it', async () => {
  const rpc = await startProxy(chain.url)
  onTestFinished(() => rpc.stop())
  const wallet = await taughtWallet(chain, { rpcUrls: [rpc.url] })
  const delegation = async () => (await wallet.owner('assets.balances', scope)).delegation
  expect(await delegation()).toEqual({ lacking: [] })
  await setCode(account, designator(chain.addresses.weth))
  expect(await delegation()).toEqual({ delegate: chain.addresses.weth, lacking: [] })
  await setCode(account, designator(delegate.address))
  await setCode(enforcers.time.address, '0x00')
  expect(await delegation()).toEqual({ delegate: delegate.address, lacking: [enforcers.time.name] })
  expect(rpc.callsTo('eth_getCode')).toEqual([])
})

test("a guarded account's Max reaches another of the wallet's delegated accounts, with more than 21,000 gas", async () => {
  const wallet = await guardedWallet(chain)
  const { address: other } = await wallet.owner('accounts.derive', { index: 1 })
  await delegateIn(wallet, chain, 'guard.turnOn', other)
  const before = await balanceOf(other)
  const { id, amount } = await sendMax(wallet, other)
  const review = await approveNext(wallet, id)
  expect(await balanceOf(other)).toBe(before + amount)
  expect((await chain.receipt(review.delivery.transactions[0].hash)).gasUsed).toBeGreaterThan(21_000n)
  expect(await balanceOf(account)).toBeLessThan(parseEther('0.001'))
})

test('Max leaves room for the checks around a payment to a contract that pays a token back', async () => {
  const wallet = await guardedWallet(chain)
  const seller = chain.accounts[6]
  // Whatever it is sent, it calls usdc.transfer(caller, 1).
  const storeCalldata = '0x63a9059cbb60e01b600052336004526001602452'
  await setCode(seller, concatHex([storeCalldata, '0x6000600060446000600073', chain.addresses.usdc, '0x5af100']))
  await chain.send({ ...chain.transfer({ to: seller }), from: chain.deployer })
  const review = await approveNext(wallet, (await sendMax(wallet, seller)).id)
  expect(review.state).toBe('reconciled')
  expect(await guardedSteps(chain, review.delivery.transactions[0].hash)).toBeDefined()
})

test.each([
  ['a guarded batch', async (wallet) => void batchIn(wallet)],
  ['a removal', (wallet) => wallet.owner('guard.remove', scope)],
])('Max leaves the whole signed fee of %s that is pending', async (_, request) => {
  const wallet = await guardedWallet(chain)
  await chain.send(chain.approve({ amount: maxUint256 }))
  const max = async () => parseEther(await wallet.owner('send.max', { ...scope, to: chain.accounts[5] }))
  const alone = await max()
  await chain.setAutomine(false)
  await request(wallet)
  await wallet.approve(await wallet.nextCard())
  await expect.poll(chain.sent).toHaveLength(2)
  const { gas, maxFeePerGas } = await chain.publicClient.getTransaction({ hash: (await chain.sent())[1] })
  expect(alone - (await max())).toBe(gas * maxFeePerGas)
})

test('Max can follow a delegation that has no card yet', async () => {
  const wallet = await taughtWallet(chain)
  wallet.dapp.send(chain.pay())
  const first = await wallet.nextCard()
  const turningOn = await wallet.owner('guard.turnOn', scope)
  const { id } = await sendMax(wallet, chain.accounts[5])
  await wallet.owner('queue.reject', { id: first.id })
  await approveNext(wallet, turningOn.id)
  expect((await approveNext(wallet, id)).state).toBe('reconciled')
})

test('a reset keeps a guard that is in place, and forgets one that a reverted chain has lost', async () => {
  const before = await chain.rpc('evm_snapshot')
  const wallet = await guardedWallet(chain)
  await wallet.owner('activity.reset')
  expect(await wallet.owner('guard.setting', scope)).toEqual({ isOn: true })
  await chain.rpc('evm_revert', [before])
  await wallet.owner('activity.reset')
  expect(await wallet.owner('guard.setting', scope)).toEqual({ isOn: false })
  expect((await wallet.carryOut(batchIn(wallet))).state).toBe('reconciled')
})
