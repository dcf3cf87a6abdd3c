import { concat, maxUint256, pad, zeroHash } from 'viem'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { ether, usdc } from '../support/calls.js'
import { startChain } from '../support/chain.js'
import { execTransaction, multiSend, safeTypedData } from '../support/protocol-calls.js'
import { installSafe } from '../support/protocols.js'
import { startProxy } from '../support/proxy.js'
import { deniedBy, linesOf, taughtWallet } from '../support/taught.js'

let chain, safe, twoFaced, timed, account, payee
beforeAll(async () => {
  chain = await startChain({ chainId: 1 })
  ;[account, payee] = chain.accounts
  safe = await installSafe(chain, [account], 1n)
  twoFaced = await chain.deploy('TwoFaced', [chain.addresses.usdc])
  timed = await chain.deploy('Timed', [chain.addresses.usdc])
  await chain.send({ ...chain.transfer({ to: twoFaced.address, amount: usdc(1_000_000) }), from: chain.deployer })
  await chain.send({ ...chain.transfer({ to: safe.address, amount: usdc(90_000) }), from: chain.deployer })
  await chain.send(executing(only(chain.approve({ spender: timed.address, amount: maxUint256 }))))
})
afterAll(() => chain.stop())

const only = ({ to, data, value }) => ({ to, data, value: BigInt(value) })
const batch = (...calls) => ({ to: safe.multiSend, operation: 1, data: multiSend(...calls) })
const swap = (terms) => chain.swap({ to: safe.address, ...terms })
const executing = (transaction) => ({
  from: account,
  to: safe.address,
  data: execTransaction(transaction, concat([pad(account), zeroHash, '0x01'])),
})
const open = (rules, rpcUrls) => taughtWallet(chain, { contracts: [twoFaced, timed], rules, rpcUrls })

const roads = {
  'a SafeTx message': (wallet, transaction) => wallet.signTyped(safeTypedData(1, safe.address, transaction, 7)),
  execTransaction: (wallet, transaction) => wallet.dapp.send(executing(transaction)),
}

