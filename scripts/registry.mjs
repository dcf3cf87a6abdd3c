import { readdirSync, readFileSync } from 'node:fs'
import { CLEARSIG_REPO_FULL } from 'micro-eth-signer/clearsig/repo-full.js'
import { loadDescriptors } from '../lib/core/decode/erc7730/load.ts'
import { contractKey, indexPath, packPath } from '../lib/core/decode/erc7730/registry.ts'

// The registry has since withdrawn these: the tokens have no ERC-2612 permit, so the signature means something else.
const withdrawnPermits = {
  arbitrum: ['gmx', 'rdnt'],
  avalanche_c_chain: ['joe', 'link', 'savax', 'wbtc', 'weth'],
  base: ['brett', 'cbeth', 'dai', 'toshi', 'usdt', 'wsteth'],
  bsc: ['cake', 'eth', 'usdc'],
  ethereum: ['link'],
  linea: ['weth'],
  optimism: ['lusd', 'snx', 'usdt', 'wbtc'],
  polygon: ['link', 'stmatic', 'wbtc', 'weth'],
}

const withdrawn = [
  ...Object.entries(withdrawnPermits).flatMap(([chain, tokens]) =>
    tokens.map((token) => `registry/permit/eip712-permit-${chain}-${token}.json`),
  ),
  // This one hides the call that a meta-transaction makes, so any call would count as described.
  'registry/rarible/eip712-rarible-exchange-v2-meta-tx.json',
]

const ownFolder = new URL('../descriptors/', import.meta.url)

function ownFiles() {
  const paths = readdirSync(ownFolder, { recursive: true }).filter((path) => path.endsWith('.json'))
  return paths
    .map((path) => path.replaceAll('\\', '/'))
    .sort()
    .map((path) => ({ path: `descriptors/${path}`, json: JSON.parse(readFileSync(new URL(path, ownFolder), 'utf8')) }))
}

/** The ERC-7730 registry and then Countersign's own descriptors, checked as an owner's import is. */
export function bundledDescriptors() {
  const files = Object.entries(CLEARSIG_REPO_FULL).map(([path, json]) => ({ path, json }))
  return [
    ...loadDescriptors(files.filter(({ path }) => !withdrawn.includes(path))),
    ...loadDescriptors(ownFiles()).map((loaded) => ({ ...loaded, isOwn: true })),
  ]
}

/** The descriptors as files beside the worker's script. */
export function registryAssets() {
  const index = {}
  const packs = {}
  for (const { path, name, descriptor, contracts, isOwn } of bundledDescriptors()) {
    const project = path.split('/')[1]
    packs[project] ??= []
    const place = packs[project].push({ name, descriptor, isOwn }) - 1
    for (const key of new Set(contracts.map(({ chainId, address }) => contractKey(chainId, address)))) {
      index[key] = [...(index[key] ?? []), [project, place]]
    }
  }
  const asset = (relativeDest, json) => ({ relativeDest, contents: JSON.stringify(json) })
  return [asset(indexPath, index), ...Object.entries(packs).map(([project, pack]) => asset(packPath(project), pack))]
}
