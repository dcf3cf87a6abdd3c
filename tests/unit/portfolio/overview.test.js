import { parseEther } from 'viem'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { byValue, totalOf, withWorth, worthOf } from '../../../lib/portfolio/overview.ts'
import { formatDollars } from '../../../lib/portfolio/prices/dollars.ts'
import { startChain } from '../../support/chain.js'
import { listedMarket } from '../../support/feeds.js'
import { hostedWallet, password } from '../../support/hosted.js'
import { loadBalanced, startPublicRpc } from '../../support/public-rpc.js'

describe('the total', () => {
  const amount = (number) => ({ type: 'amount', number, unit: 'X' })
  const price = { usd: String(parseEther('2')), feed: 'Chainlink X / USD', updatedAt: 0 }
  const holding = (digit, number, name) => ({ token: `0x${digit.repeat(40)}`, amount: amount(number), name })
  const snapshot = (number, more) => ({
    native: amount(number),
    tokens: [],
    prices: { native: price },
    hasOldHead: false,
    ...more,
  })
  const on = (name, state, known) => withWorth({ chain: name, state, snapshot: known })
  const summary = (...chains) => {
    const { value, leftOut } = totalOf(chains)
    return { dollars: formatDollars(value), ...leftOut }
  }

  test('names all that it leaves out', () => {
    expect(
      summary(
        on('fresh', 'ready', snapshot('1', { tokens: [holding('1', '5'), holding('2', '0')] })),
        on('cached', 'loading', snapshot('10')),
        on('down', 'failed', snapshot('100')),
        on('stuck', 'ready', snapshot('1,000', { prices: {}, hasOldHead: true })),
        on('new', 'loading'),
        on('test network', 'ready', snapshot('7', { prices: {} })),
      ),
    ).toEqual({ dollars: '$22.00', unpriced: 2, feedFailed: [], failed: ['down'], oldHead: ['stuck'], unread: ['new'] })
  })

  test('tells a held asset whose feed is failing from one that has no feed', () => {
    const tokens = [holding('1', '5'), holding('2', '0'), holding('3', '7')]
    const feedFailed = tokens.slice(0, 2).map(({ token }) => `erc20:${token}`)
    expect(summary(on('stale', 'ready', snapshot('1', { tokens, feedFailed })))).toMatchObject({
      unpriced: 1,
      feedFailed: [{ chain: 'stale', failing: ['X'] }],
    })
  })

  test('is the last known if no chain with prices answers, and is absent without any price', () => {
    const unpriced = on('test network', 'ready', snapshot('7', { prices: {} }))
    const offline = summary(on('down', 'failed', snapshot('100')), on('never read', 'failed'), unpriced)
    expect(offline).toMatchObject({ dollars: '$200.00', failed: ['never read'] })
    expect(totalOf([unpriced, on('new', 'loading')])).toBeUndefined()
  })

  test('assets are in order of value, and an unlisted one is last however much of it there is', () => {
    const tokens = [holding('1', '999,999'), holding('2', '5', 'Named'), holding('3', '3', 'Priced')]
    const prices = { native: price, [`erc20:${tokens[2].token}`]: price }
    const sorted = worthOf(snapshot('1', { tokens, prices })).positions.sort(byValue)
    expect(sorted.map((position) => position.amount.number)).toEqual(['3', '1', '5', '999,999'])
  })
})

