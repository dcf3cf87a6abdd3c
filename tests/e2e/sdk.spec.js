import { fileURLToPath } from 'node:url'
import { build } from 'vite'
import { expect, test, usdc } from '../support/index.js'

test('the SDK builds a swap in a page, and holds nothing of the wallet but its pure parts', async ({
  wallet,
  dapp,
  chain,
}) => {
  const input = fileURLToPath(new URL('../support/clients/sdk.js', import.meta.url))
  const options = { write: false, minify: false, rolldownOptions: { input, output: { format: 'iife' } } }
  const [{ code, moduleIds }] = (
    await build({ configFile: false, logLevel: 'error', publicDir: false, build: options })
  ).output
  const folders = new Set(moduleIds.flatMap((id) => /\/dist\/node\/((?:core\/|chain\/)?\w+)\//.exec(id)?.[1] ?? []))
  expect([...folders].sort()).toEqual([
    'chain/bind',
    'chain/rpc',
    'chain/simulate',
    'core/action',
    'core/decode',
    'sdk',
  ])
  await dapp.page.addScriptTag({ content: code })

  const swap = { type: 'swap', token_in: 'USDC', token_out: 'WETH', amount_in: usdc(1000) }
  const buy = (intent) => dapp.page.evaluate((args) => window.buy(...args), [chain.addressBook, intent])
  const outcome = buy(swap)
  const review = await wallet.nextReview()
  expect(review.card.rows).toContainEqual({ label: 'Evidence 1', value: expect.stringContaining('a uniswap-v2 quote') })
  await review.approve()
  expect(await outcome).toMatchObject({ state: 'reconciled' })
  expect(await chain.balanceOf(chain.addresses.usdc)).toBe(usdc(99_000))
  expect(await buy(swap)).toEqual({ reason: 'INTENT_ALREADY_SIGNED', by: 'wallet' })
  expect(await buy({ ...swap, to: chain.accounts[4] })).toEqual({ reason: 'UNKNOWN_ADDRESS', by: 'builder' })
})
