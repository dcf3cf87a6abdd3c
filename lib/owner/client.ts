import { browser } from 'wxt/browser'
import type { ErrorJson } from '../action/rpc-error.ts'
import { RpcError } from '../action/rpc-error.ts'
import type { OwnerMessage, OwnerParams, OwnerResult } from './dispatch.ts'

// A page of the extension talks to the worker through these two functions and nothing else.

/** `password` goes with the messages that need it, beside the params, so that no handler has to see it. */
export async function callOwner<Type extends OwnerMessage>(
  type: Type,
  params: OwnerParams<Type>,
  password?: string,
): Promise<OwnerResult<Type>> {
  const reply: { result: OwnerResult<Type> } | { error: ErrorJson } = await browser.runtime.sendMessage({
    type,
    params,
    password,
  })
  if ('error' in reply) throw new RpcError(reply.error.code, reply.error.message, reply.error.data)
  return reply.result
}

const heartbeatMs = 20_000

/** Calls back whenever the worker's state may have changed, a restart included. Keeps the worker awake meanwhile. */
export function onWalletChange(listener: () => void): () => void {
  function connect() {
    const opened = browser.runtime.connect({ name: 'owner' })
    opened.onMessage.addListener(listener)
    opened.onDisconnect.addListener(() => {
      port = connect()
      listener()
    })
    return opened
  }
  let port = connect()
  const heartbeat = setInterval(() => port.postMessage(null), heartbeatMs)
  return () => {
    clearInterval(heartbeat)
    port.disconnect()
  }
}
