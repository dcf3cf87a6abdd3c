import { concat, getAddress, pad, toHex, zeroHash } from 'viem'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { headOf } from '../../../lib/chain/rpc/blocks.ts'
import { limits } from '../../../lib/chain/simulate/evm/budget.ts'
import { ownEvm } from '../../../lib/chain/simulate/evm/witness.ts'
import { startAnvil } from '../../support/anvil.js'
import { startChain } from '../../support/chain.js'
import { startProxy } from '../../support/proxy.js'
import { fees, networkOf, now, simulated } from './support.js'

// Anvil's state stands in for each chain's, under a header in that chain's form.

let chain
let head
let glutton

/** Runtime code, by what it does. Each is put at an address of its own. */
const callTo = (address) => `0x5f5f5f5f73${pad(address, { size: 20 }).slice(2)}5afa`
const addressAt = (index) => getAddress(toHex(0xc0de0000 + index, { size: 20 }))
/** Twelve thousand pushes to analyse, behind a JUMPI that is not taken. No JUMPDEST is ever run. */
const large = { address: addressAt(0x100), code: `0x5f5f5700${'6001'.repeat(12_000)}` }
const programs = {
  'reads NUMBER': '0x43',
  'reads COINBASE': '0x41',
  'reads BLOBBASEFEE': '0x4a',
  "reads the last block's hash": '0x60014303405f5260205ff3',
  "reads an old block's hash": '0x6005430340',
  'uses CLZ': '0x60011e',
  'reads SLOTNUM': '0x4b',
  'uses an undefined opcode': '0x4c',
  'uses DUPN': `0x${'5f'.repeat(17)}e680`,
  'calls ecrecover': callTo('0x01'),
  'calls modexp': callTo('0x05'),
  'calls the KZG precompile': callTo('0x0a'),
  'calls ArbSys': callTo('0x64'),
  'calls a B20 token': callTo(`0xb2${'00'.repeat(9)}${'12'.repeat(10)}`),
  'runs BLAKE2 for a million rounds': '0x620f424060e01b5f525f5f60d55f60095afa',
  'logs its gas': '0x5a5f5260205fa0',
  'checks its gas': '0x5a50',
  'is Stylus code': '0xeff000',
  'calls a large contract in a loop': `0x5b${callTo(large.address).slice(2)}505f56`,
  'calls a large contract 3,000 times with no jump': `0x73${large.address.slice(2)}${'5f5f5f5f845afa50'.repeat(3000)}`,
}
const addressOf = (name) => addressAt(Object.keys(programs).indexOf(name))

beforeAll(async () => {
  chain = await startChain()
  glutton = await chain.deploy('Glutton')
  for (const [name, code] of Object.entries(programs)) await chain.rpc('anvil_setCode', [addressOf(name), code])
  await chain.rpc('anvil_setCode', [large.address, large.code])
  await chain.send(chain.approve())
  await chain.send(chain.call(glutton.address, glutton.abi, 'readSlots', [1n]))
  head = await headOf(networkOf([chain]), now())
})
afterAll(() => chain?.stop())

const london = { withdrawalsRoot: null, parentBeaconBlockRoot: null, requestsHash: null }
const arbOs = (version) => ({
  ...london,
  extraData: zeroHash,
  mixHash: concat([toHex(version, { size: 24 }), toHex(0, { size: 8 })]),
})
const amsterdam = { slotNumber: '0x1', blockAccessListHash: zeroHash }
const chains = {
  Ethereum: [1, {}],
  Amsterdam: [1, amsterdam],
  Base: [8453, { extraData: `0x01${'00'.repeat(16)}` }],
  Arbitrum: [42161, arbOs(61)],
  Polygon: [137, { ...london, extraData: `0x${'00'.repeat(97)}` }],
}

function run([id, header], { from = chain.accounts[0], to, data = '0x' }, { gas = 3_000_000n, ...changedLimits } = {}) {
  const witness = ownEvm(networkOf([chain], { id, remote: true }), { ...limits, ...changedLimits })
  const block = { ...head, isDevelopment: undefined, header: header && { ...head.header, ...header } }
  return witness.run({
    block,
    time: head.timestamp + 1,
    calls: [{ from, to, data, value: 0n, gas, fees }],
    overrides: {},
  })
}

const succeeds = { kind: 'answered', proven: true, results: [{ status: true }] }
const abstains = (words) => ({ kind: 'abstained', cause: expect.stringContaining(words) })

test.each(Object.keys(chains))('it runs a swap on %s', async (name) => {
  expect(await run(chains[name], await chain.swap())).toMatchObject(succeeds)
})

test.each([
  ['a header with half of Amsterdam', [1, { slotNumber: '0x1' }], 'fork'],
  ["Amsterdam's header on a rollup", [8453, { ...chains.Base[1], ...amsterdam }], 'fork'],
  ['a later OP-stack header', [10, { extraData: `0x02${'00'.repeat(16)}` }], 'fork'],
  ['a later ArbOS', [42161, arbOs(70)], 'fork'],
  ['a chain that it does not know', [56, {}], 'does not have the rules'],
  ['a header that it cannot check', [1, undefined], 'cannot check'],
])('it abstains on %s', async (_, form, words) => {
  expect(await run(form, chain.transfer())).toEqual(abstains(words))
})

