import { createRequire } from 'node:module'
import { encodeFunctionData, erc20Abi, maxUint256, toHex, zeroAddress } from 'viem'
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test, vi } from 'vitest'
import { BlockError, ExpireError, hashAction, hashProposal } from '../../../lib/sdk/index.ts'
import { ether, usdc } from '../../support/calls.js'
import { lieAbout } from '../../support/lies.js'
import { deployBuilt } from '../../support/protocols.js'
import { startProxy } from '../../support/proxy.js'
import { actions, proposals } from '../action/review-hash.json'
import { startDesk } from './support.js'

let desk
let chain
beforeAll(async () => {
  desk = await startDesk()
  chain = desk.chain
  const built = createRequire(import.meta.url)(
    '@uniswap/swap-router-contracts/artifacts/contracts/SwapRouter02.sol/SwapRouter02.json',
  )
  const { address } = await deployBuilt(chain, built, [
    chain.addresses.factory,
    desk.v3.factory.address,
    zeroAddress,
    chain.addresses.weth,
  ])
  await desk.learn('SwapRouter02', address)
})
afterAll(() => chain.stop())
afterEach(() => vi.useRealTimers())

const named = { intent_id: 'one' }
const payment = { type: 'transfer', token: 'USDC', to: 'Alice', amount: usdc(5) }
const trade = { token_in: 'USDC', token_out: 'WETH', amount_in: usdc(1000) }
const build = async (intent, options) => (await desk.open(options)).buildProposal(intent, named)
const holding = async (token, holder) => (await (await desk.open()).balance(token, holder)).value

/** The wallet's own checks must pass it. It is then mined. */
async function carryOut(intent) {
  const built = await build(intent)
  expect(await desk.wallet.client.propose(built)).toEqual({ proposal_hash: built.proposal_hash })
  await desk.mine(built.proposal)
  return built
}

async function openProxy() {
  const proxy = await startProxy(chain.url)
  onTestFinished(() => proxy.stop())
  return proxy
}

test('the hashes are those of the worked examples, and a malformed field is named', () => {
  expect(hashAction(actions[0].action)).toBe(actions[0].review_hash)
  expect(hashProposal(proposals[0].proposal)).toBe(proposals[0].proposal_hash)
  expect(() => hashProposal({ ...proposals[0].proposal, max_fee: 0.5 })).toThrow(
    'proposal.max_fee: must be a whole number',
  )
})

test.each(
  ['Uniswap V2 Router', 'Uniswap V3 Router', 'SwapRouter02'].flatMap((router) => [
    [router, 'USDC', 'WETH', usdc(1000)],
    [router, 'USDC', 'native', usdc(1000)],
    [router, 'native', 'USDC', ether(1)],
  ]),
)('%s swaps %s for %s exactly as quoted, and is left no allowance', async (router, token_in, token_out, amount_in) => {
  const before = await holding(token_out, 'Alice')
  const { proposal, expected_amount_out } = await carryOut({
    type: 'swap',
    router,
    token_in,
    token_out,
    amount_in,
    to: 'Alice',
    slippage_bps: 100,
  })
  const gain = (await holding(token_out, 'Alice')) - before
  expect(String(gain)).toBe(expected_amount_out)
  expect(proposal.receive_min).toMatchObject([{ amount: String(gain - gain / 100n), recipient: chain.accounts[1] }])
  expect(proposal.send_max).toMatchObject([{ amount: String(amount_in) }])
  expect(proposal.grant_max).toMatchObject(token_in === 'native' ? [] : [{ amount: String(amount_in) }])
  expect((await (await desk.open()).allowance('USDC', router)).value).toBe(0n)
})

test('a quote is the best of the routers, needs no funds, and can pass through a token', async () => {
  const builder = await desk.open()
  const large = { ...trade, amount_in: usdc(500_000) }
  const [best, ...each] = await Promise.all(
    [undefined, 'Uniswap V2 Router', 'Uniswap V3 Router'].map((router) => builder.quote({ ...large, router })),
  )
  expect(each.map(({ protocol, fees }) => [protocol, fees])).toEqual([
    ['uniswap-v2', undefined],
    ['uniswap-v3', [3000]],
  ])
  expect(best).toEqual(each.toSorted((a, b) => Number(b.amount_out - a.amount_out))[0])
  const indirect = { token_in: 'DAI', token_out: 'WETH', amount_in: ether(100) }
  await expect(builder.quote(indirect)).rejects.toMatchObject({ reason: 'NO_ROUTE' })
  await expect(builder.quote({ ...trade, router: 'Alice' })).rejects.toThrow(
    'does not answer as a Uniswap V2 or V3 router',
  )
  const { proposal } = await carryOut({ type: 'swap', ...indirect, via: ['USDC'] })
  expect(proposal.quote_id).toBe((await builder.quote({ ...indirect, via: ['USDC'] })).quote_id)
})

