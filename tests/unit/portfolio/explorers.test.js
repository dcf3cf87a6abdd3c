import { expect, test, vi } from 'vitest'
import { explorerOf } from '../../../lib/portfolio/explorers.ts'
import { defaultChains } from '../../../lib/storage/settings/default-chains.ts'
import { explorersAsset } from '../../../scripts/known-chains.mjs'

const { relativeDest, contents } = explorersAsset()
vi.stubGlobal('fetch', async (url) => new Response(url === `/${relativeDest}` ? contents : ''))

test('links to the pages of a transaction and an address, on every default chain', async () => {
  const explorer = await explorerOf(8453)
  expect([explorer.host, explorer.transaction('0x12'), explorer.address('0x34')]).toEqual([
    'basescan.org',
    'https://basescan.org/tx/0x12',
    'https://basescan.org/address/0x34',
  ])
  for (const { id } of defaultChains) expect(await explorerOf(id)).toBeDefined()
})

test('has no explorer for a development chain, an unknown one, or an id that two live chains claim', async () => {
  for (const id of [31337, 1337, 123456789012, 166]) expect(await explorerOf(id)).toBeUndefined()
  // Two test chains had this id before.
  expect((await explorerOf(999)).host).toBe('hyperevmscan.io')
})

test('every explorer is an https URL to which a path can be added', () => {
  expect(Object.values(JSON.parse(contents)).filter((url) => !/^https:\/\/[^?#@]+[^/]$/.test(url))).toEqual([])
})
