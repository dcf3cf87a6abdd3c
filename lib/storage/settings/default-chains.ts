import type { Chain } from '../../chain/rpc/chain.ts'
import { stringify } from '../../core/action/json.ts'

const ether = { symbol: 'ETH', decimals: 18 }

/** Each chain has three public RPCs from different operators. docs/networks.md gives the evidence for each. */
export const defaultChains: [Chain, ...Chain[]] = [
  {
    id: 1,
    name: 'Ethereum',
    rpcUrls: ['https://ethereum-rpc.publicnode.com', 'https://eth.drpc.org', 'https://rpc.mevblocker.io'],
    currency: ether,
  },
  {
    id: 8453,
    name: 'Base',
    rpcUrls: ['https://base.drpc.org', 'https://mainnet.base.org', 'https://base-rpc.publicnode.com'],
    currency: ether,
  },
  {
    id: 42161,
    name: 'Arbitrum',
    rpcUrls: ['https://arb1.arbitrum.io/rpc', 'https://arbitrum.drpc.org', 'https://arbitrum-one-rpc.publicnode.com'],
    currency: ether,
  },
  {
    id: 10,
    name: 'Optimism',
    rpcUrls: ['https://mainnet.optimism.io', 'https://optimism.drpc.org', 'https://optimism-rpc.publicnode.com'],
    currency: ether,
  },
  {
    id: 137,
    name: 'Polygon',
    rpcUrls: [
      'https://polygon-bor-rpc.publicnode.com',
      'https://polygon.drpc.org',
      'https://polygon.gateway.tenderly.co',
    ],
    currency: { symbol: 'POL', decimals: 18 },
  },
  {
    id: 11155111,
    name: 'Sepolia',
    rpcUrls: [
      'https://ethereum-sepolia-rpc.publicnode.com',
      'https://rpc.sepolia.ethpandaops.io',
      'https://sepolia.gateway.tenderly.co',
    ],
    currency: ether,
  },
]

/** Whatever stores chains also stores this number, so that it is known which defaults they started from. */
export const chainsVersion = 2

const rpcsOfVersion1: Record<number, string[]> = {
  1: ['https://ethereum-rpc.publicnode.com', 'https://eth.drpc.org'],
  8453: ['https://base-rpc.publicnode.com', 'https://mainnet.base.org'],
  42161: ['https://arbitrum-one-rpc.publicnode.com', 'https://arb1.arbitrum.io/rpc'],
  10: ['https://optimism-rpc.publicnode.com', 'https://mainnet.optimism.io'],
  137: ['https://polygon-bor-rpc.publicnode.com', 'https://polygon.drpc.org'],
  11155111: ['https://ethereum-sepolia-rpc.publicnode.com', 'https://sepolia.drpc.org'],
}

/** Each default chain as version 1 had it, and as it is now. */
export const defaultUpgrades = defaultChains.flatMap((now) => {
  const rpcUrls = rpcsOfVersion1[now.id]
  return rpcUrls ? [{ was: { ...now, rpcUrls }, now }] : []
})

const contentOf = ({ id, name, rpcUrls, currency }: Chain) =>
  stringify([id, name, rpcUrls, currency.symbol, currency.decimals])

/** Gives today's RPCs to the chains that the owner never edited. Since version 2, the former ones are a choice. */
export function upgradeChains(chains: Chain[], version: number): Chain[] {
  if (version === chainsVersion) return chains
  return chains.map((chain) => defaultUpgrades.find(({ was }) => contentOf(was) === contentOf(chain))?.now ?? chain)
}
