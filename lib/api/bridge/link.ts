import { stringify } from '../../core/action/json.ts'
import { toErrorJson } from '../../core/action/refusal.ts'
import { codes } from '../../core/action/rpc-error.ts'
import { repeatAlarm } from '../../platform/alarms.ts'
import { connectToNativeHost, disconnectCause } from '../../platform/runtime.ts'
import { walletId } from '../../storage/settings/wallet-id.ts'
import { serveClients } from './clients.ts'
import { setBridgeStatus } from './memory.ts'
import { type FromHost, hostName, type ToHost, wireVersion } from './wire.ts'

// Only the extension can start the host, and the browser does not tell it when one is installed. So it tries whenever
// the worker is awake anyway, and repeatedly while the owner may be setting up. Without a host, no timer keeps running.

/** While a host is up, this alarm brings back a worker that was stopped. A packed extension gets it every 30 s. */
export const bridgeAlarm = 'bridge'
const alarmMinutes = 10 / 60

const retryMs = 1500
const triesInSearch = 80

/** The browser limits a message to 64 MiB, and a reply grows when it is escaped again inside one. */
const maxReplyLength = 20 * 2 ** 20
const tooLong = { error: { code: codes.limitExceeded, message: 'The answer is over 20 MiB. Ask for less at a time.' } }

export function linkToHost(ready: Promise<void>) {
  let isOpen = false
  let triesLeft = 0
  let retry: ReturnType<typeof setTimeout> | undefined

  function onClosed(cause: string | undefined) {
    isOpen = false
    setBridgeStatus({ isUp: false, cause })
    if (triesLeft-- > 0) retry = setTimeout(connect, retryMs)
    else void repeatAlarm(bridgeAlarm)
  }

  function open(wallet: string) {
    const port = connectToNativeHost(hostName)
    let isClosed = false
    let failure: string | undefined
    const post = (message: ToHost) => isClosed || port.postMessage(message)
    const clients = serveClients(ready, (client, text) =>
      post({ type: 'reply', client, text: text.length > maxReplyLength ? `${stringify(tooLong)}\n` : text }),
    )
    port.onMessage.addListener((message: FromHost) => {
      if (message.type === 'text') clients.hear(message.client, message.text)
      if (message.type === 'closed') clients.closed(message.client)
      if (message.type === 'failed') failure = message.cause
      if (message.type !== 'listening') return
      triesLeft = triesInSearch
      setBridgeStatus({ isUp: true })
      void repeatAlarm(bridgeAlarm, alarmMinutes)
    })
    port.onDisconnect.addListener(() => {
      isClosed = true
      const browserError = disconnectCause()
      onClosed(failure ?? (browserError?.includes('not found') ? undefined : browserError))
    })
    post({ type: 'listen', version: wireVersion, wallet })
  }

  /** Tries once to start the host, unless it is already connected. */
  function connect(): void {
    if (isOpen) return
    isOpen = true
    clearTimeout(retry)
    walletId()
      .then(open)
      .catch((error) => {
        triesLeft = 0
        onClosed(toErrorJson(error).message)
      })
  }

  /** Keeps trying for two minutes. */
  function search(): void {
    triesLeft = triesInSearch
    connect()
  }

  return { connect, search }
}
