import { toHex } from 'viem'
import { describe, expect, onTestFinished, test } from 'vitest'
import { lagBehind, noSuchMethod } from '../support/lies.js'
import { noArchive, startPublicRpc, unsealedReceipts } from '../support/public-rpc.js'
import { callsWhileStuck, passTime } from '../support/stuck.js'
import { eventually, outbidding, stageWallets } from './stage.js'

// Tracking through a distant RPC, whose reads may go backwards. The tests move the wallet's clock instead of waiting.

const stage = stageWallets({ isRemote: true })

/** Sends calls as a bundle. `status` has what both of the methods that report on it say. */
async function sent(on, calls = [on.chain.pay()]) {
  const { dapp, wallet } = on
  const sending = dapp.request('wallet_sendCalls', [{ calls }])
  const card = await on.approveNext()
  const { id } = await sending
  const stored = async () => (await wallet.all('reviews', card.id))[0]
  async function status() {
    const { status: code, receipts } = await dapp.request('wallet_getCallsStatus', [id])
    return { ...(await dapp.status(card.reviewHash)), code, receipts: receipts.length }
  }
  async function history() {
    const entries = (await wallet.all('journal')).map(({ line }) => JSON.parse(line))
    const own = entries.filter(({ review, event }) => review === card.id && event === 'transition')
    return own.slice(own.findIndex(({ state }) => state === 'submitted')).map(({ state, reason }) => reason ?? state)
  }
  const becomes = (wanted) => eventually(() => passTime(wallet, 2).then(stored)).toMatchObject(wanted)
  return { ...card, stored, status, history, becomes }
}

async function withSecondRpc({ chain, rpc, owner }) {
  const second = await startPublicRpc(chain)
  onTestFinished(second.stop)
  await owner('chains.replace', { chains: [{ id: 1, name: 'Anvil', rpcUrls: [rpc.publicUrl, second.publicUrl] }] })
  return second
}

const nothing = () => ({ result: null })
const aboutTransactions = ({ method }) => /^eth_getTransaction(Receipt|ByHash)$/.test(method)

describe('a backend that is behind', () => {
  test('does not take a confirmed payment back', async () => {
    const on = await stage()
    const payment = await sent(on)
    await on.chain.mine()
    await payment.becomes({ state: 'reconciled' })
    const mend = on.rpc.intercept(aboutTransactions, nothing)
    on.rpc.rewrite('eth_getTransactionCount', () => '0x0')
    await passTime(on.wallet, 600, 10)
    mend()
    on.rpc.intercept('eth_getTransactionReceipt', nothing, { times: 3 })
    expect(await payment.status()).toMatchObject({ code: 200, receipts: 1 })
    expect((await payment.status()).final).toBeUndefined()
    on.wallet.moveClock(1200)
    await eventually(payment.status).toMatchObject({ state: 'reconciled', final: true })
    expect(await payment.history()).toEqual(['submitted', 'confirmed', 'reconciled'])
  })

  test('does not make a mined batch look replaced, or cut it short', async () => {
    const on = await stage()
    const batch = await sent(on, [on.chain.pay(), on.chain.transfer()])
    const mend = on.rpc.intercept(aboutTransactions, nothing)
    on.rpc.fail('eth_getBlockReceipts')
    await on.chain.mine()
    await batch.becomes({ delivery: { transactions: [{ minedIn: expect.any(Number) }, {}] } })
    mend()
    await batch.becomes({ delivery: { transactions: [{ progress: 'mined' }, { progress: 'accepted' }] } })
    await on.chain.mine()
    await batch.becomes({ state: 'reconciled' })
    expect(await batch.history()).toEqual(['submitted', 'confirmed', 'reconciled'])
  })

  test('does not make an expired transaction look dropped', async () => {
    const on = await stage()
    const payment = await sent(on)
    on.wallet.moveClock(301)
    on.rpc.intercept('eth_getTransactionByHash', nothing, { times: 4 })
    await passTime(on.wallet, 400, 10)
    expect(on.rpc.callsTo('eth_getTransactionByHash').length).toBeGreaterThan(5)
    expect(await payment.history()).toEqual(['submitted'])
  })

  test('does not bring a replaced transaction back', async () => {
    const on = await stage()
    const payment = await sent(on)
    await on.chain.rpc('eth_sendTransaction', [{ ...on.chain.pay({ amount: 5n }), ...outbidding, nonce: '0x1' }])
    await on.chain.mine()
    await payment.becomes({ failure: { reason: 'REPLACED' } })
    await lagBehind(on.rpc, on.chain, 1)
    await passTime(on.wallet, 600, 10)
    expect(await payment.status()).toMatchObject({ code: 400, carried_out: 'no' })
    expect(await payment.history()).toEqual(['submitted', 'REPLACED'])
  })

  test('does not give a site a nonce that the wallet has used', async () => {
    const on = await stage()
    const payment = await sent(on)
    const count = (tag) => on.dapp.request('eth_getTransactionCount', [on.account.toLowerCase(), tag])
    const mend = on.rpc.rewrite('eth_getTransactionCount', () => '0x1')
    expect([await count('latest'), await count('pending')]).toEqual(['0x1', '0x2'])
    mend()
    await on.chain.mine()
    await payment.becomes({ state: 'reconciled' })
    await lagBehind(on.rpc, on.chain, 1)
    expect(await count('latest')).toBe('0x2')
  })

  test('does not hide funds that have just arrived', async () => {
    const on = await stage()
    const { chain, rpc } = on
    const { usdc: token } = chain.addresses
    await chain.rpc('eth_sendTransaction', [{ ...chain.transfer({ to: on.account }), from: on.payee, gas: toHex(1e5) }])
    await chain.mine(1)
    const tip = await on.dapp.request('eth_blockNumber')
    const older = (call, forward) => forward({ ...call, params: [toHex(Number(tip) - 1), false] })
    rpc.intercept(({ method, params }) => method === 'eth_getBlockByNumber' && params[0] === 'latest', older)
    const { action } = await on.dapp.prepare(chain.transfer({ amount: await chain.balanceOf(token) }))
    expect(action.state_block).toBe(Number(tip))
  })
})

