import { codes, RpcError } from '../action/rpc-error.ts'
import { now } from '../store/clock.ts'

const maxWaiting = 8
const maxRefusalsPerMinute = 120

const refusedAt = new Map<string, number[]>()

const recentRefusals = (requester: string) => (refusedAt.get(requester) ?? []).filter((at) => at > now() - 60_000)

export const wasRefusedLately = (requester: string) => recentRefusals(requester).length > 0

export function countRefusal(requester: string): void {
  refusedAt.set(requester, [...recentRefusals(requester), now()])
}

/** A request past a limit is turned away before it is stored, so that a flood cannot fill the journal. */
export function requireRoom(requester: string, waiting: number): void {
  if (waiting >= maxWaiting) {
    throw new RpcError(codes.limitExceeded, `${maxWaiting} reviews are already waiting. Ask again when one has ended.`)
  }
  if (recentRefusals(requester).length >= maxRefusalsPerMinute) {
    const message = `${maxRefusalsPerMinute} requests were refused within a minute. Wait before asking again.`
    throw new RpcError(codes.limitExceeded, message)
  }
}
