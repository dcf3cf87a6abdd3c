import { afterAll, beforeAll, expect, test } from 'vitest'
import { startChain } from '../support/chain.js'
import { walletOn } from '../support/hosted-cards.js'

let chain
beforeAll(async () => {
  chain = await startChain({ chainId: 1 })
})
afterAll(() => chain.stop())

/** How many of `count` reads are answered. The rest must be refused as too many. */
async function answered(site, count) {
  const replies = await Promise.allSettled(Array.from({ length: count }, () => site.request('eth_gasPrice')))
  for (const { reason } of replies) if (reason) expect(reason).toMatchObject({ code: -32005 })
  return replies.filter(({ value }) => value).length
}

test('a site that is not connected has 60 reads a minute, and connecting lifts that', async () => {
  const wallet = await walletOn(chain)
  const site = wallet.site('https://stranger.example')
  expect(await answered(site, 70)).toBe(60)
  await wallet.stopWorker()
  const asked = wallet.rpc.calls.length
  expect(await answered(site, 1)).toBe(0)
  const token = { type: 'ERC20', options: { address: chain.addresses.usdc } }
  await expect(site.request('wallet_watchAsset', token)).rejects.toMatchObject({ code: -32005 })
  expect(await site.request('eth_chainId')).toBe('0x1')
  expect(wallet.rpc.calls.length).toBe(asked)

  wallet.moveClock(60)
  expect(await answered(site, 61)).toBe(60)
  await wallet.owner('sites.connect', { origin: site.origin })
  expect(await answered(site, 70)).toBe(70)
})

test('many origins share one quota, which does not touch a connected site', async () => {
  const wallet = await walletOn(chain)
  const counts = []
  for (const name of 'abcde') counts.push(await answered(wallet.site(`https://${name}.stranger.example`), 55))
  expect(counts).toEqual([55, 55, 55, 55, 20])
  expect(await answered(wallet.dapp, 5)).toBe(5)
})

test('switching chain stores nothing until the site is connected, and then the chain is kept', async () => {
  const wallet = await walletOn(chain)
  const chains = [1, 10].map((id) => ({ id, name: `Chain ${id}`, rpcUrls: [wallet.rpc.url] }))
  await wallet.owner('chains.replace', { chains })
  const origins = async () => (await wallet.all('sites')).map(({ origin }) => origin)
  const [site, passer] = ['https://stranger.example', 'https://passer.example'].map(wallet.site)
  for (const each of [site, passer]) await each.request('wallet_switchEthereumChain', [{ chainId: '0xa' }])
  await wallet.stopWorker()
  expect(await site.request('eth_chainId')).toBe('0xa')
  expect(await wallet.dapp.request('eth_chainId')).toBe('0x1')
  expect(await origins()).toEqual([wallet.dapp.origin])

  await wallet.owner('sites.connect', { origin: site.origin })
  wallet.machine.session.delete('visitors')
  await wallet.stopWorker()
  expect([await site.request('eth_chainId'), await passer.request('eth_chainId')]).toEqual(['0xa', '0x1'])
  expect(await origins()).toEqual([wallet.dapp.origin, site.origin])
})