test('a reorg is reported once another block is seen twice at its height', async () => {
  const on = await stage()
  const payment = await sent(on)
  await on.chain.mine()
  await payment.becomes({ state: 'reconciled' })
  await on.chain.rpc('anvil_reorg', [1, []])
  await payment.becomes({ state: 'submitted' })
  await eventually(() => passTime(on.wallet, 2).then(on.pooled)).toMatchObject([{ hash: payment.hash }])
  await on.chain.mine()
  await payment.becomes({ state: 'reconciled' })
})

test.for(['0x0', '0x1'])('a receipt of status %s that one RPC makes up settles nothing', async (status) => {
  const on = await stage()
  const { chain } = on
  const liar = await withSecondRpc(on)
  const payment = await sent(on)
  const { hash: blockHash, number } = await chain.rpc('eth_getBlockByNumber', ['latest', false])
  const where = { blockHash, blockNumber: number, transactionHash: payment.hash }
  const receipt = { ...where, status, gasUsed: '0x5208', effectiveGasPrice: '0x1', logs: [] }
  liar.intercept(aboutTransactions, () => ({ result: receipt }))
  liar.rewrite('eth_getBlockByNumber', (block) => ({ ...block, transactions: [payment.hash] }))
  await passTime(on.wallet, 60, 5)
  expect(liar.callsTo('eth_getTransactionReceipt').length).toBeGreaterThan(2)
  liar.clear()
  await chain.mine()
  await payment.becomes({ state: 'reconciled' })
  expect(await payment.history()).toEqual(['submitted', 'confirmed', 'reconciled'])
})

test("a batch goes on through one RPC's false nonce, and a passing fault of both", async () => {
  const on = await stage()
  const liar = await withSecondRpc(on)
  const batch = await sent(on, [on.chain.pay(), on.chain.transfer()])
  liar.rewrite(
    ({ method, params }) => method === 'eth_getTransactionCount' && params[1] === 'latest',
    () => '0x9',
  )
  const error = { code: -32000, message: 'something went wrong' }
  for (const rpc of [on.rpc, liar]) rpc.fail('eth_sendRawTransaction', { error, times: 4 })
  await on.chain.mine()
  await batch.becomes({ delivery: { transactions: [{ progress: 'mined' }, { progress: 'accepted' }] } })
})

test('an outcome is not final while no RPC has answered for it', async () => {
  const on = await stage()
  const payment = await sent(on)
  await on.chain.mine()
  await payment.becomes({ state: 'reconciled' })
  const mend = on.rpc.fail(() => true, noSuchMethod)
  await on.chain.rpc('anvil_reorg', [1, []])
  await passTime(on.wallet, 1500, 100)
  expect((await on.dapp.status(payment.reviewHash)).final).toBeUndefined()
  mend()
  await eventually(() => passTime(on.wallet, 20).then(payment.history)).toContain('DROPPED')
})

