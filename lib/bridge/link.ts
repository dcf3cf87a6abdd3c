import { browser } from 'wxt/browser'
import { stringify } from '../action/json.ts'
import { toErrorJson } from '../action/refusal.ts'
import { codes } from '../action/rpc-error.ts'
import { walletId } from '../settings/wallet-id.ts'
import { setBridgeStatus } from '../store/bridge-status.ts'
import { serveClients } from './clients.ts'
import { type FromHost, hostName, type ToHost, wireVersion } from './wire.ts'

// Only the extension can start the host, and nothing tells it when one is installed. So it tries when something
// happens anyway, and for a short while when the owner may be setting up. With no host, no timer is left running.

/** While a host is up, this alarm brings back a worker that was stopped. A packed extension gets it every 30 s. */
export const bridgeAlarm = 'bridge'
const alarmMinutes = 10 / 60

const retryMs = 1500
const triesInSearch = 80

/** The browser takes 64 MiB in one message, in which a reply is escaped once more. */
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
    else void browser.alarms.clear(bridgeAlarm)
  }

  function open(wallet: string) {
    const port = browser.runtime.connectNative(hostName)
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
      void browser.alarms.create(bridgeAlarm, { periodInMinutes: alarmMinutes })
    })
    port.onDisconnect.addListener(() => {
      isClosed = true
      const said = browser.runtime.lastError?.message
      onClosed(failure ?? (said?.includes('not found') ? undefined : said))
    })
    post({ type: 'listen', version: wireVersion, wallet })
  }

  /** One try, unless the host is up. */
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
