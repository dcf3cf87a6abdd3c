import { listen, type ProviderState, post, providerError, type Reply, toProvider, toRelay } from './channel.ts'
import { legacyMembers } from './legacy.ts'
import { createSubscriptions } from './subscriptions.ts'

/** The wrapper that `once` adds has the page's own function as its `listener`. */
type Listener = ((value: unknown) => void) & { listener?: Listener }

const withoutBigints = (_: string, value: unknown) => (typeof value === 'bigint' ? value.toString() : value)

/** An EIP-1193 provider. It keeps its subscriptions, and the accounts and chain that the worker last reported. */
export function createProvider() {
  const waiting = new Map<number, (reply: Reply) => void>()
  const listeners = new Map<string, Listener[]>()
  let lastId = 0
  let state: ProviderState | undefined
  let isCurrent = false
  let isDisconnected = false

  function emit(name: string, value: unknown) {
    for (const listener of listeners.get(name) ?? []) {
      try {
        listener(value)
      } catch (error) {
        reportError(error)
      }
    }
  }

  function update(next: ProviderState) {
    const before = state
    state = next
    isCurrent = true
    if (!before) return emit('connect', { chainId: next.chainId })
    if (before.chainId !== next.chainId) {
      emit('chainChanged', next.chainId)
      emit('networkChanged', String(Number(next.chainId)))
      subscriptions.pollNow()
    }
    if (before.accounts.join() !== next.accounts.join()) emit('accountsChanged', [...next.accounts])
  }

  listen(toProvider, (id, json) => {
    const reply: Reply = JSON.parse(json)
    if (reply.state) update(reply.state)
    else if (reply.error?.code === 4900 && !isDisconnected) {
      isDisconnected = true
      isCurrent = false
      emit('disconnect', providerError({ ...reply.error, code: 1013 }))
    }
    waiting.get(id)?.(reply)
    waiting.delete(id)
  })
  // A page in the back/forward cache misses updates, so its state may be stale when it returns.
  window.addEventListener('pagehide', () => {
    isCurrent = false
  })

  function send(json: string): Promise<Reply> {
    return new Promise((resolve) => {
      waiting.set(++lastId, resolve)
      post(toRelay, lastId, json)
    })
  }

  let firstReply: Promise<Reply> | undefined
  /** Events are emitted by comparing states, so the first state must be loaded before any request can change it. */
  function loadState(): Promise<Reply> {
    firstReply ??= send('{"method":"eth_chainId"}')
    return firstReply
  }

  /** Another extension may look at the provider before the relay listens, so this waits for the next task. */
  function preload() {
    if (!firstReply) setTimeout(loadState)
  }

  async function call(method: string, params: unknown): Promise<unknown> {
    let json: string
    try {
      json = JSON.stringify({ method, params }, withoutBigints)
    } catch {
      throw providerError({ code: -32602, message: 'params: must be JSON, with no cycle, nested at most 16 deep' })
    }
    await loadState()
    const { result, error } = await send(json)
    if (error) throw providerError(error)
    return result
  }

  const subscriptions = createSubscriptions({
    call,
    chainId: () => state?.chainId,
    notify(subscription, result) {
      const data = { subscription, result }
      emit('message', { type: 'eth_subscription', data })
      // Libraries from before EIP-1193 listen for these.
      emit('data', { jsonrpc: '2.0', method: 'eth_subscription', params: data })
      emit('notification', result)
    },
  })

  async function request(args: { method: string; params?: unknown }): Promise<unknown> {
    if (typeof args?.method !== 'string' || args.method === '') {
      throw providerError({ code: -32600, message: 'request: must be an object with a method, which is a string' })
    }
    const { method, params } = args
    if (method === 'eth_chainId' && state && isCurrent) return state.chainId
    if (method === 'eth_subscribe') return subscriptions.subscribe(params)
    if (method === 'eth_unsubscribe') return subscriptions.unsubscribe(params)
    return call(method, params)
  }

  function knownState() {
    void loadState()
    return isDisconnected ? undefined : state
  }

  function on(name: string, listener: Listener) {
    listeners.set(name, [...(listeners.get(name) ?? []), listener])
    void loadState()
    return provider
  }

  function removeListener(name: string, listener: Listener) {
    const all = listeners.get(name) ?? []
    const last = all.findLastIndex((each) => each === listener || each.listener === listener)
    if (last >= 0) listeners.set(name, all.toSpliced(last, 1))
    return provider
  }

  const members = Object.assign(legacyMembers(request, knownState), {
    isCountersign: true,
    // Many dapps detect a wallet by this flag alone, and do nothing without it.
    isMetaMask: true,
    request,
    on,
    removeListener,
    addListener: on,
    off: removeListener,
    once(name: string, listener: Listener) {
      function first(value: unknown) {
        removeListener(name, first)
        listener(value)
      }
      return on(name, Object.assign(first, { listener }))
    },
    removeAllListeners(name?: string) {
      if (name === undefined) listeners.clear()
      else listeners.delete(name)
      return provider
    },
    listeners: (name: string) => (listeners.get(name) ?? []).map((each) => each.listener ?? each),
    listenerCount: (name: string) => listeners.get(name)?.length ?? 0,
    // There is no limit to raise.
    setMaxListeners: () => provider,
    isConnected: () => !isDisconnected,
  })
  // Older dapps detect a wallet by some member, and later read `selectedAddress` only once.
  const provider: object = new Proxy(members, {
    get(target, name) {
      preload()
      return Reflect.get(target, name)
    },
  })
  return { provider, preload }
}
