import { execFile } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { keccak256, toHex } from 'viem'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { diagnose } from '../../../lib/chain/doctor/diagnose.ts'
import manifest from '../../../package.json'
import { startChain } from '../../support/chain.js'
import * as profiles from '../../support/public-rpc.js'

let chain
beforeAll(async () => {
  chain = await startChain({ chainId: 1 })
  await chain.rpc('anvil_mine', [toHex(130), '0x0'])
  for (let blocks = 0; blocks < 6; blocks++) await chain.send(chain.transfer())
})
afterAll(() => chain.stop())

/** The client's name keeps the wallet from taking this loopback proxy for a development node. */
async function rpcWith(...laid) {
  const rpc = await profiles.startPublicRpc(chain, laid)
  rpc.intercept('web3_clientVersion', () => ({ result: 'Geth' }))
  onTestFinished(rpc.stop)
  return rpc
}

const noSuchMethod = { error: { code: -32601, message: 'the method does not exist' } }
const without =
  (...methods) =>
  (rpc) =>
    rpc.fail(({ method }) => methods.includes(method), noSuchMethod)
const rewriting = (method, change) => (rpc) => rpc.rewrite(method, change)

const ethereum = { id: 1, name: 'Ethereum', currency: { symbol: 'ETH', decimals: 18 } }
const check = (rpcs, expected = ethereum) =>
  diagnose(
    rpcs.map(({ url }) => url),
    () => expected,
  )

/** What is not `ok`, as lines of text. */
const lacksIn = (findings) =>
  findings.filter(({ verdict }) => verdict !== 'ok').map(({ verdict, topic, text }) => `${verdict} ${topic}: ${text}`)
const lines = (...starts) => starts.map((start) => expect.stringMatching(new RegExp(`^${start}`)))

describe('one RPC', () => {
  test.each([
    [
      'publicnode on a rollup',
      [profiles.noArchive()],
      ['note Older state: It goes 16 blocks back', 'note Receipts: .*personal token'],
      ['problem Receipts'],
    ],
    [
      'a plan without the chain',
      [profiles.notOnFreePlan()],
      ['problem Chain: .*not available on free plan'],
      ['problem RPCs'],
    ],
    ['small batches', [profiles.smallBatches()], ['note Limits: .* 20 of 20 .*batches of 3'], []],
    ['a rate limit', [profiles.throttled({ perSecond: 25 })], ['note Limits: .* 20 of 20 .*throttles'], []],
    ['a load balancer', [profiles.loadBalanced({ seed: 1 })], ['note Limits: .*backends are up to'], []],
    ["reth's proofs", [profiles.newestProofsOnly()], ['note Proofs: They hold, but only for its newest'], []],
    [
      'only the old methods',
      [without('eth_simulateV1', 'eth_getProof', 'eth_createAccessList', 'eth_feeHistory')],
      ['note Proofs: It gave none', 'note Simulation: .*no eth_simulateV1', 'note Access lists'],
      ['note Reviews: A transaction is simulated by the wallet itself, on unproven state'],
    ],
    [
      'a gateway that forbids sending',
      [(rpc) => rpc.guard(({ method }) => method === 'eth_sendRawTransaction' && { status: 403 })],
      ['note Sending: .*HTTP 403'],
      ['problem Sending'],
    ],
    ['reads only', [without('eth_sendRawTransaction')], ['note Sending'], ['problem Sending']],
    [
      'a forged header',
      [rewriting('eth_getBlockByNumber', (block) => ({ ...block, stateRoot: keccak256('0x') }))],
      ['problem Newest block: .*does not match its hash'],
      ['problem RPCs'],
    ],
    [
      'a false simulation',
      [rewriting('eth_simulateV1', ([block]) => [{ calls: block.calls.map((call) => ({ ...call, logs: [] })) }])],
      ['problem Own EVM: .*differs'],
      ['problem RPCs'],
    ],
    [
      'a stuck node',
      [(rpc) => rpc.intercept('eth_getBlockByNumber', () => ({ result: staleBlock }))],
      ['problem Newest block: Block 9 was made', 'note Header'],
      ['problem RPCs'],
    ],
  ])('with %s', async (_, laid, ofRpc, inSummary) => {
    const { rpcs, summary } = await check([await rpcWith(...laid)])
    expect(lacksIn(rpcs[0].findings)).toEqual(lines(...ofRpc))
    expect(lacksIn(summary)).toEqual(lines(...inSummary))
  })

  const staleBlock = { number: '0x9', hash: keccak256('0x'), timestamp: '0x1', gasLimit: '0x1' }
})

