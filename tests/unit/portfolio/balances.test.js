import { getAddress, toHex } from 'viem'
import { beforeAll, expect, test } from 'vitest'
import { plainText } from '../../../lib/core/card/values.ts'
import { readBalances } from '../../../lib/portfolio/balances.ts'
import { mintToken, stageChain } from './support.js'

const stage = stageChain()
const contracts = {}
const read = async (entries, added = []) => readBalances(await stage.view(entries), stage.chain.accounts[0], added)
const booked = (address, name) => [address, { source: 'book', name }]
const listed = (address, symbol, decimals) => [address, { source: 'token', name: symbol, token: { symbol, decimals } }]

beforeAll(async () => {
  const { chain } = stage
  contracts.whole = await mintToken(chain, 'Token', ['Whole', 'ONE', 0], 1200n)
  contracts.early = await mintToken(chain, 'EarlyToken', [], 5000n)
  contracts.pictures = (await chain.deploy('Artworks', [chain.accounts[0]])).address
})

test('reads tokens with 0, 6 and no decimals, and a bytes32 symbol', async () => {
  const { usdc } = stage.chain.addresses
  const { native, tokens } = await read([booked(usdc, 'Dollars')], [contracts.whole, contracts.early])
  expect(plainText(native)).toBe('10,000 ETH')
  expect(tokens.map(({ amount }) => plainText(amount))).toEqual([
    '100,000 USDC',
    `5,000 base units of OLD (unlisted token ${contracts.early})`,
    `1,200 ONE (unlisted token ${contracts.whole})`,
  ])
})

test('leaves out people, NFTs and empty balances, but never what the owner added', async () => {
  const { addresses, accounts } = stage.chain
  const entries = [booked(accounts[1], 'Friend'), booked(contracts.pictures, 'Art'), booked(addresses.router, 'Router')]
  expect((await read([...entries, listed(addresses.weth, 'WETH', 18)])).tokens).toEqual([])
  const { tokens } = await read([], [addresses.weth, accounts[2]])
  expect(tokens.map(({ token, amount }) => [token, amount?.number])).toEqual([
    [accounts[2], undefined],
    [addresses.weth, '0'],
  ])
})

test('asks about 450 listed tokens in one call', async () => {
  const absent = Array.from({ length: 449 }, (_, at) => listed(getAddress(toHex(4096 + at, { size: 20 })), 'X', 18))
  const { tokens } = await read([...absent, listed(stage.chain.addresses.dai, 'DAI', 18)])
  expect(tokens.map(({ amount }) => plainText(amount))).toEqual(['100,000 DAI'])
  for (const proxy of stage.proxies) expect(proxy.callsTo('eth_call')).toHaveLength(1)
})

test.each([
  ['burn all their gas', '0xfe', 60],
  ['return 4,096 bytes', '0x6110006000f3', 800],
])('contracts that %s take another call, and hide no balance', async (_, code, count) => {
  const hogs = Array.from({ length: count }, (_, at) => getAddress(toHex(count * 2 ** 20 + at, { size: 20 })))
  for (const hog of hogs) await stage.chain.rpc('anvil_setCode', [hog, code])
  await stage.chain.mine()
  // This RPC caps gas lower than the other, and so gets less far.
  stage.proxies[1].intercept('eth_call', ({ params: [call, ...rest], ...request }, forward) =>
    forward({ ...request, params: [{ ...call, gas: toHex(20e6) }, ...rest] }),
  )
  const { tokens } = await read([...hogs, stage.chain.addresses.dai].map((address) => listed(address, 'DAI', 18)))
  expect(tokens.map(({ amount }) => plainText(amount))).toEqual(['100,000 DAI'])
  expect(stage.proxies[0].callsTo('eth_call')).toHaveLength(2)
})

test("an account's delegation comes with its balance", async () => {
  const [account, { router }] = [stage.chain.accounts[3], stage.chain.addresses]
  await stage.chain.rpc('anvil_setCode', [account, `0xef0100${router.slice(2)}`])
  await stage.chain.mine()
  expect((await readBalances(await stage.view([]), account, [])).delegation.delegate).toBe(router)
  expect(stage.proxies[0].callsTo('eth_call')).toHaveLength(1)
})

test('one RPC that answers is enough', async () => {
  stage.proxies[0].down()
  expect((await read([])).native.number).toBe('10,000')
})

test.each([
  ['are down', (proxy) => proxy.down(), /No RPC of Anvil answered/],
  ['refuse the call', (proxy) => proxy.fail('eth_call'), /No RPC of Anvil answered when asked for balances/],
  ['ignore the override', (proxy) => proxy.rewrite('eth_call', () => '0x'), /state override/],
  [
    'serve another chain',
    (proxy) => proxy.rewrite('eth_call', (data) => toHex(1, { size: 32 }) + data.slice(66)),
    /serves chain 1/,
  ],
  [
    'disagree',
    (proxy, at) => proxy.rewrite('eth_call', (data) => `${data.slice(0, 132)}0${at}${data.slice(134)}`),
    /disagree about balances/,
  ],
])('RPCs that %s are an error, never a zero', async (_, spoil, message) => {
  stage.proxies.forEach(spoil)
  await expect(read([])).rejects.toThrow(message)
})