test('payments, wrapping and allowances do what they say', async () => {
  const before = [await holding('USDC', 'Alice'), await holding('native', 'Alice'), await holding('WETH')]
  await carryOut({ ...payment, token: ' usdc ', to: chain.accounts[1].toLowerCase() })
  await carryOut({ ...payment, token: 'native', amount: '7' })
  await carryOut({ type: 'wrap', amount: ether(3) })
  await carryOut({ type: 'unwrap', amount: ether(1) })
  const after = [await holding('USDC', 'Alice'), await holding('native', 'Alice'), await holding('WETH')]
  expect(after.map((amount, index) => amount - before[index])).toEqual([usdc(5), 7n, ether(2)])

  const { address } = await chain.deploy('ResetFirstToken', ['USDT', chain.accounts[0]])
  await desk.learn('Tether', address)
  for (const [token, contract, callCounts] of [
    ['DAI', chain.addresses.dai, [1, 1]],
    ['Tether', address, [1, 2]],
  ]) {
    for (const [index, amount] of [5n, 9n].entries()) {
      expect((await carryOut({ type: 'approve', token, spender: 'Alice', amount })).proposal.calls).toHaveLength(
        callCounts[index],
      )
      expect(await chain.allowance(contract, chain.accounts[1])).toBe(amount)
    }
    await carryOut({ type: 'revoke', token, spender: 'Alice' })
    expect(await chain.allowance(contract, chain.accounts[1])).toBe(0n)
  }
})

test('a call is built from the given ABI, which teaches the wallet nothing', async () => {
  const { address, abi } = await chain.deploy('Staking')
  await desk.learn('Staking', address)
  const stake = {
    type: 'call',
    target: 'Staking',
    abi,
    function: 'stakeFor',
    args: ['Alice', 30, '0x'],
    value: ether(1),
  }
  const built = await build(stake)
  expect(built.proposal.calls[0].calldata).toBe(
    encodeFunctionData({ abi, args: [chain.accounts[1], 30, '0x'], functionName: 'stakeFor' }),
  )
  const refusal = await desk.wallet.client.propose(built).catch((error) => error)
  expect(refusal).toBeInstanceOf(BlockError)
  expect(refusal).toMatchObject({ by: 'wallet', code: -32003, outcome: 'BLOCK', reason: 'OPAQUE_PAYLOAD' })

  const nested = { ...stake, abi: ['function f((address who, int8 n)[2] all)'], function: 'f', value: 0n }
  for (const [intent, cause] of [
    [{ ...stake, args: ['Alice', 2 ** 32, '0x'] }, 'intent.args[1]: does not fit uint32'],
    [{ ...stake, args: ['Alice', 1.5, '0x'] }, 'intent.args[1]: must be a whole number'],
    [{ ...stake, args: ['Alice'] }, 'intent.args: must be a list of 3'],
    [{ ...stake, function: 'steal' }, 'has no function "steal"'],
    [{ ...stake, args: ['Alice', 0, '0x'] }, 'reverts with "no lock"'],
    [{ ...nested, value: 1n }, 'f is not payable'],
    [
      { ...nested, args: [[['Alice', -1], { who: chain.accounts[5], n: 1 }]] },
      /intent\.args\[0\]\[1\]\.who.*not in the directory/,
    ],
  ]) {
    await expect(build(intent)).rejects.toThrow(cause)
  }
})

test('an address that the directory lacks is refused wherever it stands, and each refusal is journalled', async () => {
  const stranger = chain.accounts[6]
  const hidden = encodeFunctionData({ abi: erc20Abi, functionName: 'transfer', args: [stranger, 1n] })
  const swap = { type: 'swap', ...trade }
  const intents = [
    { ...payment, to: stranger },
    { ...payment, to: 'Alic' },
    { ...payment, to: 'Аlice' },
    { ...payment, token: stranger },
    { type: 'approve', token: 'USDC', spender: stranger, amount: 1n },
    ...[{ router: stranger }, { to: stranger }, { via: [stranger] }, { token_out: stranger }].map((change) => ({
      ...swap,
      ...change,
    })),
    { type: 'call', target: 'USDC', abi: ['function multicall(bytes[])'], function: 'multicall', args: [[hidden]] },
  ]
  const count = (await desk.wallet.entries()).length
  const builder = await desk.open()
  for (const intent of intents) {
    const refusal = await builder
      .buildAction(intent, { ...named, instruction: 'Pay the invoice' })
      .catch((error) => error)
    expect(refusal).toBeInstanceOf(BlockError)
    expect(refusal).toMatchObject({ reason: 'UNKNOWN_ADDRESS', by: 'builder', reported: true })
  }
  const entry = {
    event: 'reported',
    claimed_reason: expect.stringMatching(/^UNKNOWN_ADDRESS: /),
    notes: { instruction: 'Pay the invoice' },
  }
  expect((await desk.wallet.entries()).slice(count)).toMatchObject(intents.map(() => entry))
})

