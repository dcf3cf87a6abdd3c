import { type Chain, isLocal } from '../chain/rpc/chain.ts'
import { mayStillBeMined, type Sent } from './status.ts'

// When a signed action is looked at next. All times are in milliseconds.

const [second, minute, hour] = [1000, 60_000, 3_600_000]

/** How long an outcome is watched for a reorg, which is longer than Ethereum takes to make a block final. */
const watchMs = 20 * minute
/** After this long without news, a transaction is looked at only when someone asks about its account. */
const patienceMs = { pending: 72 * hour, settled: 6 * hour }

/** When something last happened to it. */
const movedAt = ({ duty, delivery, signedAt }: Sent) =>
  (duty === 'track' ? delivery.movedAt : delivery.settledAt) ?? signedAt

/** The first answered look from then on makes its outcome final. One that may still be mined has no outcome yet. */
export const watchEndOf = (review: Sent) =>
  review.duty === 'watch' && !mayStillBeMined(review) ? movedAt(review) + watchMs : Number.POSITIVE_INFINITY

export const shortestInterval = (chain: Chain) => (isLocal(chain) ? 250 : second)

/** The wait after a look at the time `at`. It grows with the time for which nothing has happened. */
export function intervalAfter(chain: Chain, review: Sent, at: number): number {
  const [age, isPending] = [at - movedAt(review), review.duty === 'track']
  if (age > patienceMs[isPending ? 'pending' : 'settled']) return Number.POSITIVE_INFINITY
  // Calls to a local node cost nothing, and a developer expects the wallet to keep up.
  if (isLocal(chain)) return Math.max(isPending ? shortestInterval(chain) : 2 * second, age / 1000)
  const growing = isPending ? Math.max(second, age / 6) : Math.max(4 * second, age / 2)
  return Math.min(growing, Math.max(2 * minute, age / 30))
}

/** The wait while someone is asking about it, or a request is waiting for it. */
export const hurriedInterval = (chain: Chain, review: Sent, at: number) =>
  Math.min(Math.max(shortestInterval(chain), intervalAfter(chain, review, at) / 8), 15 * second)
