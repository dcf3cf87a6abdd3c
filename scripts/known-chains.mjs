import * as viemChains from 'viem/chains'

const known = Object.values(viemChains).filter((chain) => chain?.id)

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
