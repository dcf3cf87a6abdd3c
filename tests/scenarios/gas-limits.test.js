import { pad, toHex, zeroHash } from 'viem'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { bind } from '../../lib/chain/bind/bind.ts'
import { askWitnesses, openChainContext } from '../../lib/chain/bind/context.ts'
import { chooseGas } from '../../lib/chain/bind/gas.ts'
import { headOf } from '../../lib/chain/rpc/blocks.ts'
import { requireConsensus } from '../../lib/chain/simulate/consensus.ts'
import { ownEvm } from '../../lib/chain/simulate/evm/witness.ts'
import { toRunResult } from '../../lib/chain/simulate/rpc-witness.ts'
import { startChain } from '../support/chain.js'
import { noSuchMethod } from '../support/lies.js'
import { actAsNitro } from '../support/nitro.js'
import { startProxy } from '../support/proxy.js'
import { taughtWallet } from '../support/taught.js'
import { networkOf, now, watching } from '../unit/simulate/support.js'

let chain
let gasNeeds

beforeAll(async () => {
  chain = await startChain({ chainId: 42161 })
  gasNeeds = await chain.deploy('GasNeeds')
})
afterAll(() => chain?.stop())

async function newProxy() {
  const proxy = await startProxy(chain.url)
  onTestFinished(() => proxy.stop())
  return proxy
}

const draftOf = ({ to, data = '0x', value = 0, gas }) => ({
  target: to,
  calldata: data,
  value: BigInt(value),
  gas_limit: gas,
})
const needing = (name, gas) => chain.call(gasNeeds.address, gasNeeds.abi, name, [gas])

const library = {
  functionsFor: async () =>
    gasNeeds.abi.filter(({ type }) => type === 'function').map((item) => ({ item, source: 'GasNeeds' })),
  descriptorsFor: async () => [],
  errorsFor: async () => [],
}

/** Anvil's state as a real chain's. `header` changes its form. */
async function contextOn(proxy, { id = 1, own = ownEvm, header } = {}) {
  const network = networkOf([proxy], { id, remote: true })
  const head = await headOf(network, now())
  const block = { ...head, header: { ...head.header, ...header } }
  return { ...openChainContext(network, library, own || undefined), block, account: chain.accounts[0] }
}

async function boundOn(context, transactions) {
  const options = {
    account: context.account,
    intent_id: 'a',
    requester: 'b',
    policy_version: 'c',
    expires_at: 0,
    maxSlippageBps: 50,
  }
  return bind(context, context.block, { calls: transactions.map(draftOf) }, options)
}

const limitsOf = ({ calls }) => calls.map(({ gas_limit }) => gas_limit)

test('the usual limit takes one run for gas and one for the card, and no estimate', async () => {
  const proxy = await newProxy()
  await boundOn(await contextOn(proxy), [chain.approve(), await chain.swap()])
  expect([proxy.callsTo('eth_simulateV1').length, proxy.callsTo('eth_estimateGas').length]).toEqual([2, 0])
})

describe.each([
  ['the own EVM', ownEvm],
  ['the RPCs, as in the SDK', false],
])('%s finds the limit', (_, own) => {
  test.for(['insistOn', 'tryToInsistOn'])("of a batch's later call to %s gas that it does not use", async (name) => {
    const proxy = await newProxy()
    const [first, second] = limitsOf(
      await boundOn(await contextOn(proxy, { own }), [chain.pay(), needing(name, 900_000n)]),
    )
    expect(first).toBe(21_000)
    expect(second).toSatisfy((limit) => limit > 1_350_000 && limit < 1_650_000)
    const trials = proxy.callsTo('eth_simulateV1').filter(({ params: [{ validation }] }) => !validation)
    expect(trials.length > 1).toBe(!own)
  })
})

test('a call that needs more than a transaction may have is refused', async () => {
  const bound = boundOn(await contextOn(await newProxy(), { own: false }), [needing('insistOn', 20_000_000n)])
  await expect(bound).rejects.toMatchObject({ reason: 'SIMULATION_FAILED' })
})

test("an RPC that says it has cut a call's gas to its own cap abstains", () => {
  const error = { code: -32015, message: "out of gas (gas limit was capped by the RPC server's global gas cap)" }
  const calls = [{ status: '0x0', returnData: '0x', gasUsed: toHex(50e6), error }]
  expect(toRunResult({ status: 'ok', value: [{ calls }] }, 1)).toMatchObject({ kind: 'abstained' })
})