test("one RPC makes up for another's lack, and one that is down or lies is named", async () => {
  const falseProofs = rewriting('eth_getProof', (proof) => ({ ...proof, balance: '0x7' }))
  const all = await Promise.all(
    [[profiles.noArchive()], [without('eth_simulateV1')], [falseProofs], []].map((laid) => rpcWith(...laid)),
  )
  all[3].down()
  const { rpcs, summary } = await check(all)
  expect(lacksIn(rpcs[2].findings)[0]).toMatch(/^problem Proofs: .*false proof/)
  expect(lacksIn(summary)).toEqual(lines('problem RPCs: Replace or remove RPC 3 \\S+ and RPC 4 '))
  expect(summary[1].text).toBe('A transaction is simulated by the wallet itself and by 1 RPC, on proven state.')
})

test('a chain whose rules the wallet lacks needs an RPC that simulates', async () => {
  const asOther = rewriting('eth_chainId', () => '0x38')
  const [able, unable] = [await rpcWith(asOther), await rpcWith(asOther, without('eth_simulateV1'))]
  const other = { ...ethereum, id: 56 }
  expect(lacksIn((await check([able], other)).summary)).toEqual(lines('note Reviews: .*not by the wallet itself'))
  expect(lacksIn((await check([unable], other)).summary)).toEqual(lines('problem Reviews: Nothing can simulate'))
  expect(lacksIn((await check([able])).rpcs[0].findings)).toEqual(['problem Chain: It serves chain 56, not chain 1.'])
})

describe('the command', () => {
  /** It must not block this process, which serves the proxy. */
  const doctor = (...args) =>
    new Promise((resolve) => {
      execFile(process.execPath, [manifest.bin.countersign, 'doctor', ...args], (error, stdout, stderr) =>
        resolve({ status: error?.code ?? 0, stdout, stderr }),
      )
    })
  const key = 'k3y0fTheProvider'

  test("runs the own EVM on a real token's proven state, from a URL as it was pasted", async () => {
    const rpc = await rpcWith()
    const { status, stdout, stderr } = await doctor('--rpc', ` "${rpc.url.replace('http://', '')}/v2/${key}",\n`)
    expect(stdout).toContain(
      'ok       Own EVM: It ran the trial call on proven state, with the same result as this RPC.',
    )
    expect(stdout).toMatch(/What the wallet can do on Ethereum\nok +Reviews.*\nok +Delivery.*\nok +Trial payment/)
    expect(stdout).not.toMatch(new RegExp(`^(note|problem)|${key}`, 'm'))
    expect({ status, stderr }).toEqual({ status: 0, stderr: '' })
    expect(rpc.callsTo('eth_getProof').map(({ params }) => params[0])).toContain(chain.addresses.usdc.toLowerCase())
    expect(await chain.sent()).toEqual([])
  })

  test("exits 1 on a problem, and prints neither the key nor an RPC's control codes", async () => {
    const rpc = await rpcWith()
    rpc.fail('eth_chainId', { error: { code: 1, message: `Bad key ${key}\u001b[2J\u202e\nok       Chain` } })
    const [text, json] = await Promise.all(
      [[], ['--json']].map((flag) => doctor(`--rpc=${rpc.url}?key=${key}`, ...flag)),
    )
    for (const { status, stdout } of [text, json]) {
      expect(status).toBe(1)
      expect(stdout).toContain('Bad key …')
      for (const unwanted of [key, '\u001b', '\u202e', '\nok']) expect(stdout).not.toContain(unwanted)
    }
    expect(JSON.parse(json.stdout).summary).toMatchObject([{ verdict: 'problem' }])
  })

  test.each([
    [[`http://127.0.0.1:1/${key}`], 'after an --rpc of its own'],
    [['--rpc', `wss://127.0.0.1:1/${key}`], 'does not use WebSockets'],
    [['--rpc', `http://me:${key}@127.0.0.1:1`], 'must not hold a user name'],
    [['--rpc', key], 'must be a URL'],
    [['--json'], 'only with --rpc'],
  ])('exits 2 on bad usage %#', async (args, message) => {
    const { status, stdout, stderr } = await doctor(...args)
    expect({ status, stdout, stderr }).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(message) })
    expect(stderr).not.toContain(key)
  })

  test('needs no package that an install leaves out', () => {
    const imports = readFileSync('dist/node/chain/doctor/diagnose.js', 'utf8').matchAll(/^import .*"([^"]+)";$/gm)
    const packages = [...imports].map(([, path]) => path.split('/')[0]).filter((name) => !name.startsWith('node:'))
    expect(packages).toContain('viem')
    expect(Object.keys(manifest.dependencies)).toEqual(expect.arrayContaining(packages))
  })
})
