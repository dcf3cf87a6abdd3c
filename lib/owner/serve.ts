import { type Browser, browser } from 'wxt/browser'
import { toErrorJson } from '../action/refusal.ts'
import { codes, RpcError } from '../action/rpc-error.ts'
import { coalesced, onChange } from '../store/changes.ts'
import { dispatch, dispatchQuery } from './dispatch.ts'

/** A content script has the extension's id too, but its page's origin. */
export const isOwnPage = (sender?: Browser.runtime.MessageSender) =>
  sender?.id === browser.runtime.id && sender.origin === location.origin

const replyOf = (answer: Promise<unknown>) =>
  answer.then(
    (result) => ({ result }),
    (error) => ({ error: toErrorJson(error) }),
  )

export async function answerOwner(message: unknown, sender: Browser.runtime.MessageSender, ready: Promise<void>) {
  if (isOwnPage(sender)) return replyOf(ready.then(() => dispatch(message)))
  return { error: toErrorJson(new RpcError(codes.unauthorized, "Only Countersign's own pages can send this.")) }
}

/** Answers the query that a page sends on this port, and again after each change. */
export function serveOwnPage(port: Browser.runtime.Port, ready: Promise<void>): void {
  let query: unknown
  const answer = coalesced(async () => {
    const reply = query && (await replyOf(ready.then(() => dispatchQuery(query))))
    if (query) port.postMessage(reply)
  })
  const stop = onChange(answer)
  port.onMessage.addListener((message) => {
    // A heartbeat.
    if (message === null) return
    query = message
    void answer()
  })
  port.onDisconnect.addListener(() => {
    query = undefined
    stop()
  })
}
