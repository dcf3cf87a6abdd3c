import type { Block, Poll } from './poll.ts'
import { extend, splitAtFork, type Trail } from './trail.ts'

const maxPerPoll = 20
/** Each header costs a call. A page that is further behind, as after a night's sleep, would never catch up. */
const maxBacklog = 1024

/** The headers that follow a trail, each the child of the one before. After a reorg they start again at the fork. */
export async function nextHeads(poll: Poll, trail: Trail) {
  const { head, blockAt } = poll
  const { kept, forkedAt } = await splitAtFork(poll, trail)
  const from = forkedAt ?? (kept.at(-1)?.number ?? head.number) + 1
  if (head.number - from >= maxBacklog) return { events: [head.header], trail: extend([], [head]), isBehind: false }

  const count = Math.min(maxPerPoll, head.number - from + 1)
  const fetched = await Promise.allSettled(Array.from({ length: count }, (_, index) => blockAt(from + index)))
  const blocks: Block[] = []
  for (const each of fetched) {
    const parent = blocks.at(-1) ?? kept.at(-1)
    if (each.status === 'rejected' || (parent && each.value.parentHash !== parent.hash)) break
    blocks.push(each.value)
  }
  // The trail keeps its orphans until something replaces them, or an empty one would forget where to go on from.
  const isStuck = blocks.length === 0 && count > 0
  return {
    events: blocks.map(({ header }) => header),
    trail: isStuck ? trail : extend(kept, blocks),
    isBehind: blocks.length === maxPerPoll,
  }
}
