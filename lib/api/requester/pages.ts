import { stringify } from '../../core/action/json.ts'
import { toErrorJson } from '../../core/action/refusal.ts'
import { codes, RpcError } from '../../core/action/rpc-error.ts'
import { z } from '../../core/action/zod.ts'
import { disconnectCause, type Port } from '../../platform/runtime.ts'
import type { Page } from '../../signing/queue/questions.ts'
import { read } from '../../storage/database.ts'
import { connectionOf } from '../../storage/settings/sites.ts'
import { providerStateOf } from './connections.ts'
import { handle, replyOf } from './handle.ts'

const relayedRequest = z.strictObject({ key: z.string().regex(/^[0-9a-f]{32}$/), json: z.string() })

async function answer(origin: string, key: string, json: string, page: Page, ready: Promise<void>) {
  if (!/^https?:\/\//.test(origin)) {
    return {
      error: toErrorJson(new RpcError(codes.unauthorized, 'A frame with no origin of its own cannot use the wallet.')),
    }
  }
  await ready
  const outcome = await replyOf(handle(origin, key, json, { page }))
  const state = await read((reader) => connectionOf(reader, origin)).then(providerStateOf, () => undefined)
  return { ...outcome, state }
}

/** Pages that are in no tab, such as those in a side panel, count as one tab. */
const noTab = -1

/** Serves one frame's content script. The requester is the origin that the browser reports, which no page can forge. */
export function servePage(port: Port, ready: Promise<void>): void {
  const leaving = new AbortController()
  const page = { tab: port.sender?.tab?.id ?? noTab, left: leaving.signal }
  port.onDisconnect.addListener(() => {
    // A page that enters the back/forward cache closes its port with an error, which is logged unless it is read.
    disconnectCause()
    leaving.abort()
  })
  port.onMessage.addListener(async (message) => {
    const { data } = relayedRequest.safeParse(message)
    if (!data) return
    const reply = await answer(port.sender?.origin ?? '', data.key, data.json, page, ready)
    if (!page.left.aborted) port.postMessage({ key: data.key, json: stringify(reply) })
  })
}
