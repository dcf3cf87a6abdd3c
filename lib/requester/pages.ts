import { type Browser, browser } from 'wxt/browser'
import { stringify } from '../action/json.ts'
import { toErrorJson } from '../action/refusal.ts'
import { codes, RpcError } from '../action/rpc-error.ts'
import { z } from '../action/zod.ts'
import { connectionOf } from '../settings/sites.ts'
import { read } from '../store/database.ts'
import { handle } from './handle.ts'
import { stateOf } from './page-state.ts'

const relayed = z.strictObject({ key: z.string().regex(/^[0-9a-f]{32}$/), json: z.string() })

async function answer(origin: string, key: string, json: string, ready: Promise<void>) {
  if (!/^https?:\/\//.test(origin)) {
    return {
      error: toErrorJson(new RpcError(codes.unauthorized, 'A frame with no origin of its own cannot use the wallet.')),
    }
  }
  await ready
  const outcome = await handle(origin, key, json).then(
    (result) => ({ result }),
    (error) => ({ error: toErrorJson(error) }),
  )
  const state = await read((reader) => connectionOf(reader, origin)).then(stateOf, () => undefined)
  return { ...outcome, state }
}

/** Serves the relay of one frame. Who is asking is the browser's word, and never the message's. */
export function servePage(port: Browser.runtime.Port, ready: Promise<void>): void {
  let isOpen = true
  port.onDisconnect.addListener(() => {
    // Reading it marks it as seen: a page that enters the back/forward cache closes its port with an error.
    void browser.runtime.lastError
    isOpen = false
  })
  port.onMessage.addListener(async (message) => {
    const { data } = relayed.safeParse(message)
    if (!data) return
    const reply = await answer(port.sender?.origin ?? '', data.key, data.json, ready)
    if (isOpen) port.postMessage({ key: data.key, json: stringify(reply) })
  })
}
