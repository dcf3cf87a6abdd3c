import { z } from '../action/zod.ts'

export type Reply<Value = unknown> =
  | { status: 'ok'; value: Value }
  | { status: 'error'; code: number; message: string; data?: unknown }
  /** No answer that can be read: the request may or may not have arrived. */
  | { status: 'silent'; message: string }

/** `name` is safe to show and to journal. The URL, which may hold a key, never leaves this module. */
export type Endpoint = { name: string; request(method: string, params: unknown[]): Promise<Reply> }

type Pending = { id: number; method: string; params: unknown[]; settle(reply: Reply): void }

const timeoutMs = 8000
const maxBatch = 10

const envelope = z.object({
  id: z.unknown().optional(),
  result: z.unknown().optional(),
  error: z.object({ code: z.number(), message: z.string(), data: z.unknown().optional() }).nullish(),
})

const garbled: Reply<never> = { status: 'silent', message: 'its reply could not be read' }

function toReply(body: unknown, url: string): Reply {
  const { data } = envelope.safeParse(body)
  if (data?.error) return { status: 'error', ...data.error, message: withoutKeys(data.error.message, url) }
  return data?.result === undefined ? garbled : { status: 'ok', value: data.result }
}

/** A short part with no digit is a word, such as "base", that an error needs in order to be understood. */
const mayBeKey = (part: string) => part.length >= (/\d/.test(part) ? 4 : 8)

/** Servers quote a bad key back in their errors: as it was sent or decoded, and in either case. */
export function withoutKeys(message: string, url: string): string {
  const { pathname, search } = new URL(url)
  const parts = `${pathname}${search}`.split(/[/?&=]/)
  const decoded = parts.flatMap((part) =>
    [part, part.replaceAll('+', '%2B')].flatMap((each) => [...new URLSearchParams(each).keys()]),
  )
  const secrets = [...parts, ...decoded].filter(mayBeKey).sort((a, b) => b.length - a.length)
  return secrets.reduce((text, secret) => text.replace(new RegExp(secret.replace(/\W/g, '\\$&'), 'gi'), '…'), message)
}

/**
 * A client for one piece of work. Requests made together travel together, and a server that is
 * down or too slow is not asked again, so it costs that work one timeout and not one for each step.
 */
export function openEndpoint(url: string, name: string): Endpoint {
  let queue: Pending[] = []
  let down: Reply | undefined
  let batches = true

  async function post(body: unknown): Promise<unknown> {
    if (down) return undefined
    try {
      const response = await fetch(url, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify(body),
        credentials: 'omit',
        redirect: 'error',
        signal: AbortSignal.timeout(timeoutMs),
      })
      return await response.json()
    } catch (error) {
      if (error instanceof SyntaxError) return undefined
      const timedOut = error instanceof DOMException && error.name === 'TimeoutError'
      down = { status: 'silent', message: timedOut ? 'it did not answer in time' : 'it could not be reached' }
      return undefined
    }
  }

  const wire = ({ id, method, params }: Pending) => ({ jsonrpc: '2.0', id, method, params })

  async function sendOne(pending: Pending) {
    const body = await post(wire(pending))
    pending.settle(body === undefined && down ? down : toReply(body, url))
  }

  async function sendBatch(batch: Pending[]) {
    if (batches && batch.length > 1) {
      const body = await post(batch.map(wire))
      if (Array.isArray(body) && body.length === batch.length) {
        for (const { id, settle } of batch)
          settle(
            toReply(
              body.find((item) => item?.id === id),
              url,
            ),
          )
        return
      }
      batches = false
    }
    await Promise.all(batch.map(sendOne))
  }

  function flush() {
    const waiting = queue
    queue = []
    for (let start = 0; start < waiting.length; start += maxBatch)
      void sendBatch(waiting.slice(start, start + maxBatch))
  }

  return {
    name,
    request: (method, params) =>
      new Promise((settle) => {
        if (queue.length === 0) queueMicrotask(flush)
        queue.push({ id: queue.length + 1, method, params, settle })
      }),
  }
}

/** A reply whose result does not fit the schema counts as silence. */
export function readReply<Value>(reply: Reply, schema: z.ZodType<Value>): Reply<Value> {
  if (reply.status !== 'ok') return reply
  const parsed = schema.safeParse(reply.value)
  return parsed.success ? { status: 'ok', value: parsed.data } : garbled
}