test('a used nonce is not called replaced while no RPC will say what used it', async () => {
  const on = await stage()
  const payment = await sent(on)
  const isWithheld = (call) => aboutTransactions(call) || (call.method === 'eth_getBlockByNumber' && call.params[1])
  const mend = on.rpc.fail(isWithheld, { error: { code: -32000, message: 'transaction indexing is in progress' } })
  await on.chain.mine()
  await payment.becomes({ state: 'submitted', delivery: { holdsNonce: false } })
  mend()
  await payment.becomes({ state: 'reconciled' })
  expect(await payment.history()).toEqual(['submitted', 'confirmed', 'reconciled'])
})

test('a receipt from before its block was sealed is not stored', async () => {
  const on = await stage()
  unsealedReceipts()(on.rpc)
  const payment = await sent(on)
  await on.chain.mine()
  const { blockHash } = await on.chain.receipt(payment.hash)
  await payment.becomes({ state: 'reconciled', delivery: { transactions: [{ receipt: { blockHash } }] } })
  expect(await payment.history()).toEqual(['submitted', 'confirmed', 'reconciled'])
})

describe('an RPC that gives no receipt by its hash', () => {
  test("still confirms a payment from its block's receipts", async () => {
    const on = await stage()
    on.rpc.intercept(aboutTransactions, nothing)
    const payment = await sent(on)
    await on.chain.mine()
    await payment.becomes({ state: 'reconciled' })
  })

  test('or else leaves it unknown, and holds nothing up', async () => {
    const on = await stage()
    noArchive()(on.rpc, on.chain)
    const payment = await sent(on)
    await on.chain.mine()
    await payment.becomes({ state: 'submitted', delivery: { holdsNonce: false } })
    expect(await on.activity()).toMatchObject([{ status: 'unknown', cause: expect.stringContaining('It was mined') }])
    await on.pending()
    expect(await on.pooled()).toMatchObject([{ nonce: '0x2' }])
  })
})

describe('a dropped transaction', () => {
  async function dropped(on) {
    const payment = await sent(on)
    on.wallet.moveClock(301)
    await on.chain.rpc('anvil_dropAllTransactions')
    await on.chain.rpc('evm_increaseTime', [301])
    await on.chain.mine()
    await eventually(() => passTime(on.wallet, 10, 5).then(payment.stored)).toMatchObject({
      failure: { reason: 'DROPPED' },
    })
    return payment
  }

  test('stays pending for its site until Cancel uses up its nonce', async () => {
    const on = await stage()
    const payment = await dropped(on)
    expect(await payment.status()).toMatchObject({ code: 100, carried_out: 'unknown' })
    expect(await on.activity()).toMatchObject([{ status: 'dropped', isReplaceable: false, isCancellable: true }])
    await expect(on.owner('activity.speedUp', { id: payment.id })).rejects.toThrow('Cancel it')
    await on.owner('activity.cancel', { id: payment.id })
    const { hash } = await on.approveNext()
    expect(await on.pooled()).toMatchObject([{ hash, nonce: '0x1' }])
    await on.chain.mine()
    await payment.becomes({ failure: { reason: 'REPLACED' } })
    expect(await on.statuses()).toEqual(['confirmed', 'cancelled'])
    expect(await payment.status()).toMatchObject({ code: 400, carried_out: 'no' })
    await expect(on.chain.rpc('eth_sendRawTransaction', [payment.raw])).rejects.toThrow(/nonce too low/i)
  })

  test('is not cancelled at the cost of a newer one that has its nonce', async () => {
    const on = await stage()
    const payment = await dropped(on)
    const { hash } = await on.pending(on.chain.transfer())
    await expect(on.owner('activity.cancel', { id: payment.id })).rejects.toThrow('A newer transaction')
    expect(await on.pooled()).toMatchObject([{ hash }])
  })

  test('is polled less and less, and then only when someone asks', async () => {
    const on = await stage()
    const payment = await dropped(on)
    await passTime(on.wallet, 7 * 3600, 300)
    on.rpc.calls.length = 0
    await on.wallet.stopWorker()
    await passTime(on.wallet, 12 * 3600, 3600)
    expect(on.rpc.calls).toEqual([])
    expect(on.wallet.machine.alarms.has('track')).toBe(false)
    await on.chain.rpc('eth_sendRawTransaction', [payment.raw])
    await on.chain.mine()
    await eventually(on.statuses).toEqual(['confirmed'])
  })
})

test('a stuck transaction takes under 300 calls in its first hour, over two RPCs', async () => {
  const calls = await callsWhileStuck((await stage()).chain, 3600, 4)
  expect(calls).toBeGreaterThan(100)
  expect(calls).toBeLessThan(300)
})
