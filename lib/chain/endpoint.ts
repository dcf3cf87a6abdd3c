import { z } from '../action/zod.ts'
import { withoutKeys } from './keys.ts'
import { openTransport, type Silence } from './transport.ts'

export type Reply<Value = unknown> =
  { status: 'ok'; value: Value } | { status: 'error'; code: number; message: string; data?: unknown } | Silence

/** `name` is safe to show and to journal. The URL, which may hold a key, never leaves this module. */
export type Endpoint = { name: string; request(method: string, params: unknown[]): Promise<Reply> }

type Pending = { id: number; method: string; params: unknown[]; settle(reply: Reply): void }

const envelope = z.object({
  id: z.unknown().optional(),
  result: z.unknown().optional(),
  error: z.object({ code: z.number(), message: z.string(), data: z.unknown().optional() }).nullish(),
})

const garbled: Silence = { status: 'silent', message: 'its reply could not be read' }

export function toReply(body: unknown, url: string): Reply {
  const { data } = envelope.safeParse(body)
  if (data?.error) return { status: 'error', ...data.error, message: withoutKeys(data.error.message, url) }
  return data?.result === undefined ? garbled : { status: 'ok', value: data.result }
}

export const isRateLimited = (reply: Reply) =>
  reply.status === 'error' &&
  reply.code !== 3 &&
  (reply.code === 429 || /rate.?limit|too many requests|request limit|per second/i.test(reply.message))

/** Rate-limited requests are tried again one by one, this far apart, for as long as the server keeps taking some. */
const retryGapMs = 100
const maxDroughtMs = 2000

/** Public RPCs take ten calls in a batch. Plain HTTP has only six connections, and mostly leads to one's own node. */
const batchSizeFor = (url: string) => (url.startsWith('https:') ? 10 : 50)

/** The servers that turned a batch away, so that only the first piece of work pays to find that out. */
const unbatched = new Set<string>()

export const takesBatches = (url: string) => !unbatched.has(url)
export const forgetHabits = (url: string) => void unbatched.delete(url)

const isInvalidRequest = (reply: Reply) => reply.status === 'error' && reply.code === -32600

const wire = ({ id, method, params }: Omit<Pending, 'settle'>) => ({ jsonrpc: '2.0', id, method, params })

/**
 * A client for one piece of work. Requests made together travel together, and a server that is
 * down, too slow or over its limit is not asked again, so it delays that work once and not at each step.
 */
export function openEndpoint(url: string, name: string, hasPeers: boolean): Endpoint {
  const post = openTransport(url, hasPeers)
  let queue: Pending[] = []
  let overLimit: Reply | undefined

  const replyIn = (posted: Awaited<ReturnType<typeof post>>) =>
    posted.status === 'posted' ? toReply(posted.body, url) : posted

  async function sendOne(pending: Pending) {
    pending.settle(replyIn(await post(wire(pending))))
  }

  async function sendBatch(batch: Pending[]) {
    if (batch.length === 1 || unbatched.has(url)) return void batch.map(sendOne)
    const posted = await post(batch.map(wire))
    const whole = replyIn(posted)
    if (posted.status !== 'posted' || isRateLimited(whole)) return void batch.map(({ settle }) => settle(whole))
    const items: { id?: unknown }[] = Array.isArray(posted.body) ? posted.body : []
    const replies = batch.map(({ id }) =>
      toReply(
        items.find((item) => item?.id === id),
        url,
      ),
    )
    const isTurnedAway = (reply: Reply) => reply.status === 'error' && reply.code !== 3 && /batch/i.test(reply.message)
    if (items.length === batch.length && !replies.some(isTurnedAway) && !replies.every(isInvalidRequest)) {
      return void batch.map(({ settle }, index) => settle(replies[index] ?? garbled))
    }
    // A reply that is not JSON says nothing of batches: it may be a gateway's error page.
    if (posted.body !== undefined) unbatched.add(url)
    for (const pending of batch) void sendOne(pending)
  }

  function flush() {
    const waiting = queue
    queue = []
    while (waiting.length > 0) void sendBatch(waiting.splice(0, batchSizeFor(url)))
  }

  function send(method: string, params: unknown[]): Promise<Reply> {
    return new Promise((settle) => {
      if (queue.length === 0) queueMicrotask(flush)
      queue.push({ id: queue.length + 1, method, params, settle })
    })
  }

  let lastRetry: Promise<unknown> = Promise.resolve()

  async function retry(method: string, params: unknown[], refusal: Reply): Promise<Reply> {
    for (let waited = 0; !overLimit && waited < maxDroughtMs; waited += retryGapMs) {
      await new Promise((resolve) => setTimeout(resolve, retryGapMs))
      const reply = await send(method, params)
      if (!isRateLimited(reply)) return reply
    }
    overLimit = refusal
    return refusal
  }

  /** It is only a hint, and a heavy one. It travels alone, and the server is not held to account for it. */
  async function askAside(method: string, params: unknown[]): Promise<Reply> {
    return replyIn(await openTransport(url, false)(wire({ id: 1, method, params })))
  }

  async function request(method: string, params: unknown[]): Promise<Reply> {
    if (method === 'eth_createAccessList') return askAside(method, params)
    const reply = overLimit ?? (await send(method, params))
    // The tracker repeats a broadcast itself, after it has checked the expiry.
    if (!isRateLimited(reply) || method === 'eth_sendRawTransaction') return reply
    const retried = lastRetry.then(() => retry(method, params, reply))
    lastRetry = retried
    return retried
  }

  return { name, request }
}

/** A reply whose result does not fit the schema counts as silence. */
export function readReply<Value>(reply: Reply, schema: z.ZodType<Value>): Reply<Value> {
  if (reply.status !== 'ok') return reply
  const parsed = schema.safeParse(reply.value)
  return parsed.success ? { status: 'ok', value: parsed.data } : garbled
}
