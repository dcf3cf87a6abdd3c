import { browser } from 'wxt/browser'
import type { PasskeyProof } from '../action/passkey.ts'
import type { ErrorJson } from '../action/rpc-error.ts'
import { RpcError } from '../action/rpc-error.ts'
import { askPasskey } from './authenticator.ts'
import type { OwnerMessage, OwnerParams, OwnerResult } from './dispatch.ts'
import type { Challenge } from './passkey-gate.ts'

// A page of the extension talks to the worker through these two functions and nothing else.

type Reply<Result> = { result: Result } | { error: ErrorJson }

const challengeIn = (reply: Reply<unknown>) =>
  'error' in reply && (reply.error.data as Partial<Challenge> | undefined)?.challenge
    ? (reply.error.data as Challenge)
    : undefined

/**
 * `password` goes with the messages that need it, beside the params, so that no handler has to see it.
 * If the worker wants a passkey too, the browser asks the owner for it.
 */
export async function callOwner<Type extends OwnerMessage>(
  type: Type,
  params: OwnerParams<Type>,
  password?: string,
): Promise<OwnerResult<Type>> {
  const send = (passkey?: PasskeyProof): Promise<Reply<OwnerResult<Type>>> =>
    browser.runtime.sendMessage({ type, params, password, passkey })
  const first = await send()
  const wanted = challengeIn(first)
  const reply = wanted ? await send(await askPasskey(wanted.challenge, wanted.passkeys)) : first
  if ('error' in reply) throw new RpcError(reply.error.code, reply.error.message, reply.error.data)
  return reply.result
}

const heartbeatMs = 20_000

/** Has the worker answer a query now, and again after each change or restart. Keeps the worker awake meanwhile. */
export function watchOwner<Type extends OwnerMessage>(
  type: Type,
  params: OwnerParams<Type>,
  listener: (reply: Reply<OwnerResult<Type>>) => void,
) {
  function connect() {
    const opened = browser.runtime.connect({ name: 'owner' })
    opened.onMessage.addListener(listener)
    opened.onDisconnect.addListener(() => {
      port = connect()
    })
    opened.postMessage({ type, params })
    return opened
  }
  let port = connect()
  const heartbeat = setInterval(() => port.postMessage(null), heartbeatMs)
  return {
    askAgain: () => port.postMessage({ type, params }),
    stop() {
      clearInterval(heartbeat)
      port.disconnect()
    },
  }
}
