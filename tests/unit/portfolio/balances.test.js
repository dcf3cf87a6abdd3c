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

test('asks about 450 listed tokens in five calls', async () => {
  const absent = Array.from({ length: 449 }, (_, at) => listed(getAddress(toHex(4096 + at, { size: 20 })), 'X', 18))
  const { tokens } = await read([...absent, listed(stage.chain.addresses.dai, 'DAI', 18)])
  expect(tokens.map(({ amount }) => plainText(amount))).toEqual(['100,000 DAI'])
  expect(stage.proxies[0].callsTo('eth_call')).toHaveLength(5)
  expect(stage.proxies[0].calls).toHaveLength(7)
})

test('one RPC that answers is enough', async () => {
  stage.proxies[0].down()
  expect((await read([])).native.number).toBe('10,000')
})

test.each([
  ['are down', (proxy) => proxy.down(), /No RPC of Anvil answered/],
  ['refuse the call', (proxy) => proxy.fail('eth_call'), /No RPC of Anvil answered when asked for balances/],
  ['ignore the override', (proxy) => proxy.rewrite('eth_call', () => '0x'), /state override/],
  ['serve another chain', (proxy) => proxy.rewrite('eth_chainId', () => '0x1'), /serves chain 1/],
  [
    'disagree',
    (proxy, at) => proxy.rewrite('eth_call', (data) => `${data.slice(0, 130)}0${at}${data.slice(132)}`),
    /disagree about balances/,
  ],
])('RPCs that %s are an error, never a zero', async (_, spoil, message) => {
  stage.proxies.forEach(spoil)
  await expect(read([])).rejects.toThrow(message)
})