describe('on Ethereum, behind three public RPCs', () => {
  let chain
  beforeAll(async () => {
    chain = await startChain({ chainId: 1 })
    await listedMarket(chain)
    await chain.mine(3)
  })
  afterAll(() => chain.stop())

  async function open(profiles = () => []) {
    const rpcs = await Promise.all([1, 2, 3].map((seed) => startPublicRpc(chain, profiles(seed))))
    const wallet = await hostedWallet(
      chain,
      rpcs.map(({ publicUrl }) => publicUrl),
    )
    onTestFinished(() => Promise.all([wallet.close(), ...rpcs.map((rpc) => rpc.stop())]))
    function refresh(account = chain.accounts[0]) {
      for (const rpc of rpcs) rpc.calls.length = 0
      return wallet.owner('assets.balances', { chainId: 1, account })
    }
    const lastKnown = async (account = chain.accounts[0]) =>
      (await wallet.owner('overview.lastKnown', { account })).snapshots[1]
    return { wallet, rpcs, refresh, lastKnown, counts: () => rpcs.map(({ calls }) => calls.length) }
  }
  // 100,000 each of the listed USDC and DAI, 10 WETH and 10,000 ETH. The address book's USDC and DAI have no price.
  const worth = '$24,224,000.00'
  const dollarsOf = (snapshot) => formatDollars(worthOf(snapshot).value)

  test('a refresh takes five calls, and a card then needs none for its prices', async () => {
    const { wallet, refresh, counts } = await open()
    await refresh()
    // The symbols of the address book's tokens are asked for apart only when they are first seen.
    expect(counts()).toEqual([3, 3, 1])
    const snapshot = await refresh()
    expect([dollarsOf(snapshot), worthOf(snapshot).unpriced]).toEqual([worth, 2])
    expect(await wallet.owner('prices.get', { chainId: 1, assets: ['native'] })).toHaveProperty('native')
    expect(counts()).toEqual([2, 2, 1])
  })

  test('what was last known outlives the browser, and needs no RPC', async () => {
    const { wallet, rpcs, refresh, lastKnown } = await open()
    expect(await lastKnown()).toBeUndefined()
    const { delegation, setting, ...snapshot } = await refresh()
    for (const rpc of rpcs) rpc.hold(() => true)
    await wallet.reload({ restartsBrowser: true })
    expect(await lastKnown()).toEqual(snapshot)
    const [total] = await wallet.owner('overview.totals')
    expect([total.account, formatDollars(BigInt(total.value))]).toEqual([chain.accounts[0], worth])
    await wallet.owner('prices.set', { isOn: false })
    expect(await wallet.owner('overview.totals')).toEqual([])
  })

  test('a removed account or chain is forgotten, even if a reading of it was under way', async () => {
    const { wallet, rpcs, refresh, lastKnown } = await open()
    const { address } = await wallet.owner('accounts.derive', {})
    await Promise.all([refresh(), refresh(address)])
    const hold = rpcs[0].hold('eth_call')
    const late = refresh(address)
    await hold.reached
    await wallet.owner('accounts.remove', { address }, password)
    expect(await lastKnown(address)).toBeUndefined()
    hold.release()
    await late
    expect(await lastKnown(address)).toBeUndefined()
    expect(await lastKnown()).toBeDefined()
    const { chains } = await wallet.owner('chains.list')
    await wallet.owner('chains.replace', { chains: [{ ...chains[0], id: 10 }] })
    await wallet.owner('chains.replace', { chains })
    expect(await lastKnown()).toBeUndefined()
  })

  test('a backup turns dollar values off where nothing was chosen, and never turns all chains back on unasked', async () => {
    const { wallet } = await open()
    await wallet.owner('prices.set', { isOn: false })
    await wallet.owner('overview.setAllChains', { isOn: true })
    const { file } = await wallet.owner('backup.create', {}, password)
    const other = (await open()).wallet
    await other.owner('overview.setAllChains', { isOn: false })
    await other.owner('backup.merge', { file, password }, password)
    expect(await other.owner('overview.settings')).toEqual({ prices: false, allChains: false })
  }, 90_000)

  test('an old head is flagged and dated, and has no prices', async () => {
    const { wallet, refresh } = await open()
    wallet.moveClock(3600)
    const asOf = Number((await chain.publicClient.getBlock()).timestamp)
    expect(await refresh()).toMatchObject({ hasOldHead: true, asOf, native: { number: '10,000' } })
    expect((await refresh()).prices).toEqual({})
  })

  test('the third RPC stands in for one that refuses the call, or is stuck', async () => {
    const { rpcs, refresh } = await open()
    const heal = rpcs[0].fail('eth_call', { error: { code: -32000, message: 'no overrides' } })
    expect(dollarsOf(await refresh())).toBe(worth)
    expect(rpcs[2].callsTo('eth_call')).not.toEqual([])
    heal()
    rpcs[1].rewrite('eth_getBlockByNumber', (block) => ({ ...block, number: '0x1', timestamp: '0x1' }))
    expect(dollarsOf(await refresh())).toBe(worth)
    expect(rpcs.map((rpc) => rpc.callsTo('eth_call').length)).toEqual([1, 0, 1])
  })

  test('backends that lag at random change no figure', async () => {
    const { refresh } = await open((seed) => [loadBalanced({ seed })])
    for (let round = 0; round < 3; round++) expect(dollarsOf(await refresh())).toBe(worth)
  })
})
