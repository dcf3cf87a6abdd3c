import { keccak256, pad, toHex } from 'viem'
import { expect, onTestFinished, test, vi } from 'vitest'
import { listen, post, toProvider, toRelay } from '../../lib/inpage/channel.ts'
import { createProvider } from '../../lib/inpage/provider.ts'
import { seeded } from '../faults/random.js'
import { startChain } from '../support/chain.js'
import { hostedWallet } from '../support/hosted.js'
import { loadBalanced, startPublicRpc, throttled } from '../support/public-rpc.js'

// The real provider, before the built worker. A stand-in for the relay joins them, and skips the waits between polls.

vi.setConfig({ testTimeout: 120_000 })

const transferTopic = keccak256(toHex('Transfer(address,address,uint256)'))
const soon = (read) => expect.poll(read, { timeout: 40_000, interval: 20 })
const range = (from, to) => Array.from({ length: to - from + 1 }, (_, index) => from + index)

async function stage({ chainId = 1, profiles = [[]], isConnected = true } = {}) {
  const chain = await startChain({ chainId })
  const rpcs = await Promise.all(profiles.map((each) => startPublicRpc(chain, each)))
  const urls = rpcs.map(({ url, publicUrl }) => (chainId === 1 ? publicUrl : url))
  const wallet = await hostedWallet(chain, urls)
  const site = isConnected ? wallet.dapp : wallet.site('https://stranger.example')
  const [messages, waits] = [[], []]
  let gate = Promise.resolve()

  async function relay(id, json) {
    const { method, params } = JSON.parse(json)
    if (method === 'countersign_pollSubscriptions') await gate
    const reply = await site.request(method, params).then(
      (result) => ({ result }),
      ({ code, message }) => ({ error: { code, message } }),
    )
    if (reply.result?.steps) waits.push(reply.result.waitMs)
    if (reply.result?.cursor || reply.result?.steps) reply.result.waitMs = 10
    const state = { accounts: [], chainId: await site.request('eth_chainId') }
    post(toProvider, id, JSON.stringify({ ...reply, state }))
  }
  vi.stubGlobal('window', new EventTarget())
  listen(toRelay, relay)
  const provider = createProvider().provider.on('message', ({ data }) => messages.push(data))
  const request = (method, ...params) => provider.request({ method, params })

  /** Holds the polls from the next one on. It resolves to a function that lets them go. */
  async function hold() {
    const [released, reached] = [Promise.withResolvers(), Promise.withResolvers()]
    // biome-ignore lint/suspicious/noThenProperty: this is how the test learns that a poll is waiting at the gate.
    gate = { then: (go) => released.promise.then(go, reached.resolve()) }
    await reached.promise
    return released.resolve
  }
  onTestFinished(async () => {
    gate = new Promise(() => undefined)
    wallet.close()
    await Promise.all([chain, ...rpcs].map((each) => each.stop()))
    expect(wallet.machine.errors).toEqual([])
  })

  async function subscribe(...params) {
    const id = await request('eth_subscribe', ...params)
    const heard = () => messages.filter(({ subscription }) => subscription === id).map(({ result }) => result)
    const numbers = () => heard().map(({ number }) => Number(number))
    const amounts = () => heard().map(({ data, removed }) => (removed ? -Number(data) : Number(data)))
    return { id, heard, numbers, amounts }
  }
  const transfer = (amount) => chain.send({ ...chain.transfer({ amount: BigInt(amount) }), from: chain.accounts[0] })
  const tip = async () => Number(await chain.rpc('eth_blockNumber'))
  const filter = { address: chain.addresses.usdc, topics: [transferTopic, pad(chain.accounts[0])] }
  return { chain, rpcs, wallet, provider, request, subscribe, transfer, tip, filter, hold, waits }
}

/** Some backends answer for the blocks that they have, and say nothing of the rest. */
const cuttingLogsShort = (seed) => (proxy, chain) => {
  const random = seeded(`${seed} logs`)
  proxy.rewrite('eth_getLogs', async (logs) => {
    const tip = Number(await chain.rpc('eth_blockNumber')) - random.below(3)
    return logs.filter(({ blockNumber }) => Number(blockNumber) <= tip)
  })
}

const failingAtTimes = (seed) => (proxy) => {
  const random = seeded(`${seed} faults`)
  proxy.fail(() => random.chance(0.1))
}

