import { createTestClient, http, toHex } from 'viem'
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest'
import { chooseGas } from '../../../lib/chain/bind/gas.ts'
import { headOf } from '../../../lib/chain/rpc/blocks.ts'
import { openPanel } from '../../../lib/chain/simulate/consensus.ts'
import { startAnvil } from '../../support/anvil.js'
import { startChain } from '../../support/chain.js'
import { forgeries, lagBehind, lieAboutSlots, noSuchMethod } from '../../support/lies.js'
import { startProxy } from '../../support/proxy.js'
import { networkOf, now, simulated } from './support.js'

let chain
let swap
let proxies = []

beforeAll(async () => {
  chain = await startChain()
  await chain.send(chain.approve())
  await chain.mine(4)
  swap = [await chain.swap()]
})
afterEach(() => Promise.all(proxies.splice(0).map((proxy) => proxy.stop())))
afterAll(() => chain?.stop())

async function open(count, upstream = chain) {
  proxies = await Promise.all(Array.from({ length: count }, () => startProxy(upstream.url)))
  return proxies
}

const conflict = { reason: 'PROVIDER_CONFLICT' }
const success = (answered, proven = true) => ({ outcome: { ok: true }, answered, proven })

describe.each([1, 2])('with %i RPCs, of which the last lies', (count) => {
  test.each(Object.keys(forgeries))('a forged %s is a conflict that names it', async (name) => {
    const liar = (await open(count)).at(-1)
    forgeries[name](liar, chain)
    const refusal = await simulated(networkOf(proxies), swap).catch((error) => error)
    expect(refusal).toMatchObject(conflict)
    expect(refusal.details.map(({ label }) => label).join()).toContain(
      name === 'nonce' && count === 1 ? 'The RPCs' : `RPC ${count}`,
    )
  })
})

test('a whole proof of another state is a conflict, except from every RPC of a local chain', async () => {
  const [honest, other] = await open(2)
  const older = toHex((await chain.publicClient.getBlockNumber()) - 5n)
  const ofOlderState = (proxy) =>
    proxy.intercept('eth_getProof', (call, forward) => forward({ ...call, params: call.params.with(2, older) }))
  ofOlderState(other)
  await expect(simulated(networkOf([honest, other]), swap)).rejects.toMatchObject(conflict)
  await expect(simulated(networkOf([other], { id: 1, remote: true }), swap)).rejects.toMatchObject(conflict)
  expect(await simulated(networkOf([other]), swap)).toMatchObject(success(2, false))
})

test('a forged header gains nothing by an unknown field, or by a number that the honest RPC has pruned', async () => {
  const [honest, liar] = await open(2)
  const mend = liar.rewrite('eth_getBlockByNumber', (block) => ({ ...block, stateRoot: block.hash, novelty: '0x1' }))
  await expect(simulated(networkOf(proxies), swap)).rejects.toMatchObject(conflict)
  mend()
  for (const [proxy, number] of [
    [honest, '0xffffff'],
    [liar, '0x2'],
  ]) {
    proxy.rewrite('eth_getBlockByNumber', (block) => ({ ...block, number, timestamp: toHex(now()), novelty: '0x1' }))
  }
  await expect(headOf(networkOf(proxies, { id: 1, remote: true }), now())).rejects.toThrow('too many blocks apart')
})

test("no RPC's count of gas is taken beyond what the own EVM runs, or against the others", async () => {
  const [liar] = await open(3)
  liar.rewrite('eth_simulateV1', ([block]) => [
    { ...block, calls: block.calls.map((call) => ({ ...call, gasUsed: toHex(17e6) })) },
  ])
  async function limitOn(servers) {
    const network = networkOf(servers, { remote: true })
    const context = {
      network,
      panel: openPanel(network),
      block: await headOf(network, now()),
      account: chain.accounts[0],
    }
    return (await chooseGas(context, [{ target: swap[0].to, value: 0n, calldata: swap[0].data }]))[0]
  }
  expect(await limitOn([liar])).toBe(2 ** 24)
  expect(await limitOn(proxies)).toBeLessThan(300_000)
})

