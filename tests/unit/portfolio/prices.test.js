import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, test } from 'vitest'
import { formatPrice } from '../../../lib/portfolio/prices/dollars.ts'
import { feedTables } from '../../../scripts/price-feeds.mjs'
import { startChain } from '../../support/chain.js'
import { feedAddress, listedMarket, listedOn, setFeeds, setSequencer } from '../../support/feeds.js'
import { hostedWallet } from '../../support/hosted.js'
import { startProxy } from '../../support/proxy.js'

const [hour, day] = [3600, 86_400]
const assetOf = (symbol, chainId = 1) =>
  `erc20:${listedOn(chainId)
    .find((token) => token.symbol === symbol)
    .address.toLowerCase()}`

/** A wallet on one chain behind two RPCs that it takes for public ones. */
function onChain(chainId, furnish) {
  const on = {}
  beforeAll(async () => {
    on.chain = await startChain({ chainId })
    await furnish?.(on.chain)
  })
  beforeEach(async () => {
    on.rpcs = [await startProxy(on.chain.url), await startProxy(on.chain.url)]
    on.wallet = await hostedWallet(
      on.chain,
      on.rpcs.map(({ publicUrl }) => publicUrl),
    )
  })
  afterEach(() => Promise.all([on.wallet.close(), ...on.rpcs.map((rpc) => rpc.stop())]))
  afterAll(() => on.chain.stop())
  on.calls = () => on.rpcs.flatMap(({ calls }) => calls)
  on.prices = (...assets) => on.wallet.owner('prices.get', { chainId, assets })
  on.priceOf = async (asset) => {
    const price = (await on.prices(asset))[asset]
    return price && formatPrice(price)
  }
  return on
}

describe('on Ethereum', () => {
  const on = onChain(1, listedMarket)

  test('one call gives the prices and names their feeds, and serves for half a minute', async () => {
    await setFeeds(on.chain, { 'ETH / USD': '2400', 'BTC / USD': '60000', 'WBTC / BTC': '0.5' })
    const [prices] = await Promise.all([on.prices('native', assetOf('WBTC'), assetOf('LINK')), on.prices('native')])
    expect(Object.values(prices).map((price) => [formatPrice(price), price.feed])).toEqual([
      ['$2,400.00', 'Chainlink ETH / USD'],
      ['$30,000.00', 'Chainlink WBTC / BTC × BTC / USD'],
    ])
    await setFeeds(on.chain, { 'ETH / USD': '2500' })
    expect(await on.priceOf(assetOf('WETH'))).toBe('$2,400.00')
    expect(on.calls().map(({ method }) => method)).toEqual(['eth_call'])
    expect(JSON.stringify(on.calls())).not.toContain(on.chain.accounts[0].slice(2).toLowerCase())
    on.wallet.moveClock(31)
    expect(await on.priceOf('native')).toBe('$2,500.00')
  })

  test.each([
    ['is within its heartbeat', { price: '2400', age: hour }, '$2,400.00'],
    ['has 18 decimals', { price: '2400', decimals: 18 }, '$2,400.00'],
    ['has missed its heartbeat', { price: '2400', age: 2 * hour }, undefined],
    ['is dated after the block', { price: '2400', age: -hour }, undefined],
    ['answers zero', '0', undefined],
    ['answers a negative number', '-2400', undefined],
    ['claims no decimals', { price: '2400', decimals: 0 }, undefined],
    ['claims 40 decimals', { price: '2400', decimals: 40 }, undefined],
    ['is not there', null, undefined],
  ])('a feed that %s', async (_, feed, expected) => {
    await setFeeds(on.chain, { 'ETH / USD': feed, 'USDC / USD': { price: '1', age: day } })
    expect(await on.priceOf('native')).toBe(expected)
    expect(await on.priceOf(assetOf('USDC'))).toBe('$1.00')
  })

  test('a price made of two feeds needs both', async () => {
    await setFeeds(on.chain, { 'BTC / USD': '60000', 'WBTC / BTC': { price: '1', age: 2 * day } })
    expect(await on.priceOf(assetOf('WBTC'))).toBeUndefined()
  })

  test('an RPC whose head is old gives no price, though the feed was fresh in that block', async () => {
    await setFeeds(on.chain, { 'USDC / USD': '1' })
    on.wallet.moveClock(600)
    expect(await on.priceOf(assetOf('USDC'))).toBeUndefined()
  })

  test('a token that calls itself USDC has no price, and nothing is asked for it', async () => {
    expect(await on.prices(`erc20:${on.chain.addresses.usdc.toLowerCase()}`)).toEqual({})
    expect(on.calls()).toEqual([])
  })

  test('the next RPC stands in for one that fails, and a failure is not kept', async () => {
    await setFeeds(on.chain, { 'ETH / USD': '2400' })
    for (const rpc of on.rpcs) rpc.fail('eth_call', { error: { code: -32000, message: 'no' } })
    await expect(on.prices('native')).rejects.toThrow('No RPC of Anvil answered when asked for prices')
    on.rpcs[1].clear()
    expect(await on.priceOf('native')).toBe('$2,400.00')
  })

  test('a native asset that was given other decimals has no price', async () => {
    await setFeeds(on.chain, { 'ETH / USD': '2400' })
    const chain = { id: 1, name: 'Odd', rpcUrls: [on.rpcs[0].publicUrl], currency: { symbol: 'ETH', decimals: 6 } }
    await on.wallet.owner('chains.replace', { chains: [chain] })
    expect(Object.keys(await on.prices('native', assetOf('WETH')))).toEqual([assetOf('WETH')])
  })

  test('turned off, no feed is read', async () => {
    await setFeeds(on.chain, { 'ETH / USD': '2400' })
    await on.wallet.owner('prices.set', { isOn: false })
    expect(await on.prices('native')).toEqual({})
    await on.wallet.owner('assets.balances', { chainId: 1, account: on.chain.accounts[0] })
    const feed = feedAddress(1, 'ETH / USD').slice(2).toLowerCase()
    expect(JSON.stringify(on.calls())).not.toContain(feed)
    await on.wallet.owner('prices.set', { isOn: true })
    expect(await on.priceOf('native')).toBe('$2,400.00')
    expect(JSON.stringify(on.calls())).toContain(feed)
  })
})

