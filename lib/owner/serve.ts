import { type Browser, browser } from 'wxt/browser'
import { toErrorJson } from '../action/refusal.ts'
import { codes, RpcError } from '../action/rpc-error.ts'
import { onChange } from '../store/changes.ts'
import { dispatch } from './dispatch.ts'

/** A content script has the extension's id too, but its page's origin. */
export const isOwnPage = (sender?: Browser.runtime.MessageSender) =>
  sender?.id === browser.runtime.id && sender.origin === location.origin

export async function answerOwner(message: unknown, sender: Browser.runtime.MessageSender, ready: Promise<void>) {
  try {
    if (!isOwnPage(sender)) throw new RpcError(codes.unauthorized, "Only Countersign's own pages can send this.")
    await ready
    return { result: await dispatch(message) }
  } catch (error) {
    return { error: toErrorJson(error) }
  }
}

/** Tells an open page whenever it should ask its questions again. */
export function serveOwnPage(port: Browser.runtime.Port): void {
  port.onDisconnect.addListener(onChange(() => port.postMessage(null)))
  // A heartbeat keeps the worker awake only if something listens.
  port.onMessage.addListener(() => undefined)
}
