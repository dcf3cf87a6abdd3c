import type { Address } from 'viem'
import { chainId, httpUrl, listOf } from '../../core/action/primitives.ts'
import { z } from '../../core/action/zod.ts'

export function isLoopback(url: string): boolean {
  return /^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(url).hostname)
}

export const chainSchema = z.strictObject({
  id: chainId,
  name: z.string().trim().min(1, 'must not be empty').max(64, 'must be at most 64 characters'),
  // An RPC that was listed twice would count as two witnesses.
  rpcUrls: listOf(httpUrl, 1, 8).refine(
    (urls) => new Set(urls.map((url) => new URL(url).href)).size === urls.length,
    'lists one RPC twice',
  ),
  currency: z
    .strictObject({ symbol: z.string().trim().min(1).max(12), decimals: z.int().min(0).max(36) })
    .default({ symbol: 'ETH', decimals: 18 }),
})

export type Chain = z.output<typeof chainSchema>

/** An RPC whose newest block is this far behind another's is left out when the head is chosen. */
export const maxLagSeconds = 60

export const isLocal = ({ rpcUrls }: Chain) => rpcUrls.every(isLoopback)

export const hasDevelopmentId = ({ id }: Chain) => id === 31337 || id === 1337

export const isDevelopment = (chain: Chain) => isLocal(chain) && hasDevelopmentId(chain)

/** Chains whose headers, state and EVM follow rules that this wallet knows. */
export type Family = 'ethereum' | 'op-stack' | 'arbitrum' | 'polygon'

const chainIds: Record<Family, readonly number[]> = {
  // Mainnet, Sepolia and Hoodi.
  ethereum: [1, 11155111, 560048],
  // OP Mainnet, Base, Unichain, World Chain, Soneium, Mode, Ink, Zora, OP Sepolia and Base Sepolia.
  'op-stack': [10, 8453, 130, 480, 1868, 34443, 57073, 7777777, 11155420, 84532],
  // One, Nova and Sepolia.
  arbitrum: [42161, 42170, 421614],
  // PoS and Amoy.
  polygon: [137, 80002],
}

export const familyOf = (chainId: number) =>
  (Object.keys(chainIds) as Family[]).find((family) => chainIds[family].includes(chainId))

/** From Amsterdam on, each transfer of ETH is logged as an ERC-20 Transfer of this address (EIP-7708). */
export const systemAddress = '0xfffffffffffffffffffffffffffffffffffffffe'

export const isNativeTransferLog = ({ address }: { address: Address }) => address.toLowerCase() === systemAddress

const polygonNativeToken = '0x0000000000000000000000000000000000001010'

/**
 * Amsterdam logs native transfers as events of a system token, and Polygon logs fees so too. Neither is a token that has
 * balances to measure, and clients differ on whether a simulation shows these logs.
 */
export function withoutSystemLogs<Log extends { address: Address }>(chainId: number, logs: Log[]): Log[] {
  const isPolygon = familyOf(chainId) === 'polygon'
  return logs.filter((log) => !isNativeTransferLog(log) && !(isPolygon && log.address === polygonNativeToken))
}
