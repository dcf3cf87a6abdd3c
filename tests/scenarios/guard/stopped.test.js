import { maxUint256, parseGwei, toHex, zeroAddress } from 'viem'
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { usdc } from '../../support/calls.js'
import { guardedWallet, settled, startGuardedChain } from '../../support/guard.js'
import { startProxy } from '../../support/proxy.js'

let chain
let shop
let gem

const tricks = { payLess: 0, takeMore: 1, takeOther: 2, revert: 3 }
const miner = '0x00000000000000000000000000000000000c0ffe'

function plan(trick, { isFlipped = false, number = 0n, time = 0n, coinbase = zeroAddress } = {}) {
  const call = chain.call(shop.address, shop.abi, 'plan', [tricks[trick], isFlipped, number, time, coinbase])
  return { ...call, from: chain.deployer, gas: toHex(2e5) }
}

beforeAll(async () => {
  chain = await startGuardedChain()
  gem = await chain.deploy('Token', ['Gem', 'GEM', 6])
  shop = await chain.deploy('ParExchange', [chain.addresses.usdc, gem.address, chain.addresses.dai])
  await chain.send({ ...chain.call(gem.address, gem.abi, 'mint', [shop.address, usdc(1e6)]), from: chain.deployer })
  await chain.send(chain.approve({ spender: shop.address, amount: maxUint256 }))
})
afterEach(async () => {
  await chain.setAutomine(true)
  await chain.rpc('anvil_setCoinbase', [zeroAddress])
  await chain.send(plan('payLess'))
})
afterAll(() => chain.stop())

/** A guarded wallet whose RPC lacks these methods. `send` leaves an honest-looking trade waiting in the pool. */
async function start(lacking = []) {
  const rpc = await startProxy(chain.url)
  onTestFinished(() => rpc.stop())
  const wallet = await guardedWallet(chain, { contracts: [shop], rpcUrls: [rpc.url] })
  const trade = chain.call(shop.address, shop.abi, 'trade', [usdc(100)])
  async function send(calls = [trade]) {
    await chain.setAutomine(false)
    const outcome = wallet.sendCalls(calls)
    const card = await wallet.cardOf(outcome)
    await wallet.approve(card)
    await outcome
    rpc.fail(({ method }) => lacking.includes(method), { error: { code: -32601, message: 'Method not found' } })
    return card
  }
  async function causeOf({ id }) {
    await chain.mine()
    expect((await settled(wallet, id)).failure.reason).toBe('REVERTED')
    const { items } = await wallet.owner('activity.list', { account: chain.accounts[0] })
    return items.find((item) => item.id === id).cause
  }
  return { wallet, rpc, trade, send, causeOf }
}

const ahead = (transaction) => {
  const fee = toHex(parseGwei('500'))
  return chain.rpc('eth_sendTransaction', [{ ...transaction, maxFeePerGas: fee, maxPriorityFeePerGas: fee }])
}

/** Mines the plan while the wallet's transaction is held back, and then gives that back to the pool. */
async function inEarlierBlock(wallet, { id }, transaction) {
  const [{ delivery }] = await wallet.all('reviews', id)
  const [{ hash, raw }] = delivery.transactions
  await chain.rpc('anvil_dropTransaction', [hash])
  await ahead(transaction)
  await chain.mine()
  await chain.rpc('eth_sendRawTransaction', [raw]).catch(() => undefined)
}

const triggers = {
  'a switch in an earlier block': (...sent) => inEarlierBlock(...sent, plan('payLess', { isFlipped: true })),
  'a switch earlier in the same block': () => ahead(plan('payLess', { isFlipped: true })),
  async "the block's number"(...sent) {
    await inEarlierBlock(...sent, plan('payLess', { number: (await chain.publicClient.getBlockNumber()) + 2n }))
  },
  async "the block's time"(...sent) {
    const time = (await chain.publicClient.getBlock()).timestamp + 4n
    await inEarlierBlock(...sent, plan('payLess', { time }))
    await chain.rpc('evm_setNextBlockTimestamp', [toHex(time)])
  },
  async 'the coinbase'(...sent) {
    await inEarlierBlock(...sent, plan('payLess', { coinbase: miner }))
    await chain.rpc('anvil_setCoinbase', [miner])
  },
}

