import { joined } from './spans.ts'
import type { History } from './store.ts'

/** How far the logs of an account have been read. Times are in milliseconds. */
export type Reach = {
  /** Every block from `from` to `to` was read. It is absent if none was. `since` and `until` are their times. */
  read?: { from: number; to: number; since?: number; until?: number }
  /** Set if some of those blocks were read only for this many contracts. */
  onlyFor?: number
  /** How many of those blocks had more of the account's logs than an RPC gives. */
  skipped: number
  /** Whether every block of the chain was read, for every contract. */
  isWhole: boolean
  canGoFurther: boolean
  /** The RPCs keep no older logs. */
  isPruned: boolean
  /** Why the last look stopped early. It can quote an RPC. */
  obstacle?: string
  logsNative: boolean
  cut: History['cut']
}

/** Block 0 has no transactions, and geth refuses to search it once it has pruned. */
export const firstBlock = 1

export const newestRun = ({ spans, narrow }: Pick<History, 'spans' | 'narrow'>) => joined(spans, narrow.spans)[0]

export function reachOf(history: History): Reach {
  const { spans, narrow, head, oldest, obstacle, skipped, logsNative, cut } = history
  const [from, to] = newestRun(history) ?? [0, 0]
  const isWide = spans[0]?.[0] === from && spans[0][1] === to
  const since = oldest?.number === from ? oldest.timestamp * 1000 : undefined
  return {
    read: to > 0 ? { from, to, since, until: head && head.timestamp * 1000 } : undefined,
    onlyFor: isWide || to === 0 ? undefined : narrow.contracts.length,
    skipped: skipped.length,
    // Some nodes answer for pruned blocks as if they had no logs, but they do not have the first block either.
    isWhole: from === firstBlock && since !== undefined && isWide && skipped.length === 0,
    canGoFurther: from > firstBlock && !obstacle?.isFinal,
    isPruned: obstacle?.isFinal === true,
    obstacle: obstacle?.cause,
    logsNative,
    cut,
  }
}
