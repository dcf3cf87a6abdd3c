import { listen, post, type Reply, toProvider, toRelay, unasked } from './channel.ts'

type Event<Value> = { addListener(listener: (value: Value) => void): void }
type Port = {
  postMessage(message: unknown): void
  disconnect(): void
  onMessage: Event<{ key: string; json: string }>
  onDisconnect: Event<unknown>
}
export type Runtime = { connect(info: { name: string }): Port; onMessage: Event<unknown>; lastError?: unknown }

/** The worker holds requests to 1 MiB. This only keeps a huge one from breaking the port. */
const maxCharacters = 1024 * 1024
const reconnectMs = 100

const newKey = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, '0')).join('')

/** Carries a frame's requests to the worker, and repeats those that a stopped worker left unanswered. */
export function startRelay(runtime: Runtime): void {
  const pending = new Map<string, { id: number; json: string }>()
  let port: Port | undefined
  let isUsed = false

  const refuse = (id: number, error: Reply['error']) => post(toProvider, id, JSON.stringify({ error }))

  function onReply({ key, json }: { key: string; json: string }) {
    const request = pending.get(key)
    pending.delete(key)
    if (request) post(toProvider, request.id, json)
  }

  function connect() {
    if (port || pending.size === 0) return
    try {
      port = runtime.connect({ name: 'requester' })
    } catch {
      const message = 'Countersign was updated or turned off. Reload the page.'
      for (const { id } of pending.values()) refuse(id, { code: 4900, message })
      return pending.clear()
    }
    const opened = port
    opened.onMessage.addListener(onReply)
    opened.onDisconnect.addListener(() => {
      void runtime.lastError
      if (port === opened) port = undefined
      setTimeout(connect, reconnectMs)
    })
    for (const [key, { json }] of pending) opened.postMessage({ key, json })
  }

  function send(id: number, json: string) {
    if (json.length > maxCharacters) return refuse(id, { code: -32602, message: 'params: must be at most 1 MiB' })
    isUsed = true
    const key = newKey()
    pending.set(key, { id, json })
    try {
      port?.postMessage({ key, json })
    } catch {
      port = undefined
    }
    connect()
  }

  /** A page that has never used the wallet does not wake it. */
  function refresh() {
    if (isUsed) send(unasked, '{"method":"eth_chainId"}')
  }

  listen(toRelay, send)
  runtime.onMessage.addListener(refresh)
  // The browser closes the port of a page in the back/forward cache, and does not tell the page.
  window.addEventListener('pageshow', ({ persisted }) => {
    if (!persisted) return
    port?.disconnect()
    port = undefined
    refresh()
  })
}
