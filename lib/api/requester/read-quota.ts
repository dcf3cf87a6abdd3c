import { codes, RpcError } from '../../core/action/rpc-error.ts'
import { now } from '../../platform/clock.ts'
import { sessionValue } from '../../platform/session.ts'
import type { Caller } from './caller.ts'

// Any page can ask for a read, and the owner's RPCs may be paid for or rate-limited. A site that is not connected gets
// enough to draw its first screen. One page can use many origins, so such sites also share a quota for each tab, and one for all.

const windowMs = 60_000
const maxForOne = 60
const maxForTab = 120
const maxForAll = 240

/** `counts` is by origin, and `tabs` by the id of a tab. */
type Reads = { since: number; counts: Record<string, number>; tabs?: Record<number, number> }

const reads = sessionValue<Reads>('unconnected reads', { since: 0, counts: {} })

/** Call before a requester's read reaches an RPC. */
export async function countRead({ requester, accounts, page }: Caller): Promise<void> {
  if (accounts.length > 0 || !page) return
  await reads.update((last) => {
    const { since, counts, tabs }: Reads = Math.abs(now() - last.since) < windowMs ? last : { since: now(), counts: {} }
    const [own, all] = [counts[requester] ?? 0, Object.values(counts).reduce((total, each) => total + each, 0)]
    const ofTab = tabs?.[page.tab] ?? 0
    if (own < maxForOne && ofTab < maxForTab && all < maxForAll) {
      return { since, counts: { ...counts, [requester]: own + 1 }, tabs: { ...tabs, [page.tab]: ofTab + 1 } }
    }
    const wayOut = 'Call eth_requestAccounts, or wait a minute.'
    throw new RpcError(codes.limitExceeded, `Sites that are not connected may make only a few reads. ${wayOut}`)
  })
}