test('a listed token is called but never paid, and a name with two owners is not guessed', async () => {
  const listed = { address: chain.addresses.usdc, name: 'USD Coin', symbol: 'USDC', decimals: 6, kind: 'token' }
  const directory = [listed, { address: chain.accounts[1], name: 'Alice' }]
  expect((await build(payment, { directory })).proposal.calls[0].target).toBe(listed.address)
  await expect(build({ ...payment, to: 'USDC' }, { directory })).rejects.toThrow('only a listed token')
  await expect(build({ type: 'swap', ...trade, token_out: 'native' }, { directory })).rejects.toThrow(
    'has no "Uniswap V2 Router"',
  )
  const twins = [...directory, { address: chain.accounts[2], name: 'alice' }]
  await expect(build(payment, { directory: twins })).rejects.toMatchObject({ reason: 'AMBIGUOUS_NAME' })
})

test.each([
  [{ ...payment, amount: 0.1 }, 'intent.amount: must be a whole number'],
  [{ ...payment, amount: '1e6' }, 'intent.amount: must be a whole number'],
  [{ ...payment, amount: 2 ** 53 }, 'intent.amount: must be a whole number'],
  [{ ...payment, amount: 0n }, 'intent.amount: must be above 0'],
  [{ ...payment, calldata: '0x' }, 'unknown key "calldata"'],
  [{ ...payment, amount: maxUint256 }, /and the account holds \d+ of erc20/],
  [{ ...payment, token: 'Alice' }, 'does not answer as an ERC-20 token'],
  [{ type: 'swap', ...trade, token_in: 'native' }, 'wrap or unwrap'],
  [{ type: 'swap', ...trade, slippage_bps: 1, min_amount_out: 1n }, 'must not have both'],
  [{ type: 'swap', ...trade, min_amount_out: ether(9) }, 'Call 2 of 2 reverts'],
])('bad intent %# is refused with its cause', (intent, cause) => expect(build(intent)).rejects.toThrow(cause))

test('evidence names each source, the block and the time, and stays at that block', async () => {
  const proxy = await openProxy()
  const builder = await desk.open({ rpcUrls: [chain.url, proxy.url] })
  const held = await chain.balanceOf(chain.addresses.usdc)
  await chain.send(chain.transfer())
  const { block, block_hash, time } = builder.pin
  const common = {
    version: `chain 31337, block ${block}, ${block_hash}`,
    retrieved_at: new Date(time * 1000).toISOString(),
  }
  expect(await builder.balance('USDC')).toMatchObject({
    value: held,
    evidence: [1, 2].map((number) => ({
      ...common,
      source: expect.stringMatching(`^RPC ${number} .*: the balance of`),
    })),
  })
  proxy.down()
  expect((await builder.balance('DAI')).evidence).toHaveLength(1)
})

test('sources that conflict, lag, serve another chain or are silent block', async () => {
  const proxy = await openProxy()
  const both = { rpcUrls: [chain.url, proxy.url] }
  const swap = { type: 'swap', ...trade }
  const faults = [
    [
      () => proxy.rewrite('eth_call', (result) => result.replace(/.$/, (digit) => (digit === 'f' ? 'e' : 'f'))),
      swap,
      'PROVIDER_CONFLICT',
    ],
    [() => lieAbout(proxy, chain.addresses.usdc), payment, 'PROVIDER_CONFLICT'],
    [
      () =>
        proxy.rewrite('eth_getBlockByNumber', (block) => ({
          ...block,
          timestamp: toHex(Number(block.timestamp) - 700),
        })),
      swap,
      'STATE_STALE',
    ],
  ]
  for (const [inject, intent, reason] of faults) {
    inject()
    await expect(build(intent, both)).rejects.toMatchObject({ reason, by: 'builder', reported: true })
    proxy.clear()
  }
  await expect(build(swap, { rpcUrl: proxy.url })).rejects.toThrow('rpcUrl')
  proxy.rewrite('eth_chainId', () => '0x1')
  await expect(build(swap, { rpcUrls: [proxy.url] })).rejects.toMatchObject({ reason: 'CHAIN_MISMATCH' })
  proxy.down()
  await expect(build(swap, { rpcUrls: [proxy.url] })).rejects.toMatchObject({ reason: 'SIMULATION_UNAVAILABLE' })
})

test('a builder or a pin that was kept too long, or whose block is gone, builds nothing', async () => {
  const snapshot = await chain.rpc('evm_snapshot')
  await chain.send(chain.transfer())
  const builder = await desk.open()
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 602_000 })
  await expect(builder.buildAction(payment, named)).rejects.toBeInstanceOf(ExpireError)
  await expect(build(payment, { pin: builder.pin })).rejects.toMatchObject({ reason: 'STATE_STALE' })
  vi.useRealTimers()
  await chain.rpc('evm_revert', [snapshot])
  await expect(desk.open({ pin: builder.pin })).rejects.toThrow('is not on the chain')
})
