import { toErrorJson } from '../../core/action/refusal.ts'
import { codes, RpcError } from '../../core/action/rpc-error.ts'
import { coalesced, onChange } from '../../platform/changes.ts'
import { isOwnPage, type Port, type Sender } from '../../platform/runtime.ts'
import { replyOf } from '../requester/handle.ts'
import { dispatch, dispatchQuery } from './dispatch.ts'

export async function answerOwner(message: unknown, sender: Sender, ready: Promise<void>) {
  if (isOwnPage(sender)) return replyOf(ready.then(() => dispatch(message)))
  return { error: toErrorJson(new RpcError(codes.unauthorized, "Only Countersign's own pages can send this.")) }
}

/** Answers the query that a page sends on this port, and again after each change. */
export function serveOwnPage(port: Port, ready: Promise<void>): void {
  let query: unknown
  const answer = coalesced(async () => {
    const reply = query && (await replyOf(ready.then(() => dispatchQuery(query))))
    if (query) port.postMessage(reply)
  })
  const stop = onChange(answer)
  port.onMessage.addListener((message) => {
    // The page sends null as a heartbeat, which keeps the worker awake.
    if (message === null) return
    query = message
    void answer()
  })
  port.onDisconnect.addListener(() => {
    query = undefined
    stop()
  })
}
