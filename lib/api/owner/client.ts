import type { PasskeyProof } from '../../core/action/passkey.ts'
import { codes, type ErrorJson, RpcError } from '../../core/action/rpc-error.ts'
import { askWorker, connectToWorker, extensionVersion } from '../../platform/runtime.ts'
import { askPasskey } from './authenticator.ts'
import type { OwnerMessage, OwnerParams, OwnerResult } from './dispatch.ts'
import type { Challenge } from './passkey-gate.ts'

// The extension's pages talk to the worker only through `callOwner` and `watchOwner`.

type Reply<Result> = { result: Result } | { error: ErrorJson }

const challengeIn = (reply: Reply<unknown>) =>
  'error' in reply && (reply.error.data as Partial<Challenge> | undefined)?.challenge
    ? (reply.error.data as Challenge)
    : undefined

/**
 * Sends one owner message. `password` travels outside the params, so that no handler sees it. If the worker answers
 * with a passkey challenge, this asks the owner for the passkey and sends the message again.
 */
export async function callOwner<Type extends OwnerMessage>(
  type: Type,
  params: OwnerParams<Type>,
  password?: string,
): Promise<OwnerResult<Type>> {
  const send = (passkey?: PasskeyProof): Promise<Reply<OwnerResult<Type>>> =>
    askWorker({ type, params, password, passkey })
  const first = await send()
  const challenge = challengeIn(first)
  const reply = challenge ? await send(await askPasskey(challenge.challenge, challenge.passkeys)) : first
  if ('error' in reply) throw new RpcError(reply.error.code, reply.error.message, reply.error.data)
  return reply.result
}

/** The browser reads an unpacked extension's pages from disk, but keeps its old worker until it is reloaded. */
export const isWorkerOutdated = () =>
  callOwner('wallet.version', {}).then(
    (version) => version !== extensionVersion(),
    (error) => error.code === codes.unsupportedMethod,
  )

const heartbeatMs = 20_000

/** Has the worker answer a query now, and again after each change or restart. Keeps the worker awake meanwhile. */
export function watchOwner<Type extends OwnerMessage>(
  type: Type,
  params: OwnerParams<Type>,
  listener: (reply: Reply<OwnerResult<Type>>) => void,
) {
  function connect() {
    const opened = connectToWorker('owner')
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