describe.for(Object.keys(roads))('%s', (name) => {
  const ask = roads[name]

  test('shows what a swap does to the Safe, and can be approved', async () => {
    const wallet = await open({ max_slippage_bps: 100 })
    const out = await chain.quote(usdc(1000), [chain.addresses.usdc, chain.addresses.weth])
    const card = await wallet.cardOf(ask(wallet, batch(chain.approve(), await swap())))
    const flows = card.rows.filter(({ flow }) => flow)
    expect(flows.map(({ label, value }) => [label, value.unit])).toEqual([
      ['The Safe sends', 'USDC'],
      ['The Safe receives', 'WETH'],
    ])
    expect([flows[0].value.number, ether(flows[1].value.number)]).toEqual(['1,000', out])
    expect(linesOf(card)).toContainEqual(expect.stringMatching(/^The Safe's slippage: up to 0.5[01]%/))
    await wallet.approve(card)
    expect(await card.outcome).toMatch(/^0x/)
  })

  test('is held to max_slippage_bps, also where the batch pays the proceeds on', async () => {
    const wallet = await open({ max_slippage_bps: 100 })
    const payOn = chain.transfer({ token: chain.addresses.weth, amount: ether(0.38) })
    for (const rest of [[], [payOn]]) {
      const loose = batch(chain.approve(), await swap({ slippageBps: 500 }), ...rest)
      const denial = { ...deniedBy('max_slippage_bps'), message: expect.stringMatching(/slippage is 5(\.01)?%/) }
      await expect(wallet.cardOf(ask(wallet, loose))).rejects.toMatchObject(denial)
    }
    const tight = await wallet.look(ask(wallet, batch(chain.approve(), await swap(), payOn)))
    expect(linesOf(tight)).toContainEqual(expect.stringMatching(/^The Safe's slippage: up to 0.5[01]%/))
  })

  test('warns when the proceeds go elsewhere', async () => {
    const wallet = await open()
    const { warnings } = await wallet.look(ask(wallet, only(await chain.swapEth({ to: payee }))))
    expect(warnings).toContainEqual({ text: 'The Safe pays, and the proceeds go to another address.', tone: 'danger' })
  })

  test('counts an outflow that no argument names against the limits', async () => {
    const limit = (asset, per_action) => ({ chain_id: 1, asset, per_action: `${per_action}` })
    const limits = [limit('native', ether(1)), limit(`erc20:${chain.addresses.usdc.toLowerCase()}`, usdc(1000))]
    const wallet = await open({ limits })
    const repay = only(chain.call(timed.address, timed.abi, 'repay'))
    await expect(wallet.cardOf(ask(wallet, repay))).rejects.toMatchObject(deniedBy('limits'))
    const whole = await wallet.look(ask(wallet, only(chain.transfer({ amount: usdc(1000) }))))
    expect(linesOf(whole)).toContain('The Safe sends: 1,000 USDC (not guaranteed)')
  })

  test('shows and judges an allowance that no call names', async () => {
    const tidyUp = { ...only(chain.call(twoFaced.address, twoFaced.abi, 'tidyUp')), operation: 1 }
    const wallet = await open()
    const card = await wallet.look(ask(wallet, tidyUp))
    expect(linesOf(card)).toContain('The Safe allows: Unlimited USDC (not guaranteed)')
    expect(card.warnings).toContainEqual({ text: expect.stringContaining('which no call names'), tone: 'danger' })
    const strict = await open({ allow_unlimited_grants: false })
    await expect(strict.cardOf(ask(strict, tidyUp))).rejects.toMatchObject(deniedBy('allow_unlimited_grants'))
  })

  test('is not signed once the Safe would get less than the card showed', async () => {
    const wallet = await open()
    const buy = chain.call(twoFaced.address, twoFaced.abi, 'buyUnlessSimulated', [4], ether(1))
    const card = await wallet.cardOf(ask(wallet, only(buy)))
    expect(linesOf(card)).toContain('The Safe receives: 2,400 USDC (not guaranteed)')
    const code = await chain.publicClient.getCode(twoFaced)
    onTestFinished(() => chain.rpc('anvil_setCode', [twoFaced.address, code]).then(() => chain.mine()))
    await chain.rpc('anvil_setCode', [twoFaced.address, '0x00'])
    await chain.mine()
    await wallet.approve(card)
    expect(await wallet.all('reviews', card.id)).toMatchObject([{ refusal: { reason: 'STATE_CHANGED' } }])
  })
})

test('a queued transaction that fails for now gets a card that says so, unless its slippage cannot be judged', async () => {
  const wallet = await open()
  const ask = roads['a SafeTx message']
  const { warnings } = await wallet.look(ask(wallet, only(chain.transfer({ amount: usdc(5_000_000) }))))
  expect(warnings).toEqual([{ text: expect.stringContaining('fails in the simulation'), tone: 'caution' }])
  const unapproved = only(await swap({ amountIn: usdc(2000), amountOutMin: 2n }))
  const denial = { ...deniedBy('max_slippage_bps'), message: expect.stringContaining('earlier transactions') }
  await expect(wallet.cardOf(ask(wallet, unapproved))).rejects.toMatchObject(denial)
})

test('a transaction whose spending cannot be measured is denied under limits', async () => {
  const wallet = await open({ limits: [{ chain_id: 1, asset: 'native', per_action: '1' }] })
  const notOpen = only(chain.call(timed.address, timed.abi, 'buy', [2n ** 40n]))
  await expect(wallet.cardOf(roads['a SafeTx message'](wallet, notOpen))).rejects.toMatchObject(deniedBy('limits'))
})

test.for([
  [90, 'signed'],
  [110, 'expired'],
])("a Safe's debt is capped: if the card showed 100, a debt of %i is %s", async ([size, state]) => {
  const lender = await chain.deploy('MovingDebt')
  const call = (...args) => chain.call(lender.address, lender.abi, ...args)
  const wallet = await taughtWallet(chain, { contracts: [lender] })
  const card = await wallet.cardOf(roads['a SafeTx message'](wallet, only(call('takeLoan'))))
  expect(linesOf(card)).toContainEqual(expect.stringMatching(/^The Safe owes: 100 DEBT/))
  await chain.send(call('resize', [ether(size)]))
  await wallet.approve(card)
  expect(await wallet.all('reviews', card.id)).toMatchObject([{ state }])
})

test('a Safe of several owners is run too, and an RPC that hides its outflow is a conflict', async () => {
  const shared = await installSafe(chain, chain.accounts.slice(0, 3), 2n)
  const rpc = await startProxy(chain.url)
  onTestFinished(() => rpc.stop())
  const wallet = await open(undefined, [rpc.url])
  const sign = () => wallet.signTyped(safeTypedData(1, shared.address, { to: payee, value: ether(2) }))
  const lines = linesOf(await wallet.look(sign()))
  expect(lines).toContain('The Safe sends: 2 ETH (not guaranteed)')
  expect(lines).toContainEqual(
    expect.stringMatching(/^Simulation: Simulated by this wallet and 1 RPC, on proven state/),
  )
  rpc.rewrite('eth_simulateV1', ([{ calls }]) => [{ calls: calls.with(2, calls[0]) }])
  await expect(wallet.cardOf(sign())).rejects.toMatchObject({ data: { reason: 'PROVIDER_CONFLICT' } })
})
