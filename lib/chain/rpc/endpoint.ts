import { apiKeyRedactor, redactData } from '../../core/action/redact.ts'
import { z } from '../../core/action/zod.ts'
import { noteBatchRejected, noteTimeout, takesBatches, timedOutRecently } from './health.ts'

/** The RPC gave no readable answer, so the request may or may not have reached it. */
type Silence = { status: 'silent'; message: string }

/** `body` is undefined if it is not JSON. */
type Posted = { status: 'posted'; body: unknown }

const timeoutMs = 8000
/** An RPC that timed out recently gets this timeout, so that it does not delay every review by the full one. */
const shortTimeoutMs = 1500
/** Time spent waiting for an RPC's earlier answers is deducted from its timeout, down to this minimum. */
const minTimeoutMs = 3000

const tooManyRequests = { error: { code: 429, message: 'Too many requests' } }

/**
 * Posts JSON to one RPC. After one post fails, later posts on this transport fail at once. Timeouts are shortened only
 * if the chain has other RPCs (`hasPeers`), because giving up early on the only RPC gains nothing.
 */
function openTransport(url: string, hasPeers: boolean): (body: unknown) => Promise<Posted | Silence> {
  let failure: Silence | undefined
  const isSlow = hasPeers && timedOutRecently(url)
  let waitedMs = 0
  const nextTimeoutMs = () => (isSlow ? shortTimeoutMs : Math.max(minTimeoutMs, timeoutMs - (hasPeers ? waitedMs : 0)))
  return async (body) => {
    if (failure) return failure
    const [sentAt, before] = [Date.now(), waitedMs]
    try {
      const response = await fetch(url, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify(body),
        credentials: 'omit',
        redirect: 'error',
        signal: AbortSignal.timeout(nextTimeoutMs()),
      })
      waitedMs = Math.max(waitedMs, before + Date.now() - sentAt)
      return { status: 'posted', body: response.status === 429 ? tooManyRequests : await response.json() }
    } catch (error) {
      if (error instanceof SyntaxError) return { status: 'posted', body: undefined }
      const timedOut = error instanceof DOMException && error.name === 'TimeoutError'
      if (timedOut && hasPeers && !isSlow) noteTimeout(url)
      failure ??= { status: 'silent', message: timedOut ? 'it did not answer in time' : 'it could not be reached' }
      return failure
    }
  }
}

export type Reply<Value = unknown> =
  { status: 'ok'; value: Value } | { status: 'error'; code: number; message: string; data?: unknown } | Silence

/** `name` is safe to show and to journal. The URL, which may hold a key, never leaves this module. */
export type Endpoint = { name: string; request(method: string, params: unknown[]): Promise<Reply> }

type QueuedRequest = { id: number; method: string; params: unknown[]; resolve(reply: Reply): void }

const envelope = z.object({
  id: z.unknown().optional(),
  result: z.unknown().optional(),
  error: z.object({ code: z.number(), message: z.string(), data: z.unknown().optional() }).nullish(),
})

const unreadable: Silence = { status: 'silent', message: 'its reply could not be read' }

export function toReply(body: unknown, url: string): Reply {
  const { data } = envelope.safeParse(body)
  if (data?.error) {
    const { code, message, data: details } = data.error
    const redact = apiKeyRedactor(url)
    return { status: 'error', code, message: redact(message), data: redactData(details, redact) }
  }
  return data?.result === undefined ? unreadable : { status: 'ok', value: data.result }
}

export const isRateLimited = (reply: Reply) =>
  reply.status === 'error' &&
  reply.code !== 3 &&
  (reply.code === 429 || /rate.?limit|too many requests|request limit|per second/i.test(reply.message))

/** Rate-limited requests are retried one at a time, this far apart, until one has been refused for `maxRetryMs`. */
const retryGapMs = 100
const maxRetryMs = 2000

/** Public RPCs accept ten calls in a batch. Plain HTTP is usually the owner's node, and allows only six connections. */
const batchSizeFor = (url: string) => (url.startsWith('https:') ? 10 : 50)

