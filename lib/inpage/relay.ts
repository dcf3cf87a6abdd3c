import { listen, post, type Reply, randomHex, refreshId, toProvider, toRelay } from './channel.ts'

type Event<Value> = { addListener(listener: (value: Value) => void): void }
type Port = {
  postMessage(message: unknown): void
  disconnect(): void
  onMessage: Event<{ key: string; json: string }>
  onDisconnect: Event<unknown>
}
export type Runtime = {
  id?: string
  connect(info: { name: string }): Port
  onMessage: Event<unknown>
  lastError?: unknown
}

/** The worker enforces the real limit of 1 MiB. This check only keeps a huge request from breaking the port. */
const maxCharacters = 1024 * 1024
const reconnectMs = 100
const watchMs = 500

/** Carries a frame's requests to the worker, and repeats those that a stopped worker left unanswered. */
export function startRelay(runtime: Runtime): void {
  const pending = new Map<string, { id: number; json: string }>()
  let port: Port | undefined
  let isUsed = false
  let watchdog: ReturnType<typeof setTimeout> | undefined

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
      const message =
        'Countersign was updated or turned off. Reload the page, and check its activity before you ask again.'
      for (const { id } of pending.values()) refuse(id, { code: 4900, message })
      return pending.clear()
    }
    const opened = port
    opened.onMessage.addListener(onReply)
    opened.onDisconnect.addListener(() => {
      // Chromium logs an error unless lastError is read.
      void runtime.lastError
      if (port === opened) port = undefined
      setTimeout(connect, reconnectMs)
    })
    for (const [key, { json }] of pending) opened.postMessage({ key, json })
  }

  /** A port that was opened just as the extension was unloaded is never closed. The runtime then loses its id. */
  function watch() {
    clearTimeout(watchdog)
    if (!runtime.id) port = undefined
    connect()
    if (pending.size > 0) watchdog = setTimeout(watch, watchMs)
  }

  function send(id: number, json: string) {
    if (json.length > maxCharacters) return refuse(id, { code: -32602, message: 'params: must be at most 1 MiB' })
    isUsed = true
    const key = randomHex()
    pending.set(key, { id, json })
    try {
      port?.postMessage({ key, json })
    } catch {
      port = undefined
    }
    watch()
  }

  /** Asks for the current state, unless the page has never used the wallet and so should not wake the worker. */
  function refresh() {
    if (isUsed) send(refreshId, '{"method":"eth_chainId"}')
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
