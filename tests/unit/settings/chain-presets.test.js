import { expect, test } from 'vitest'
import { searchPresets } from '../../../components/settings/chain-presets.ts'
import { chainSchema, familyOf } from '../../../lib/chain/rpc/chain.ts'
import { defaultChains } from '../../../lib/storage/settings/default-chains.ts'
import { chainPresetsAsset, isKeylessRpc } from '../../../scripts/known-chains.mjs'

const presets = JSON.parse(chainPresetsAsset().contents)
const chains = presets.map(({ isTestnet, otherNames, ...chain }) => chain)

test('the presets are valid chains: the defaults as they are, and all 18 whose rules the wallet knows', () => {
  expect(chains.map((chain) => chainSchema.parse(chain))).toEqual(chains)
  expect(chains.slice(0, defaultChains.length)).toEqual(defaultChains)
  expect(chains.filter(({ id }) => familyOf(id))).toHaveLength(18)
  expect(chains.filter(({ id }) => !familyOf(id))).toHaveLength(9)
  expect(chains.find(({ id }) => id === 84532).rpcUrls).toEqual(['https://sepolia.base.org'])
})

test('an RPC with a key, or without https, is no preset', () => {
  expect(chains.flatMap(({ rpcUrls }) => rpcUrls).filter((url) => !isKeylessRpc(url))).toEqual([])
  const barred = [
    'https://mainnet.infura.io/v3/9aa3d95b3bc440fa88ea12eaa4456161',
    'https://rpc.example/?apikey=demo',
    'https://a1b2c3d4e5f6a7b8.rpc.example',
    'https://user:word@rpc.example',
    'http://rpc.example',
  ]
  expect(barred.filter(isKeylessRpc)).toEqual([])
})

test.each([
  ['  BASE  sepolia', ['Base Sepolia']],
  ['worldchain', ['World Chain']],
  ['bsc', ['BNB Smart Chain']],
  ['avax', ['Avalanche']],
  ['op mainnet', ['Optimism']],
  ['polygon testnet', ['Polygon Amoy']],
  ['57,073', ['Ink']],
  ['0X2105', ['Base']],
  ['solana', []],
])('searching for "%s" finds %j', (typed, names) => {
  expect(searchPresets(presets, typed).map(({ name }) => name)).toEqual(names)
})