test('heads and logs come in order and once, over lagging backends, faults and a stopped worker', async () => {
  const flaky = (seed) => [cuttingLogsShort(seed), loadBalanced({ seed }), failingAtTimes(seed)]
  const { chain, wallet, subscribe, transfer, tip, filter } = await stage({
    profiles: [flaky(1), [...flaky(2), throttled({ perSecond: 20 })]],
  })
  const start = await tip()
  // A lagging backend may start a subscription a little early, so these blocks are empty.
  await chain.mine(3)
  const [heads, logs] = [await subscribe('newHeads'), await subscribe('logs', filter)]
  for (const amount of range(1, 20)) {
    await transfer(amount)
    if (amount % 5 === 0) await soon(() => heads.numbers().at(-1)).toBeGreaterThan((await tip()) - 3)
    if (amount % 7 === 0) await wallet.stopWorker()
  }
  await chain.mine(3)
  await soon(() => heads.numbers().at(-1)).toBe(await tip())
  await soon(logs.amounts).toEqual(range(1, 20))
  expect(heads.numbers()[0]).toBeLessThanOrEqual(start + 4)
  expect(heads.numbers()).toEqual(range(heads.numbers()[0], await tip()))
  const { transactions, uncles, withdrawals, size, ...header } = await chain.rpc('eth_getBlockByNumber', [
    'latest',
    false,
  ])
  expect(heads.heard().at(-1)).toEqual(header)
  expect(logs.heard()).toEqual(await chain.rpc('eth_getLogs', [{ ...filter, fromBlock: toHex(start + 1) }]))
})

test('a log that a backend left out without an error comes with the next block', async () => {
  const { rpcs, subscribe, transfer, filter, hold } = await stage()
  const logs = await subscribe('logs', filter)
  const release = await hold()
  for (const amount of [1, 2]) await transfer(amount)
  rpcs[0].rewrite('eth_getLogs', (all) => all.slice(0, 1), { times: 1 })
  release()
  await soon(logs.amounts).toEqual([1])
  await transfer(3)
  await soon(() => logs.amounts().at(-1)).toBe(3)
  expect(logs.amounts()).toEqual([1, 2, 3])
})

test('after an outage it catches up, past an RPC that is stuck and one that limits ranges', async () => {
  const { chain, rpcs, subscribe, transfer, tip, filter, hold } = await stage({ profiles: [[], []] })
  const [stuck, narrow] = rpcs
  const start = await tip()
  const [heads, logs] = [await subscribe('newHeads'), await subscribe('logs', filter)]
  const release = await hold()
  const old = { ...(await chain.rpc('eth_getBlockByNumber', ['latest', false])), timestamp: '0x1' }
  for (const amount of range(1, 4)) await transfer(amount).then(() => chain.mine(12))
  for (const rpc of rpcs) rpc.down()
  release()
  const releaseAgain = await hold()
  stuck.intercept('eth_getBlockByNumber', ({ params }) => ({ result: params[0] === 'latest' ? old : null }))
  stuck.intercept('eth_getLogs', () => ({ result: [] }))
  const error = { code: -32600, message: 'Under the Free tier plan, you can ask for up to a 10 block range.' }
  narrow.fail(({ method, params: [{ fromBlock, toBlock }] }) => method === 'eth_getLogs' && toBlock - fromBlock >= 10, {
    error,
  })
  for (const rpc of rpcs) rpc.up()
  releaseAgain()
  await soon(logs.amounts).toEqual([1, 2, 3, 4])
  await soon(heads.numbers).toEqual(range(start + 1, await tip()))
})

test('a reorg takes back its logs and gives the new headers, even if the chain got shorter', async () => {
  const { chain, subscribe, transfer, tip, filter, hold } = await stage({ chainId: 31337 })
  const start = await tip()
  const [heads, logs] = [await subscribe('newHeads'), await subscribe('logs', filter)]
  await transfer(1)
  let fork = await chain.rpc('evm_snapshot')
  await transfer(2)
  await transfer(3)
  await soon(logs.amounts).toEqual([1, 2, 3])

  const release = await hold()
  await chain.rpc('evm_revert', [fork])
  for (const amount of [4, 5]) await transfer(amount)
  fork = await chain.rpc('evm_snapshot')
  await transfer(6)
  release()
  await soon(logs.amounts).toEqual([1, 2, 3, -2, -3, 4, 5, 6])
  expect(logs.heard()[3]).toEqual({ ...logs.heard()[1], removed: true })
  expect(heads.numbers().map((number) => number - start)).toEqual([1, 2, 3, 2, 3, 4])
  expect(heads.heard()[3].parentHash).toBe(heads.heard()[0].hash)

  await chain.rpc('evm_revert', [fork])
  await soon(() => logs.amounts().slice(8)).toEqual([-6])
  await transfer(7)
  await soon(() => logs.amounts().slice(8)).toEqual([-6, 7])
  expect(heads.numbers().slice(6)).toEqual([start + 4])
})