test('a local fork whose state was changed before its first block is unproven, and no liar', async () => {
  const fork = await startAnvil({ args: ['--fork-url', chain.url] })
  proxies = [fork]
  await createTestClient({ mode: 'anvil', transport: http(fork.url) }).setBalance({
    address: chain.accounts[0],
    value: 10n ** 24n,
  })
  expect(await simulated(networkOf([fork]), [chain.pay({ amount: 10n ** 23n })])).toMatchObject(success(2, false))
})

test('an RPC that takes five calls at a time, and no access lists, still proves a swap', async () => {
  const [rpc] = await open(1)
  let requests = 0
  rpc.guard(
    (body) =>
      (body.length > 5 || body.method === 'eth_createAccessList' || ++requests % 3 === 0) && { status: 429, body: '' },
  )
  expect(await simulated(networkOf(proxies), swap)).toMatchObject(success(2))
})

describe('an RPC that can do less', () => {
  test('without eth_simulateV1, the own EVM answers alone', async () => {
    const [rpc] = await open(1)
    rpc.fail('eth_simulateV1', noSuchMethod)
    expect(await simulated(networkOf(proxies), swap, { requireProofs: true })).toMatchObject(success(1))
    await expect(simulated(networkOf(proxies), swap, { minWitnesses: 2 })).rejects.toMatchObject({
      reason: 'SIMULATION_UNAVAILABLE',
      rule: 'min_witnesses',
    })
  })

  test('without access lists, the state is found in a few more trips', async () => {
    const [rpc] = await open(1)
    rpc.fail('eth_createAccessList', noSuchMethod)
    expect(await simulated(networkOf(proxies), swap)).toMatchObject(success(2))
  })

  test('without proofs, the state is unproven, and RPCs must agree on it', async () => {
    for (const rpc of await open(2)) rpc.fail('eth_getProof', noSuchMethod)
    expect(await simulated(networkOf(proxies), swap)).toMatchObject(success(3, false))
    await expect(simulated(networkOf(proxies), swap, { requireProofs: true })).rejects.toMatchObject({
      reason: 'SIMULATION_UNAVAILABLE',
      rule: 'require_proofs',
    })
    lieAboutSlots(proxies[1])
    await expect(simulated(networkOf(proxies), swap)).rejects.toMatchObject(conflict)
  })

  test('one slot that is not proven makes the whole unproven', async () => {
    const [rpc] = await open(1)
    rpc.fail(({ method, params }) => method === 'eth_getProof' && params[0] === chain.addresses.weth.toLowerCase())
    expect(await simulated(networkOf(proxies), swap)).toMatchObject(success(2, false))
  })

  test.each([
    ['with one error', () => ({ body: { error: { code: -32600, message: 'Invalid request' } } })],
    [
      'with an error for each call',
      (batch) => ({ body: batch.map(({ id }) => ({ id, error: { code: 31, message: 'Batch too large' } })) }),
    ],
  ])('one that turns batches away %s is asked call by call, from then on', async (_, refusal) => {
    const [rpc] = await open(1)
    let batches = 0
    rpc.guard((body) => Array.isArray(body) && ++batches && refusal(body))
    expect(await simulated(networkOf(proxies), swap)).toMatchObject(success(2))
    const before = batches
    expect(await simulated(networkOf(proxies), swap)).toMatchObject(success(2))
    expect(batches).toBe(before)
  })
})

