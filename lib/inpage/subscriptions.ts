import { providerError, randomHex } from './channel.ts'

type Log = { blockHash: string }
/** The worker makes and reads cursors (api/requester/methods/subscriptions.ts). The trail is the blocks that it watches. */
type Cursor = { trail: { hash: string }[] }
type Polled = { chainId: number; waitMs: number; steps: { cursor: Cursor; events: Log[]; orphaned?: string[] }[] }

/** `logs` are those that a reorg could still take back. */
type Subscription = { cursor: Cursor; logs: Log[] }

type Link = {
  call(method: string, params: unknown): Promise<unknown>
  chainId(): string | undefined
  notify(subscription: string, result: unknown): void
}

const maxSubscriptions = 32
const retryMs = 4000

/** A frame's subscriptions. While it has any, it polls the worker for all of them together, one poll at a time. */
export function createSubscriptions({ call, chainId, notify }: Link) {
  const all = new Map<string, Subscription>()
  let timer: ReturnType<typeof setTimeout> | undefined
  let isPolling = false

  function pollIn(ms: number) {
    clearTimeout(timer)
    if (all.size > 0 && !isPolling) timer = setTimeout(poll, ms)
  }

  async function poll() {
    const polled = [...all]
    let waitMs = retryMs
    isPolling = true
    try {
      const cursors = polled.map(([, { cursor }]) => cursor)
      const reply = (await call('countersign_pollSubscriptions', cursors)) as Polled
      // The site switched chains during the poll, and has been told so. News of the former chain would mislead it.
      const isStale = reply.chainId !== Number(chainId())
      waitMs = isStale ? 0 : reply.waitMs
      for (const [index, [id, subscription]] of polled.entries()) {
        const step = reply.steps[index]
        if (isStale || !step) break
        const { cursor, events, orphaned = [] } = step
        const removed = subscription.logs.filter(({ blockHash }) => orphaned.includes(blockHash))
        const isWatched = ({ blockHash }: Log) => cursor.trail.some(({ hash }) => hash === blockHash)
        subscription.cursor = cursor
        subscription.logs = [...subscription.logs, ...events].filter(isWatched)
        for (const event of [...removed.map((log) => ({ ...log, removed: true })), ...events]) {
          // A listener may unsubscribe, or change what it is given, as web3.js does.
          if (all.has(id)) notify(id, structuredClone(event))
        }
      }
    } catch (error) {
      // Any other failure may pass, and the cursors have not moved.
      if ((error as { code?: number }).code === 4900) all.clear()
    }
    isPolling = false
    pollIn(waitMs)
  }

  function requireRoom() {
    if (all.size < maxSubscriptions) return
    const message = `A page may have ${maxSubscriptions} subscriptions. End one with eth_unsubscribe.`
    throw providerError({ code: -32005, message })
  }

  async function subscribe(params: unknown): Promise<string> {
    requireRoom()
    const { cursor, waitMs } = (await call('eth_subscribe', params)) as { cursor: Cursor; waitMs: number }
    requireRoom()
    const id = `0x${randomHex()}`
    all.set(id, { cursor, logs: [] })
    if (all.size === 1) pollIn(waitMs)
    return id
  }

  function unsubscribe(params: unknown): boolean {
    const id = Array.isArray(params) && params[0]
    if (typeof id !== 'string') throw providerError({ code: -32602, message: "params[0]: must be a subscription's id" })
    const wasThere = all.delete(id.toLowerCase())
    if (all.size === 0) clearTimeout(timer)
    return wasThere
  }

  return { subscribe, unsubscribe, pollNow: () => pollIn(0) }
}