const everywhere = Object.keys(chains)
const rollups = everywhere.slice(2)

test.each([
  ['reads NUMBER', ['Arbitrum']],
  ['reads COINBASE', ['Arbitrum', 'Polygon']],
  ['reads BLOBBASEFEE', everywhere],
  ["reads the last block's hash", ['Arbitrum']],
  ["reads an old block's hash", everywhere],
  ['uses CLZ', rollups],
  ['reads SLOTNUM', everywhere],
  ['uses an undefined opcode', everywhere],
  ['uses DUPN', ['Ethereum', ...rollups]],
  ['calls ecrecover', []],
  ['calls modexp', rollups],
  ['calls the KZG precompile', everywhere],
  ['calls ArbSys', rollups],
  ['calls a B20 token', ['Base']],
  ['runs BLAKE2 for a million rounds', everywhere],
  ['logs its gas', ['Arbitrum', 'Polygon']],
  ['checks its gas', []],
  ['is Stylus code', everywhere],
])('for a contract that %s, it abstains on %j', async (program, where) => {
  for (const name of everywhere) {
    const result = await run(chains[name], { to: addressOf(program) })
    expect(result, name).toMatchObject(
      where.includes(name) ? { kind: 'abstained', cause: expect.not.stringContaining('could not run') } : succeeds,
    )
  }
})

test("the witnesses agree on a block's hash and on the gas left", async () => {
  const calls = ["reads the last block's hash", 'logs its gas', 'logs its gas'].map((name) => ({
    from: chain.accounts[0],
    to: addressOf(name),
  }))
  const { outcome, answered } = await simulated(networkOf([chain]), calls)
  expect([answered, outcome.results[0].returnData]).toEqual([2, head.hash])
})

test("Polygon's fee logs are no disagreement", async () => {
  const proxy = await startProxy(chain.url)
  const feeLog = { address: pad('0x1010', { size: 20 }), topics: [zeroHash, pad(chain.accounts[0])], data: '0x' }
  proxy.rewrite('eth_simulateV1', ([block]) => [
    { ...block, calls: block.calls.map((call) => ({ ...call, logs: [...call.logs, feeLog] })) },
  ])
  const on = (id) => simulated(networkOf([proxy], { id }), [chain.transfer()])
  expect(await on(137)).toMatchObject({ answered: 2 })
  await expect(on(1)).rejects.toMatchObject({ reason: 'PROVIDER_CONFLICT' })
  await proxy.stop()
})

test.each([
  [['--hardfork', 'berlin'], 1],
  [['--hardfork', 'shanghai'], 1],
  [['--hardfork', 'cancun'], 2],
  [['--hardfork', 'prague'], 2],
  [['--optimism'], 2],
])("anvil's headers with %j match their hashes, and %i witnesses answer", async (args, answered) => {
  const anvil = await startAnvil({ args })
  try {
    await networkOf([anvil]).endpoints[0].request('evm_mine', [])
    const network = networkOf([anvil])
    const block = await headOf(network, now())
    expect(block.header).toBeDefined()
    const calls = [{ from: chain.accounts[0], to: chain.accounts[1], value: 1n, data: '0x' }]
    const own = await ownEvm(network).run({ block, time: block.timestamp + 1, calls, overrides: {} })
    expect(own).toMatchObject(answered === 2 ? succeeds : abstains('fork'))
  } finally {
    await anvil.stop()
  }
})

describe('execution is bounded', () => {
  const call = (name, count) => chain.call(glutton.address, glutton.abi, name, [count])

  test('in gas', async () => {
    expect(await run(chains.Ethereum, call('spin', 1n), { gas: 2n ** 24n + 1n })).toEqual(abstains('more gas'))
  })

  test('in time, and other work goes on meanwhile', async () => {
    let turns = 0
    const timer = setInterval(() => turns++, 1)
    const result = await run(chains.Ethereum, call('spin', 10n ** 9n), { gas: 2n ** 24n, computeMs: 200 })
    clearInterval(timer)
    expect(result).toEqual(abstains('to run'))
    expect(turns).toBeGreaterThan(0)
  })

  // The library analyses a contract's jumps at every call into it, which costs far more time than gas.
  test.each(['calls a large contract in a loop', 'calls a large contract 3,000 times with no jump'])(
    'in time, for a contract that %s',
    async (program) => {
      const startedAt = performance.now()
      const result = await run(chains.Ethereum, { to: addressOf(program) }, { computeMs: 200 })
      expect(result).toEqual(abstains('to run'))
      expect(performance.now() - startedAt).toBeLessThan(5000)
    },
  )

  test('in state reads', async () => {
    expect(await run(chains.Ethereum, call('readSlots', 250n))).toMatchObject(succeeds)
    expect(await run(chains.Ethereum, call('readSlots', 3000n), { gas: 2n ** 24n })).toEqual(
      abstains('accounts and slots'),
    )
  })
})