test("a subscription follows the site's chain, and says nothing of the former one after chainChanged", async () => {
  const { chain, rpcs, wallet, provider, request, subscribe, waits } = await stage()
  const second = await startChain({ chainId: 1337 })
  onTestFinished(() => second.stop())
  const [{ chains }, added] = [await wallet.owner('chains.list'), { id: 1337, name: 'Second', rpcUrls: [second.url] }]
  await wallet.owner('chains.replace', { chains: [...chains, added] })
  const heads = await subscribe('newHeads')
  const networks = []
  provider.on('networkChanged', (id) => networks.push(id))

  const underWay = rpcs[0].hold('eth_getBlockByNumber')
  await underWay.reached
  await chain.mine(2)
  await request('wallet_switchEthereumChain', { chainId: '0x539' })
  const before = waits.length
  underWay.release()
  await soon(() => waits.length).toBeGreaterThan(before + 2)
  await second.mine(1)
  const { hash } = await second.rpc('eth_getBlockByNumber', ['latest', false])
  await soon(heads.heard).toMatchObject([{ hash }])
  expect(networks).toEqual(['1337'])
})

test('bad requests are refused by name, 32 is the most, and unsubscribing ends the polls', async () => {
  const { chain, rpcs, request, subscribe, filter, transfer, waits } = await stage()
  const [rpc] = rpcs
  for (const [params, message] of [
    [[], /^params/],
    [['newPendingTransactions'], /must be "newHeads" or "logs".*newPendingTransactions/],
    [['logs', 'all'], /^params\[1\]: must be an object/],
    [['logs', { address: '0x12' }], /^params\[1\]\.address\[0\]: must be an address/],
    [['logs', { topics: [null, ['0x12']] }], /^params\[1\]\.topics\[1\]\[0\]: must be 32 bytes/],
    [['logs', { topics: Array(5).fill(null) }], /^params\[1\]\.topics: must be a list of 0 to 4/],
    [['logs', { blockHash: transferTopic }], /^params\[1\]\.blockHash: .*eth_getLogs/],
  ]) {
    const refusal = { code: -32602, message: expect.stringMatching(message) }
    await expect(request('eth_subscribe', ...params)).rejects.toMatchObject(refusal)
  }
  await expect(request('eth_unsubscribe')).rejects.toMatchObject({ code: -32602 })
  const error = { code: -32701, message: 'Please specify an address' }
  rpc.fail('eth_getLogs', { error, times: 1 })
  await expect(request('eth_subscribe', 'logs')).rejects.toMatchObject(error)

  const address = [`0x${filter.address.slice(2).toUpperCase()}`]
  const loose = { address, topics: [[transferTopic], [], [null]], fromBlock: '0x0' }
  const tried = await Promise.allSettled(range(1, 33).map(() => subscribe('logs', loose)))
  expect(tried.flatMap(({ reason }) => reason?.code ?? [])).toEqual([-32005])
  const all = tried.flatMap(({ value }) => value ?? [])
  rpc.calls.length = 0
  await transfer(9)
  await soon(() => all.flatMap(({ amounts }) => amounts())).toEqual(Array(32).fill(9))
  expect(rpc.callsTo('eth_getLogs'), 'equal filters share one call').toHaveLength(1)
  expect(new Set(waits)).toEqual(new Set([4000]))

  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true })
  onTestFinished(() => void vi.useRealTimers())
  const polls = []
  for (const { id } of all) expect(await request('eth_unsubscribe', id)).toBe(true)
  listen(toRelay, (_, json) => polls.push(json))
  expect(await request('eth_unsubscribe', all[0].id)).toBe(false)
  await chain.mine()
  await vi.advanceTimersByTimeAsync(60_000)
  expect(polls).toEqual([])
})

test("an unconnected site's polls are paced, count against its quota, and lose nothing when it runs out", async () => {
  const { chain, rpcs, wallet, request, subscribe, tip, hold, waits } = await stage({ isConnected: false })
  const start = await tip()
  const heads = await subscribe('newHeads')
  let release = await hold()
  await chain.mine(10)
  release()
  await soon(heads.numbers).toHaveLength(10)
  expect(Math.max(...waits), 'ten calls, at 40 a minute').toBe(15_000)

  await soon(() => request('eth_blockNumber').catch(({ code }) => code)).toBe(-32005)
  release = await hold()
  expect(rpcs[0].calls).toHaveLength(60)
  await chain.mine(2)
  wallet.moveClock(60)
  release()
  await soon(heads.numbers).toEqual(range(start + 1, start + 12))
})
