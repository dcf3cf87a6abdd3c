import { createRequire } from 'node:module'

/** This is Polygon's native asset again, under its former symbol. */
const isPolygonNative = (chainId, address) => chainId === 137 && BigInt(address) === 0x1010n

/** The Uniswap default list, cut down to what the wallet reads, as a file beside the worker's script. */
export function tokenListAsset() {
  const { tokens } = createRequire(import.meta.url)('@uniswap/default-token-list')
  const byChain = {}
  for (const { chainId, address, symbol, name, decimals } of tokens) {
    if (!address.startsWith('0x') || isPolygonNative(chainId, address)) continue
    byChain[chainId] ??= {}
    byChain[chainId][address.toLowerCase()] = { symbol, name: name.replace(/^USDCoin/, 'USD Coin'), decimals }
  }
  return { relativeDest: 'tokens.json', contents: JSON.stringify(byChain) }
}