const paidLess = /^The guard stopped it: the account would have received less than 100 GEM.*Only the network fee/

describe('on an RPC that gives no traces', () => {
  test.each(Object.keys(triggers))('a contract that pays less on %s is named as the cause', async (trigger) => {
    const { wallet, send, causeOf } = await start(['debug_traceTransaction'])
    const card = await send()
    await triggers[trigger](wallet, card)
    expect(await causeOf(card)).toMatch(paidLess)
  })
})

test("the wallet's own EVM finds the cause where an RPC neither traces nor simulates", async () => {
  const { send, causeOf } = await start(['debug_traceTransaction', 'eth_simulateV1'])
  const card = await send()
  await ahead(plan('payLess', { isFlipped: true }))
  expect(await causeOf(card)).toMatch(paidLess)
})

test('a trace gives the cause, which the window and the journal are told as well', async () => {
  const { wallet, rpc, send, causeOf } = await start()
  const card = await send()
  await ahead(plan('takeMore', { isFlipped: true }))
  const simulations = rpc.callsTo('eth_simulateV1').length
  const said = /The guard stopped it: more than 100 USDC[^:]* would have left the account/
  expect(await causeOf(card)).toMatch(said)
  expect(rpc.callsTo('eth_simulateV1')).toHaveLength(simulations)
  const notice = await wallet.until(
    async () => (await wallet.owner('refusals.list', { requester: wallet.dapp.origin }))[0],
  )
  expect(notice.card).toMatchObject({ reason: 'REVERTED', cause: expect.stringMatching(said) })
  expect(await wallet.journal()).toMatch(/The guard stopped it: more than 100\d{6} of erc20:/)
})

test('a token that was bound at zero is named', async () => {
  const { wallet, send, causeOf } = await start()
  await wallet.carryOut(wallet.dapp.send(chain.approve({ token: chain.addresses.dai, spender: shop.address })))
  const card = await send()
  await ahead(plan('takeOther', { isFlipped: true }))
  expect(await causeOf(card)).toMatch(/^The guard stopped it: DAI.* would have left the account, and none was allowed/)
})

test("a batch's own revert is not laid to the guard, and none of the batch was carried out", async () => {
  const { wallet, trade, send, causeOf } = await start()
  const card = await send([chain.pay(), trade])
  await ahead(plan('revert', { isFlipped: true }))
  expect(await causeOf(card)).toBe('It was mined, and its own call 2 of 2 reverted. Only the network fee was paid.')
  expect(await wallet.dapp.request('countersign_getStatus', [card.reviewHash])).toMatchObject({ carried_out: 'no' })
})

test('a cause that cannot be found is not guessed, and an RPC that hangs does not hold the failure back', async () => {
  const { rpc, send, causeOf } = await start()
  const card = await send()
  const { release } = rpc.hold('debug_traceTransaction')
  onTestFinished(release)
  rpc.fail(({ method, params }) => method === 'eth_getBlockByNumber' && params[1] === true)
  await ahead(plan('payLess', { isFlipped: true }))
  expect(await causeOf(card)).toMatch(/^It was mined, and reverted\. No RPC could show/)
})

// It comes last, because it moves the chain's clock.
test("expiry follows from the block's time alone", async () => {
  const { rpc, send, causeOf } = await start()
  const card = await send()
  await chain.rpc('evm_increaseTime', [3600])
  expect(await causeOf(card)).toBe(
    'The guard stopped it: it was mined after its expiry. Only the network fee was paid.',
  )
  expect(rpc.callsTo('debug_traceTransaction')).toEqual([])
})

test('the card does not say that a call which is known only by its name sets no minimum', async () => {
  const { wallet } = await start()
  const { rows } = await wallet.look(wallet.dapp.send(chain.call(shop.address, shop.abi, 'trade', [usdc(100)])))
  expect(rows.find(({ flow }) => flow === 'in').remarks).toMatchObject([{ text: 'enforced by the guard' }])
  expect(rows.map(({ label }) => label)).not.toContain('The call sets')
})
