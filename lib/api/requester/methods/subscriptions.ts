import { type Chain, familyOf, isLocal } from '../../../chain/rpc/chain.ts'
import { stringify } from '../../../core/action/json.ts'
import { parse, quote } from '../../../core/action/parse.ts'
import { chainId, listOf, mustBe } from '../../../core/action/primitives.ts'
import { codes, invalidParams, RpcError } from '../../../core/action/rpc-error.ts'
import { z } from '../../../core/action/zod.ts'
import { type Caller, type Method, method } from '../caller.ts'
import { nextHeads } from '../subscriptions/heads.ts'
import { filterSchema, mayBeTooWide, nextLogs, readLogs, scanAfter, scanSchema } from '../subscriptions/logs.ts'
import { openPoll, type Poll } from '../subscriptions/poll.ts'
import { extend, isLagging, trailSchema } from '../subscriptions/trail.ts'
import { failedRead } from './reads.ts'

// The worker keeps nothing of a subscription. The page's provider holds a cursor, and sends it with each poll
// (inpage/subscriptions.ts). So a stopped worker loses nothing, a repeated poll doubles nothing, and a page that has gone
// costs nothing. A page that forges a cursor gets only reads that it could have asked for, and they are counted alike.

const maxSubscriptions = 32
/** A message to a page may have 64 MiB. What does not fit waits for the next poll. */
const maxReplyCharacters = 32 * 2 ** 20

/** A cursor without a filter follows `newHeads`. */
const cursorSchema = z.object({ chainId, filter: filterSchema.optional(), trail: trailSchema, scan: scanSchema })

type Cursor = z.output<typeof cursorSchema>
type Step = { cursor: Cursor; events: unknown[]; orphaned?: string[]; isBehind?: boolean }

const cursorAtHead = ({ chain, head }: Poll, filter: Cursor['filter']): Cursor => ({
  chainId: chain.id,
  filter,
  trail: extend([], [head]),
  scan: scanAfter(head.number),
})

async function advance(poll: Poll, cursor: Cursor): Promise<Step> {
  const { filter } = cursor
  if (cursor.chainId !== poll.chain.id) return { cursor: cursorAtHead(poll, filter), events: [] }
  if (isLagging(poll, cursor.trail)) return { cursor, events: [] }
  if (!filter) {
    const { trail, ...step } = await nextHeads(poll, cursor.trail)
    return { ...step, cursor: { ...cursor, trail } }
  }
  const { trail, scan, ...step } = await nextLogs(poll, filter, cursor.trail, cursor.scan)
  return { ...step, cursor: { ...cursor, trail, scan } }
}

const intervalOf = (chain: Chain) => (isLocal(chain) ? 1000 : familyOf(chain.id) === 'ethereum' ? 4000 : 2000)

/** Polls take at most 10 calls a second, or 40 of the 60 a minute that a site has before it is connected. */
function waitAfter({ accounts }: Caller, { chain, callsMade }: Poll, isBehind = false): number {
  return Math.max(isBehind ? 0 : intervalOf(chain), callsMade() * (accounts.length > 0 ? 100 : 1500))
}

const subscribeParams = z.tuple([z.string(mustBe('"newHeads" or "logs"'))], z.unknown())

export const subscriptionMethods: Record<string, Method> = {
  eth_subscribe: method(subscribeParams, async (caller, [kind, options]) => {
    if (kind !== 'newHeads' && kind !== 'logs')
      throw invalidParams(`params[0]: must be "newHeads" or "logs". RPCs over HTTP cannot serve ${quote(kind)}.`)
    const filter = kind === 'logs' ? parse(filterSchema, options ?? {}, 'params[1]') : undefined
    const poll = await openPoll(caller)
    // A filter that no RPC will serve is refused now, because a subscription has no way to report it later.
    const { failure } = filter ? await readLogs(poll, filter, poll.head.number, poll.head.number) : {}
    if (failure && mayBeTooWide(failure)) throw failedRead(caller.chain, failure)
    return { cursor: cursorAtHead(poll, filter), waitMs: intervalOf(caller.chain) }
  }),

  countersign_pollSubscriptions: method(listOf(cursorSchema, 1, maxSubscriptions), async (caller, cursors) => {
    const poll = await openPoll(caller)
    let size = 0
    const steps = await Promise.all(
      cursors.map(async (cursor): Promise<Step> => {
        // One subscription's failure holds up no other. Its cursor stays, so the next poll tries again.
        const step = await advance(poll, cursor).catch((error) => {
          if (!(error instanceof RpcError)) throw error
        })
        size += stringify(step?.events ?? []).length
        return step && size <= maxReplyCharacters ? step : { cursor, events: [] }
      }),
    )
    const isBehind = steps.some((step) => step.isBehind)
    return { chainId: caller.chain.id, steps, waitMs: waitAfter(caller, poll, isBehind) }
  }),
}

async function refuseAgent(): Promise<never> {
  const message =
    'Only a web page can subscribe: an agent is sent nothing unasked. Poll eth_blockNumber and eth_getLogs.'
  throw new RpcError(codes.unsupportedMethod, message)
}

export const agentSubscriptionMethods: Record<string, Method> = {
  eth_subscribe: refuseAgent,
  eth_unsubscribe: refuseAgent,
}
