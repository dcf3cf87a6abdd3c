import { isDevelopment } from '../../../chain/rpc/chain.ts'
import { bytes32, listOf, uint64 } from '../../../core/action/primitives.ts'
import { z } from '../../../core/action/zod.ts'
import type { Poll } from './poll.ts'

// A subscription's trail is the latest blocks that it has seen, oldest first. A reorg shows as its end leaving the chain.

const maxTrail = 64

export const trailSchema = listOf(z.object({ number: uint64, hash: bytes32 }), 0, maxTrail)

export type Trail = z.output<typeof trailSchema>
export type BlockId = Trail[number]

export function extend(trail: Trail, blocks: BlockId[]): Trail {
  const byHash = new Map([...trail, ...blocks].map(({ number, hash }) => [hash, { number, hash }]))
  return [...byHash.values()].sort((a, b) => a.number - b.number).slice(-maxTrail)
}

/** A head below the trail's end comes from a backend that is behind. Only a development chain really gets shorter. */
export const isLagging = ({ chain, head }: Poll, trail: Trail) =>
  head.number < (trail.at(-1)?.number ?? 0) && !isDevelopment(chain)

/** It goes by the next block's parent, because that block is usually the head, or is needed anyway. */
export async function isOnChain({ head, blockAt }: Poll, { number, hash }: BlockId): Promise<boolean> {
  return number >= head.number ? hash === head.hash : hash === (await blockAt(number + 1)).parentHash
}

/** Splits a trail where it leaves the chain. `forkedAt` is the lowest block that a reorg may have replaced. */
export async function splitAtFork(poll: Poll, trail: Trail) {
  let [low, high] = [0, trail.length]
  // The end is tried first, since it is nearly always on the chain. After that, this is a binary search.
  for (let at = high - 1; low < high; at = (low + high) >> 1) {
    if (await isOnChain(poll, trail[at] as BlockId)) low = at + 1
    else high = at
  }
  const [kept, orphaned] = [trail.slice(0, low), trail.slice(low)]
  const last = kept.at(-1)
  const forkedAt = orphaned[0] && (last ? last.number + 1 : Math.min(orphaned[0].number, poll.head.number))
  return { kept, orphaned, forkedAt }
}