describe("at mainnet's change to Amsterdam", () => {
  const forkTime = Date.UTC(2027, 0, 26, 14, 40, 23) / 1000

  async function at(seconds) {
    const context = await contextOn(await newProxy())
    const block = { ...context.block, timestamp: forkTime + seconds }
    const calls = [{ ...chain.pay(), value: 1n, data: '0x' }]
    const own = await ownEvm(context.network).run({ block, time: block.timestamp + 12, calls, overrides: {} })
    const [limit] = await chooseGas({ ...context, block }, [draftOf(chain.pay())])
    return [own.kind, limit]
  }

  test.for([
    ['two hours before, nothing changes', -7200, ['answered', 21_000]],
    ['in the last hour, a payment has room for a new account', -600, ['answered', 210_000]],
    ["the own EVM abstains on the old rules' last block", -12, ['abstained', 210_000]],
    ['if it is put off, the header decides', 0, ['answered', 21_000]],
  ])('%s', async ([, seconds, expected]) => {
    expect(await at(seconds)).toEqual(expected)
  })
})

describe('on Arbitrum', () => {
  const nitroHeader = {
    withdrawalsRoot: null,
    extraData: zeroHash,
    mixHash: pad(pad('0x32', { size: 24 }), { dir: 'right' }),
  }

  async function nitro() {
    const proxy = await newProxy()
    return { proxy, ...actAsNitro(proxy) }
  }

  async function mined(proxy, transaction) {
    const wallet = await taughtWallet(chain, { rpcUrls: [proxy.publicUrl] })
    const card = await wallet.cardOf(wallet.dapp.send(transaction))
    await wallet.approve(card)
    const hash = await card.outcome
    expect((await chain.receipt(hash)).status).toBe('success')
    return chain.publicClient.getTransaction({ hash })
  }

  test('the stand-in fails a modern contract in a block with a prevRandao, or with no base fee', async () => {
    const { proxy } = await nitro()
    const { request } = networkOf([proxy]).endpoints[0]
    const statusWith = async (blockOverrides) =>
      (
        await request('eth_simulateV1', [
          { blockStateCalls: [{ blockOverrides, calls: [chain.transfer()] }] },
          'latest',
        ])
      ).value[0].calls[0].status
    const overrides = [{ baseFeePerGas: '0x1' }, { baseFeePerGas: '0x1', prevRandao: zeroHash }, {}]
    expect(await Promise.all(overrides.map(statusWith))).toEqual(['0x1', '0x0', '0x0'])
  })

  test('a modern contract is called, and its limit covers the L1 gas', async () => {
    const { proxy, l1GasOf } = await nitro()
    const { gas, input } = await mined(proxy, chain.transfer())
    expect(gas).toBeGreaterThan(l1GasOf(input) + 35_000n)
  })

  test("a site's 21,000 for a payment gives way to a limit with L1 gas", async () => {
    const { proxy, l1GasOf } = await nitro()
    expect((await mined(proxy, { ...chain.pay(), gas: 21_000n })).gas).toBe(21_000n + (l1GasOf() * 3n) / 2n)
  })

  test('so it does if the own EVM is the only witness', async () => {
    const { proxy, l1GasOf } = await nitro()
    proxy.fail('eth_simulateV1', noSuchMethod)
    const context = await contextOn(proxy, { id: 42161, header: nitroHeader })
    const [limit] = limitsOf(await boundOn(context, [{ ...chain.pay(), gas: 21_000 }]))
    expect(limit).toBeGreaterThan(21_000n + l1GasOf())
  })

  test('a whole action without L1 gas fails for that reason, and the witnesses do not conflict', async () => {
    const context = await contextOn((await nitro()).proxy, { id: 42161, header: nitroHeader })
    const action = await boundOn(context, [chain.pay()])
    async function consensusAt(gas_limit) {
      const sendable = { ...action, calls: [{ ...action.calls[0], gas_limit }] }
      const answers = await askWitnesses(context, {
        sendable,
        watchlist: watching(context.account),
        block: context.block,
      })
      return requireConsensus(context.network.chain, answers, { minWitnesses: 1 })
    }
    expect(await consensusAt(limitsOf(action)[0])).toMatchObject({ answered: 2, outcome: { ok: true } })
    expect((await consensusAt(21_000)).outcome.cause).toBe('A gas limit is too low for the call to start.')
  })

  test("another chain that runs Nitro is known by its blocks' miner", async () => {
    const { proxy, l1GasOf } = await nitro()
    const miner = '0xa4b000000000000000000073657175656e636572'
    const [limit] = limitsOf(
      await boundOn(await contextOn(proxy, { id: 33139, header: { miner } }), [chain.transfer()]),
    )
    expect(limit).toBeGreaterThan(l1GasOf(chain.transfer().data) + 35_000n)
  })
})
