import { afterAll, beforeEach, expect, test, vi } from 'vitest'
import { tokenListAsset } from '../../../scripts/token-list.mjs'
import { serve } from '../../support/server.js'
import { newWallet, password } from '../keys/support.js'

const { fetch } = globalThis
const { contents } = tokenListAsset()
vi.stubGlobal('fetch', async (url, init) => (url === '/tokens.json' ? new Response(contents) : fetch(url, init)))

const down = await serve((_, response) => response.writeHead(400).end())
afterAll(() => down.stop())

const usdc = '0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48'
const slippage = (max_slippage_bps) => ({ policy: { version: 1, sites: { max_slippage_bps } } })

let wallet
beforeEach(async () => {
  wallet = await newWallet()
  await wallet.send('chains.replace', { chains: [{ id: 1, name: 'Ethereum', rpcUrls: [down.url] }] })
})

const history = async () => (await wallet.send('policy.history')).map(({ number }) => number)

test('the worker saves a tightening without the password, and nothing else', async () => {
  await wallet.send('policy.tighten', slippage(50))
  const before = await wallet.dump()
  await expect(wallet.send('policy.tighten', slippage(51))).rejects.toThrow('needs your password')
  expect(await wallet.dump()).toEqual(before)
  await wallet.sendAs(password, 'policy.set', slippage(51))
  expect(await wallet.send('policy.get')).toEqual(slippage(51))
  await wallet.send('vault.lock')
  await expect(wallet.send('policy.tighten', slippage(1))).rejects.toThrow(/locked/i)
})

test('of two tightenings at once, the second is compared with the first', async () => {
  await Promise.allSettled([10, 20].map((bps) => wallet.send('policy.tighten', slippage(bps))))
  expect(await wallet.send('policy.get')).toEqual(slippage(10))
})

test('changes that were shown against an older version are not saved', async () => {
  const { replaces } = await wallet.send('policy.preview', slippage(2000))
  await wallet.send('policy.tighten', slippage(50))
  await expect(wallet.sendAs(password, 'policy.set', { ...slippage(2000), replaces })).rejects.toThrow(
    'changed elsewhere',
  )
})

test('a damaged policy needs the password, even for the strictest or the last one', async () => {
  await wallet.send('policy.tighten', slippage(0))
  await wallet.put('records', 'rubbish', 'policy')
  const [{ policy }] = await wallet.send('policy.history')
  expect(await wallet.send('policy.preview', { policy })).toMatchObject({ isRepair: true, needsPassword: true })
  await expect(wallet.send('policy.tighten', { policy })).rejects.toThrow('needs your password')
  await wallet.sendAs(password, 'policy.set', { policy })
  expect(await wallet.send('policy.get')).toEqual(slippage(0))
})

test('the history keeps the last 100 distinct versions, and passes over a damaged one', async () => {
  for (const bps of [900, 900, 800]) await wallet.send('policy.tighten', slippage(bps))
  await wallet.put('policies', { number: 2, document: 'rubbish' })
  expect(await history()).toEqual([3, 1])
  for (let bps = 100; bps > 0; bps--) await wallet.send('policy.tighten', slippage(bps))
  expect(await history()).toEqual(Array.from({ length: 100 }, (_, index) => 103 - index))
})

test('changes are in token units, or in base units while the RPC is down', async () => {
  const unlisted = `0x${'11'.repeat(20)}`
  const limits = [usdc, unlisted].map((token) => ({ chain_id: 1, asset: `erc20:${token}`, per_day: '1500000000' }))
  const { groups, warnings, needsPassword } = await wallet.send('policy.preview', {
    policy: { version: 1, agents: { limits } },
  })
  expect(groups.map(({ title }) => title)).toEqual(['Agents'])
  expect(groups[0].changes.map(({ what, after }) => `${what}: ${after}`)).toEqual([
    'Spending USDC on Ethereum: 1,500 USDC a day',
    'Spending Unread token on Ethereum: 1,500,000,000 base units a day',
    'Spending any other asset: Refused',
  ])
  expect(groups[0].changes.map(({ address }) => address)).toEqual([undefined, unlisted, undefined])
  expect(warnings).toEqual([expect.stringContaining('fees count as spending'), expect.stringContaining(unlisted)])
  expect(needsPassword).toBe(false)
  await expect(wallet.send('policy.findAsset', { chainId: 1, address: unlisted })).rejects.toThrow(/RPC/)
})

test('a listed token is found by its symbol or its name', async () => {
  const first = async (text) => (await wallet.send('policy.suggestAssets', { chainId: 1, text }))[0]
  expect(await first(' usdc')).toMatchObject({ address: usdc })
  expect(await first('wrapped ether')).toMatchObject({ name: 'WETH' })
  expect(await first('eth')).not.toHaveProperty('address')
})
