import { json } from 'node:stream/consumers'
import { serve } from './server.js'

const headers = { 'content-type': 'application/json' }

/** What a hook returns to cut the connection in place of a reply. */
export const dropped = Symbol('dropped')

function signal() {
  let fire
  const fired = new Promise((resolve) => {
    fire = resolve
  })
  return { fire, fired }
}

/**
 * A JSON-RPC proxy that records calls and injects faults, into each call of a batch on its own.
 * `match` is a method name or `(call) => boolean`; `times` limits a fault to the first so many matches.
 */
export async function startProxy(upstream) {
  const calls = []
  let hooks = []
  let isDown = false
  let gates = []

  async function answer(call, [hook, ...older]) {
    if (hook) return hook(call, (changed = call) => answer(changed, older))
    const response = await fetch(upstream, { method: 'POST', headers, body: JSON.stringify(call) })
    return response.json()
  }

  const server = await serve(async (request, response) => {
    if (isDown) return response.destroy()
    const body = await json(request)
    for (const gate of gates) {
      const refusal = await gate(body, response)
      if (refusal) return response.writeHead(refusal.status ?? 200, headers).end(JSON.stringify(refusal.body))
    }
    const batch = [body].flat()
    calls.push(...batch)
    const answers = await Promise.all(batch.map((call) => answer(call, hooks)))
    response.writeHead(200, headers)
    // Cut after the headers: Chromium silently repeats a request whose connection closes before any reply.
    if (answers.includes(dropped)) return response.write(' ', () => response.destroy())
    const replies = answers.map((reply, index) => ({ ...reply, jsonrpc: '2.0', id: batch[index].id }))
    response.end(JSON.stringify(Array.isArray(body) ? replies : replies[0]))
  })

  /** `hook(call, forward)` returns `{ result }`, `{ error }` or `dropped`. Returns a function that removes it. */
  function intercept(match, hook, { times = Number.POSITIVE_INFINITY } = {}) {
    const matches = typeof match === 'function' ? match : ({ method }) => method === match
    let left = times
    const guarded = (call, forward) => (matches(call) && left-- > 0 ? hook(call, forward) : forward())
    hooks = [guarded, ...hooks]
    return () => {
      hooks = hooks.filter((other) => other !== guarded)
    }
  }

  return {
    ...server,
    /** The same server under a name that the wallet does not take for a local node's. */
    publicUrl: server.url.replace('127.0.0.1', 'rpc.test'),
    calls,
    callsTo: (method) => calls.filter((call) => call.method === method),
    intercept,
    /** Answers with `change(result, call)`. */
    rewrite(match, change, options) {
      async function rewritten(call, forward) {
        const reply = await forward()
        return reply.result === undefined ? reply : { result: await change(reply.result, call) }
      }
      return intercept(match, rewritten, options)
    },
    /** Answers with an error. The node never sees the call. */
    fail: (match, { error = { code: -32603, message: 'Injected fault' }, ...options } = {}) =>
      intercept(match, () => ({ error }), options),
    /** The node gets the call, and its reply is lost. */
    drop: (match, options) => intercept(match, (_, forward) => forward().then(() => dropped), options),
    /** Holds calls before the node sees them, or with `after`, their replies. `reached` resolves to the first. */
    hold(match, { after = false, ...options } = {}) {
      const [reached, released] = [signal(), signal()]
      async function held(call, forward) {
        const reply = after ? await forward() : undefined
        reached.fire(call)
        await released.fired
        return reply ?? forward()
      }
      intercept(match, held, options)
      return { reached: reached.fired, release: () => released.fire() }
    },
    /** `check(body, response)` sees each HTTP request whole, and may answer it with `{ status, body }`. */
    guard(check) {
      gates = [...gates, check]
    },
    clear() {
      hooks = []
      gates = []
    },
    down() {
      isDown = true
    },
    up() {
      isDown = false
    },
  }
}
