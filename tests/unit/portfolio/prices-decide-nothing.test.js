import { expect, onTestFinished, test, vi } from 'vitest'
import { formatPrice } from '../../../lib/portfolio/prices/dollars.ts'
import { ether, usdc } from '../../support/calls.js'
import { startChain } from '../../support/chain.js'
import { feedAddress, listedMarket, setFeeds } from '../../support/feeds.js'
import { hostedWallet } from '../../support/hosted.js'
import { startProxy } from '../../support/proxy.js'

const pairs = ['ETH / USD', 'USDC / USD', 'DAI / USD']
const feedsAt = (...feeds) => Object.fromEntries(pairs.map((pair, index) => [pair, feeds[index]]))
const stale = (price) => ({ price, age: 3 * 86_400 })

/** The feeds, and what the wallet then says that ETH and USDC are worth. */
const markets = {
  right: [feedsAt('2400', '1', '1'), ['$2,400.00', '$1.00']],
  'far too low': [feedsAt('0.01', '0.0001', '1'), ['$0.01', '$0.0001']],
  'far too high': [feedsAt('9000000', '5000', '1'), ['$9,000,000.00', '$5,000.00']],
  stale: [feedsAt(stale('2400'), stale('1'), stale('1')), []],
  missing: [feedsAt(null, null, null), []],
}

/** These feeds as a state override. Written to the chain, they would change the block, whose hash a review covers. */
async function asOverrides(chain, feeds) {
  const before = await chain.rpc('evm_snapshot')
  await setFeeds(chain, feeds)
  const overrides = {}
  for (const address of pairs.map((pair) => feedAddress(1, pair))) {
    const stateDiff = {}
    for (const slot of [0, 1, 2, 3].map((index) => `0x${String(index).padStart(64, '0')}`)) {
      stateDiff[slot] = await chain.rpc('eth_getStorageAt', [address, slot, 'latest'])
    }
    overrides[address] = { code: await chain.rpc('eth_getCode', [address, 'latest']), stateDiff }
  }
  await chain.rpc('evm_revert', [before])
  return overrides
}

test('right, wrong, stale and missing prices give the same hashes, verdicts and spending', async () => {
  const chain = await startChain({ chainId: 1 })
  onTestFinished(() => chain.stop())
  const market = await listedMarket(chain)
  await chain.send(chain.approve({ token: market.usdc, amount: usdc(50_000) }))
  const token = `erc20:${market.usdc.toLowerCase()}`
  const limits = [
    { chain_id: 1, asset: 'native', per_action: String(ether(2)) },
    { chain_id: 1, asset: token, per_day: String(usdc(1500)) },
  ]
  const requests = {
    payment: chain.pay(),
    transfer: chain.transfer({ token: market.usdc }),
    approval: chain.approve({ token: market.usdc }),
    swap: await chain.swap({ path: [market.usdc, market.weth] }),
    'payment over its limit': chain.pay({ amount: ether(3) }),
    'transfer over its limit': chain.transfer({ token: market.usdc, amount: usdc(1501) }),
  }
  const overrides = {}
  for (const [name, [feeds]] of Object.entries(markets)) overrides[name] = await asOverrides(chain, feeds)
  await chain.rpc('evm_increaseTime', [60])
  await chain.mine()
  // A hash also covers the time and the version of the settings, so every wallet gets the same of both.
  const clock = vi.spyOn(Date, 'now').mockReturnValue(Number((await chain.publicClient.getBlock()).timestamp) * 1000)
  onTestFinished(() => clock.mockRestore())
  let revisions

  async function outcomesWith(name) {
    const rpc = await startProxy(chain.url)
    rpc.intercept('eth_call', ({ params: [call, block, own], ...request }, forward) =>
      forward({ ...request, params: [call, block, { ...own, ...overrides[name] }] }),
    )
    const wallet = await hostedWallet(chain, [rpc.publicUrl])
    onTestFinished(() => rpc.stop())
    await wallet.owner('policy.tighten', { policy: { version: 1, sites: { limits } } })
    revisions ??= (await wallet.all('records', 'revisions'))[0]
    await wallet.put('records', revisions, 'revisions')
    await wallet.owner('assets.balances', { chainId: 1, account: chain.accounts[0] })
    const prices = await wallet.owner('prices.get', { chainId: 1, assets: ['native', token] })
    expect(Object.values(prices).map(formatPrice), name).toEqual(markets[name][1])
    rpc.calls.length = 0

    const verdictOf = ({ data }) => ({ reason: data?.reason, rule: data?.rule })
    const outcomes = {}
    for (const [request, transaction] of Object.entries(requests)) {
      const bound = await wallet.dapp.prepare(transaction, { intent_id: request.replaceAll(' ', '-') })
      const answer = wallet.dapp.submit(bound).then(() => 'signed', verdictOf)
      const card = await Promise.race([wallet.nextCard(), answer])
      outcomes[request] = { hash: bound.review_hash, verdict: card.reviewHash ? 'shown' : card }
      if (!card.reviewHash) continue
      expect(card.reviewHash).toBe(bound.review_hash)
      await wallet.owner('queue.reject', { id: card.id })
      await answer
    }

    const before = await chain.rpc('evm_snapshot')
    const sent = wallet.dapp.send(requests.swap)
    await wallet.approve(await wallet.nextCard())
    await chain.receipt(await sent)
    const spent = (await wallet.all('spending')).map(({ spending }) => spending)
    const afterSwap = await wallet.dapp.send(chain.transfer({ token: market.usdc, amount: usdc(501) })).catch(verdictOf)
    wallet.close()
    await chain.rpc('evm_revert', [before])

    // No review so much as names a feed, in a call or in a request for a proof.
    const asked = JSON.stringify(rpc.calls).toLowerCase()
    for (const pair of pairs) expect(asked).not.toContain(feedAddress(1, pair).slice(2).toLowerCase())
    return { outcomes, spent, afterSwap }
  }

  const right = await outcomesWith('right')
  const denied = { reason: 'POLICY_DENIED', rule: 'limits' }
  const hash = expect.stringMatching(/^0x[0-9a-f]{64}$/)
  expect(Object.values(right.outcomes)).toEqual(
    [...Array(4).fill('shown'), denied, denied].map((verdict) => ({ hash, verdict })),
  )
  expect(right.spent).toEqual([expect.arrayContaining([{ asset: token, amount: usdc(1000) }])])
  expect(right.afterSwap).toEqual(denied)
  for (const name of Object.keys(markets).slice(1)) expect(await outcomesWith(name), name).toEqual(right)
}, 120_000)