const isInvalidRequest = (reply: Reply) => reply.status === 'error' && reply.code === -32600

const toPayload = ({ id, method, params }: Omit<QueuedRequest, 'resolve'>) => ({ jsonrpc: '2.0', id, method, params })

/**
 * A JSON-RPC client for one operation, such as a review. Requests made in the same tick are sent as a batch. An RPC
 * that is down, too slow or over its rate limit is not asked again, so it delays the operation only once.
 */
export function openEndpoint(url: string, name: string, hasPeers: boolean): Endpoint {
  const post = openTransport(url, hasPeers)
  let queue: QueuedRequest[] = []
  let overLimit: Reply | undefined

  const replyIn = (posted: Awaited<ReturnType<typeof post>>) =>
    posted.status === 'posted' ? toReply(posted.body, url) : posted

  async function sendOne(pending: QueuedRequest) {
    pending.resolve(replyIn(await post(toPayload(pending))))
  }

  async function sendBatch(batch: QueuedRequest[]) {
    if (batch.length === 1 || !takesBatches(url)) return void batch.map(sendOne)
    const posted = await post(batch.map(toPayload))
    const whole = replyIn(posted)
    if (posted.status !== 'posted' || isRateLimited(whole)) return void batch.map(({ resolve }) => resolve(whole))
    const items: { id?: unknown }[] = Array.isArray(posted.body) ? posted.body : []
    const itemFor = (id: number) => items.find((item) => item?.id === id)
    const replies = batch.map(({ id }) => toReply(itemFor(id), url))
    const rejectsBatch = (reply: Reply) => reply.status === 'error' && reply.code !== 3 && /batch/i.test(reply.message)
    if (items.length === batch.length && !replies.some(rejectsBatch) && !replies.every(isInvalidRequest)) {
      return void batch.map(({ resolve }, index) => resolve(replies[index] ?? unreadable))
    }
    // A reply that is not JSON may be a gateway's error page, so it does not show that the RPC rejects batches.
    if (posted.body !== undefined) noteBatchRejected(url)
    for (const pending of batch) void sendOne(pending)
  }

  function flush() {
    const waiting = queue
    queue = []
    while (waiting.length > 0) void sendBatch(waiting.splice(0, batchSizeFor(url)))
  }

  function send(method: string, params: unknown[]): Promise<Reply> {
    return new Promise((resolve) => {
      if (queue.length === 0) queueMicrotask(flush)
      queue.push({ id: queue.length + 1, method, params, resolve })
    })
  }

  let lastRetry: Promise<unknown> = Promise.resolve()

  async function retry(method: string, params: unknown[], refusal: Reply): Promise<Reply> {
    for (let waited = 0; !overLimit && waited < maxRetryMs; waited += retryGapMs) {
      await new Promise((done) => setTimeout(done, retryGapMs))
      const reply = await send(method, params)
      if (!isRateLimited(reply)) return reply
    }
    overLimit = refusal
    return refusal
  }

  /** Uses a separate transport, so that a slow optional request neither delays a batch nor marks the RPC as down. */
  async function sendAlone(method: string, params: unknown[]): Promise<Reply> {
    return replyIn(await openTransport(url, false)(toPayload({ id: 1, method, params })))
  }

  async function request(method: string, params: unknown[]): Promise<Reply> {
    if (method === 'eth_createAccessList') return sendAlone(method, params)
    const reply = overLimit ?? (await send(method, params))
    // A broadcast is not retried here, because the delivery tracker must check the action's expiry before it resends.
    if (!isRateLimited(reply) || method === 'eth_sendRawTransaction') return reply
    const retried = lastRetry.then(() => retry(method, params, reply))
    lastRetry = retried
    return retried
  }

  return { name, request }
}

/** Parses a reply's result. A result that does not fit the schema is treated as no answer. */
export function readReply<Value>(reply: Reply, schema: z.ZodType<Value>): Reply<Value> {
  if (reply.status !== 'ok') return reply
  const parsed = schema.safeParse(reply.value)
  return parsed.success ? { status: 'ok', value: parsed.data } : unreadable
}
