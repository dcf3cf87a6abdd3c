import { chainId, httpUrl, listOf } from '../action/primitives.ts'
import { z } from '../action/zod.ts'

export function isLoopback(url: string): boolean {
  return /^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\])$/.test(new URL(url).hostname)
}

export const chainSchema = z.strictObject({
  id: chainId,
  name: z.string().trim().min(1, 'must not be empty').max(64, 'must be at most 64 characters'),
  // One server listed twice would count as two witnesses.
  rpcUrls: listOf(httpUrl, 1, 8).refine(
    (urls) => new Set(urls.map((url) => new URL(url).href)).size === urls.length,
    'lists one RPC twice',
  ),
  currency: z
    .strictObject({ symbol: z.string().trim().min(1).max(12), decimals: z.int().min(0).max(36) })
    .default({ symbol: 'ETH', decimals: 18 }),
})

export type Chain = z.output<typeof chainSchema>

export const isLocal = ({ rpcUrls }: Chain) => rpcUrls.every(isLoopback)

export const isDevelopment = (chain: Chain) => isLocal(chain) && (chain.id === 31337 || chain.id === 1337)
