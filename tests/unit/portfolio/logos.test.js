import { deflateSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { defaultChains } from '../../../lib/storage/settings/default-chains.ts'
import { chainPresetsAsset } from '../../../scripts/known-chains.mjs'
import { logosAsset } from '../../../scripts/logos.mjs'
import { tokenListAsset } from '../../../scripts/token-list.mjs'

const { contents } = await logosAsset()
const { chains, assets, pictures } = JSON.parse(contents)
const listed = JSON.parse(tokenListAsset().contents)

/** The pictures of the listed tokens that have this symbol and name, on every chain. */
const picturesOf = (wanted, wantedName) =>
  Object.entries(listed).flatMap(([chainId, tokens]) =>
    Object.entries(tokens)
      .filter(([, { symbol, name }]) => symbol === wanted && name === wantedName)
      .map(([address]) => assets[chainId]?.[address]),
  )

test("only listed tokens and native assets have a logo, and none has another token's", () => {
  for (const [chainId, ofChain] of Object.entries(assets)) {
    for (const [address, picture] of Object.entries(ofChain).filter(([key]) => key !== 'native')) {
      const symbol = listed[chainId][address].symbol.replace(/\.e$/, '').replace(/^WETH$/, 'ETH')
      // A chain's own token may have the chain's picture.
      if (picture.startsWith('token:')) expect(picture.toUpperCase()).toBe(`TOKEN:${symbol.toUpperCase()}`)
    }
  }
})

test('the main tokens have theirs on the main chains', () => {
  for (const chainId of [1, 10, 137, 8453, 42161]) {
    for (const picture of ['token:USDC', 'token:DAI', 'token:ETH']) {
      expect(Object.values({ ...assets[chainId], native: '' }), `chain ${chainId}`).toContain(picture)
    }
  }
  expect(assets[1]['0xa0b86991c6218b36c1d19d4a2e9eb0ce3606eb48']).toBe('token:USDC')
  expect(assets[42161]['0x912ce59144191c1204e64559fe8253a0e49e6548']).toBe('network:arbitrum-one')
  expect([1, 56, 137, 43114].map((id) => assets[id].native)).toEqual(
    ['ETH', 'BNB', 'POL', 'AVAX'].map((s) => `token:${s}`),
  )
})

test.each([
  ['AI', 'Gensyn'],
  ['BIT', 'BitDAO'],
  ['LIT', 'Lighter'],
  ['STX', 'Stox'],
  ['VELO', 'Velo'],
  ['QNT', 'Quantinuum Inc.'],
  ['META', 'Meta Platforms'],
  ['BLAST', 'Blast'],
  ['JUP', 'Jupiter'],
  ['MONA', 'Monavale'],
])("%s of %s does not get the logo of the package's project of that symbol", (symbol, name) => {
  expect([...new Set(picturesOf(symbol, name))]).toEqual([undefined])
})

test('every default chain has a logo for itself and its native asset, and an unknown chain has none', () => {
  for (const { id, name } of defaultChains) expect([chains[id], assets[id]?.native], name).not.toContain(undefined)
  // The package has NEAR under the id 39, which is another chain's.
  for (const id of [31337, 39]) expect([chains[id], assets[id]]).toEqual([undefined, undefined])
})

test('so has every preset', () => {
  const presets = JSON.parse(chainPresetsAsset().contents)
  expect(presets.filter(({ id }) => !chains[id] || !assets[id]?.native)).toEqual([])
})

test('the pictures are whole, name nothing outside themselves, and are small', () => {
  for (const key of [chains, ...Object.values(assets)].flatMap(Object.values)) {
    expect(pictures[key], key).toMatch(/^<svg xmlns="http:\/\/www.w3.org\/2000\/svg".*<\/svg>$/s)
  }
  for (const [key, svg] of Object.entries(pictures))
    expect(svg, key).not.toMatch(/<script|href="(?!#|data:)|url\((?!#)/)
  expect(deflateSync(contents).length).toBeLessThan(250_000)
})