describe('on a rollup', () => {
  const on = onChain(8453)

  test.each([
    ['has long been up', {}, '$2,400.00'],
    ['is down', { isUp: false }, undefined],
    ['came back ten minutes ago', { since: 600 }, undefined],
    ['has a feed that was never set up', { since: null }, undefined],
  ])('whose sequencer %s', async (_, status, expected) => {
    await setFeeds(on.chain, { 'ETH / USD': '2400' })
    await setSequencer(on.chain, status)
    expect(await on.priceOf('native')).toBe(expected)
  })

  test("an RPC of another chain gives no price for this one's assets", async () => {
    await on.wallet.owner('chains.replace', { chains: [{ id: 10, name: 'OP', rpcUrls: [on.rpcs[0].publicUrl] }] })
    await expect(on.wallet.owner('prices.get', { chainId: 10, assets: ['native'] })).rejects.toThrow(
      'serves chain 8453',
    )
  })
})

test('the table has no test network and no namesake, and the default rollups have their uptime feeds', () => {
  const tables = feedTables()
  for (const id of [11155111, 84532, 31337, 1337]) expect(tables[id]).toBeUndefined()
  for (const symbol of ['MUSD', 'KNC', 'SOL']) expect(tables[1].assets[assetOf(symbol)]).toBeUndefined()
  for (const id of [10, 8453, 42161]) expect(tables[id].sequencer).toMatch(/^0x/)
  expect(feedAddress(1, 'ETH / USD')).toBe('0x5f4eC3Df9cbd43714FE2740f5E3616155c5b8419')
  expect(tables[137].assets.native).toEqual(['MATIC / USD'])
  expect(tables[137].assets[assetOf('WETH', 137)]).toEqual(['ETH / USD'])
})
