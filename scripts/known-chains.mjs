import * as viemChains from 'viem/chains'
import { familyOf } from '../lib/chain/rpc/chain.ts'
import { apiKeyRedactor } from '../lib/core/action/redact.ts'
import { defaultChains } from '../lib/storage/settings/default-chains.ts'

const byKey = new Map(Object.entries(viemChains).filter(([, chain]) => chain?.id))
const known = [...byKey.values()]

/** The explorer of one id. Some ids were used by more than one chain, and a link to the wrong one would mislead. */
function explorerAmong(chains) {
  const live = chains.filter(({ testnet }) => !testnet)
  const explorers = (live.length > 0 ? live : chains).map(({ blockExplorers }) => blockExplorers?.default)
  const urls = new Set(explorers.map((explorer) => explorer?.url.replace(/\/+$/, '')))
  const [url] = urls
  // A path cannot be added to a URL that has a query.
  return urls.size === 1 && /^https:\/\/[^?#]+$/.test(url) ? url : undefined
}

/** Each chain's block explorer, as viem lists it, in a file beside the worker's script. */
export function explorersAsset() {
  const ids = [...new Set(known.map(({ id }) => id))]
  const explorers = ids.map((id) => [id, explorerAmong(known.filter((chain) => chain.id === id))])
  return { relativeDest: 'explorers.json', contents: JSON.stringify(Object.fromEntries(explorers)) }
}

/**
 * Much used chains whose rules the wallet lacks, by their names in viem. Chains that price gas or keep state in ways of
 * their own, such as ZKsync Era, Monad and HyperEVM, are left out, because a review there may fail whatever the RPC.
 */
const others = ['bsc', 'avalanche', 'gnosis', 'celo', 'linea', 'scroll', 'sonic', 'berachain', 'blast']

/** A key in a URL is someone else's, and can be revoked or metered. The redactor changes a URL that may hold one. */
export const isKeylessRpc = (url) => /^https:\/\/[^?#@{]+$/.test(url) && apiKeyRedactor(url)(url) === url

/** The chains that Settings offers to add: the default ones, then those whose rules the wallet knows, then others. */
export function chainPresetsAsset() {
  const knownRules = [...byKey.keys()].filter((key) => familyOf(byKey.get(key).id))
  const presets = new Map(defaultChains.map((chain) => [chain.id, chain]))
  // A chain's variants, such as basePreconf, sort after it.
  for (const key of [...knownRules.sort(), ...others.toSorted()]) {
    const { id, name, nativeCurrency, rpcUrls, testnet } = byKey.get(key)
    const chain = presets.get(id) ?? {
      id,
      name: name.replace(/ Mainnet$/, ''),
      rpcUrls: rpcUrls.default.http.filter(isKeylessRpc).map((url) => url.replace(/\/$/, '')),
      currency: { symbol: nativeCurrency.symbol, decimals: nativeCurrency.decimals },
    }
    // The form gives every new chain 18 decimals.
    if (chain.rpcUrls.length === 0 || chain.currency.decimals !== 18) continue
    presets.set(id, { otherNames: [key, name], isTestnet: testnet === true, ...chain })
  }
  return { relativeDest: 'chain-presets.json', contents: JSON.stringify([...presets.values()]) }
}
