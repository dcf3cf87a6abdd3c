import type { Chain } from '../chain/chain.ts'

const ether = { symbol: 'ETH', decimals: 18 }

/** Each has two public RPCs of different operators, so that neither is believed alone. */
export const defaultChains: [Chain, ...Chain[]] = [
  {
    id: 1,
    name: 'Ethereum',
    rpcUrls: ['https://ethereum-rpc.publicnode.com', 'https://eth.drpc.org'],
    currency: ether,
  },
  { id: 8453, name: 'Base', rpcUrls: ['https://base-rpc.publicnode.com', 'https://mainnet.base.org'], currency: ether },
  {
    id: 42161,
    name: 'Arbitrum',
    rpcUrls: ['https://arbitrum-one-rpc.publicnode.com', 'https://arb1.arbitrum.io/rpc'],
    currency: ether,
  },
  {
    id: 10,
    name: 'Optimism',
    rpcUrls: ['https://optimism-rpc.publicnode.com', 'https://mainnet.optimism.io'],
    currency: ether,
  },
  {
    id: 137,
    name: 'Polygon',
    rpcUrls: ['https://polygon-bor-rpc.publicnode.com', 'https://polygon.drpc.org'],
    currency: { symbol: 'POL', decimals: 18 },
  },
  {
    id: 11155111,
    name: 'Sepolia',
    rpcUrls: ['https://ethereum-sepolia-rpc.publicnode.com', 'https://sepolia.drpc.org'],
    currency: ether,
  },
]