describe('lag and silence are no conflict', () => {
  test('one that is a few blocks behind sets the block, and is still a witness', async () => {
    const [, slow] = await open(2)
    const behind = await lagBehind(slow, chain, 3)
    const network = networkOf(proxies)
    expect((await headOf(network, now())).number).toBe(behind)
    expect(await simulated(network, swap)).toMatchObject(success(3))
  })

  test('one that is stuck far behind the clock is left out, except on a local chain', async () => {
    const [, stuck] = await open(2)
    const behind = await lagBehind(stuck, chain, 0)
    await chain.rpc('evm_increaseTime', [300])
    await chain.mine()
    expect((await headOf(networkOf(proxies), now() + 300)).number).toBe(behind)
    const network = networkOf(proxies, { id: 1, remote: true })
    const block = await headOf(network, now() + 300)
    expect(block.number).toBe(behind + 1)
    expect(await simulated(network, swap, { block })).toMatchObject(success(2))
  })

  test.each([
    ['is down', (rpc) => rpc.down()],
    [
      'is pruned',
      (rpc) =>
        rpc.fail(({ method }) => !/Block/.test(method), { error: { code: -32000, message: 'missing trie node' } }),
    ],
    ['is over its rate limit', (rpc) => rpc.guard(() => ({ status: 429, body: 'slow down' }))],
    [
      'answers nonsense',
      (rpc) =>
        rpc.rewrite(
          () => true,
          () => ({ nonsense: true }),
        ),
    ],
  ])('one that %s is passed over', async (_, spoil) => {
    spoil((await open(2))[0])
    const { reports, ...consensus } = await simulated(networkOf(proxies), swap)
    expect(consensus).toMatchObject(success(2))
    expect(reports[0].said).toMatch(/^No answer: /)
  })

  test('a lone one that is rate-limited now and then is asked again', async () => {
    const [rpc] = await open(1)
    let requests = 0
    rpc.guard(() => ++requests === 3 && { status: 429, body: 'slow down' })
    rpc.fail('eth_getProof', { error: { code: -32005, message: 'Rate limit exceeded' }, times: 2 })
    expect(await simulated(networkOf(proxies), swap)).toMatchObject(success(2))
  })

  test('one that never answers is given up on', async () => {
    const [rpc] = await open(2)
    rpc.hold(() => true)
    const { reports, ...consensus } = await simulated(networkOf(proxies), swap)
    expect(consensus).toMatchObject(success(2))
    expect(reports[0].said).toBe('No answer: it did not answer in time')
  })
})

test('proven state is kept for its block, and code for longer, but nothing of a local chain', async () => {
  const [rpc] = await open(1)
  const fetchesOf = async (options) => {
    rpc.calls.length = 0
    expect(await simulated(networkOf(proxies, options), swap)).toMatchObject(success(2))
    const code = rpc.callsTo('eth_getCode').map(({ params }) => params[0])
    return { proofs: rpc.callsTo('eth_getProof').length > 0, code: code.length > 0 }
  }
  const sepolia = { id: 11155111, remote: true }
  await chain.mine()
  expect(await fetchesOf(sepolia)).toEqual({ proofs: true, code: true })
  expect(await fetchesOf(sepolia)).toEqual({ proofs: false, code: false })
  expect(await fetchesOf()).toEqual({ proofs: true, code: true })
  await chain.mine()
  expect(await fetchesOf(sepolia)).toEqual({ proofs: true, code: false })
})

test("anvil's own quirks are unproven, and no conflict", async () => {
  const fresh = await startAnvil()
  const fork = await startAnvil({ args: ['--fork-url', chain.url] })
  try {
    const pay = [chain.pay()]
    expect(await simulated(networkOf([fresh]), pay)).toMatchObject(success(2, false))
    const ask = (anvil, method, ...params) => networkOf([anvil]).endpoints[0].request(method, params)
    await ask(fresh, 'evm_mine')
    expect(await simulated(networkOf([fresh]), pay)).toMatchObject(success(2))
    await ask(fresh, 'anvil_setBalance', chain.accounts[0], toHex(10n ** 19n))
    expect(await simulated(networkOf([fresh]), pay)).toMatchObject(success(2, false))
    expect(await simulated(networkOf([fork]), swap)).toMatchObject({ outcome: { ok: true }, answered: 2 })
    await ask(fork, 'evm_mine')
    expect(await simulated(networkOf([fork]), swap)).toMatchObject(success(2, false))
  } finally {
    await Promise.all([fresh.stop(), fork.stop()])
  }
})
