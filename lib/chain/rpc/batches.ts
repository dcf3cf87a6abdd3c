import { type Permit, type Priority, takePermit } from './budget.ts'
import { batchSizeOf, healthOf, learn } from './health.ts'
import { isBatchRefusal, isThrottled, isTransient, type Reply, type Silence, toReply } from './reply.ts'
import { type Posted, wholeReplyOf } from './transport.ts'

// Packs calls into JSON-RPC batches of a size that the RPC takes, and sends each when the RPC's budget allows.

/** An RPC may fail a whole batch over one call that it does not serve. Each call is then sent again as `isSingle`. */
type Call = { method: string; params: unknown[]; isSingle: boolean; resolve(reply: Reply): void }

export type Send = (method: string, params: unknown[]) => Promise<Reply>

const busy: Silence = { status: 'silent', cause: 'busy', message: 'too many reads are waiting for it' }

const isInvalidRequest = (reply: Reply) => reply.status === 'error' && reply.code === -32600

/** Calls made in the same tick share a batch. */
export function openBatches(url: string, priority: Priority, post: (body: unknown) => Promise<Posted | Silence>): Send {
  const health = healthOf(url)
  // Public RPCs accept ten calls in a batch. Plain HTTP is usually the owner's node, and allows only six connections.
  const batchSize = () => batchSizeOf(health) ?? (url.startsWith('https:') ? 10 : 50)
  const queue: Call[] = []
  let isFlushing = false

  /** The reply to each call, or else the one reply with which the RPC turned the whole batch down. */
  async function repliesTo(batch: Call[]): Promise<Reply[] | Reply> {
    const payloads = batch.map(({ method, params }, index) => ({ jsonrpc: '2.0', id: index + 1, method, params }))
    const posted = await post(batch.length === 1 ? payloads[0] : payloads)
    const whole = posted.status === 'posted' ? wholeReplyOf(posted, url) : posted
    if (batch.length === 1 || posted.status !== 'posted' || isThrottled(whole)) return batch.map(() => whole)
    const items: { id?: unknown }[] = Array.isArray(posted.body) ? posted.body : []
    if (items.length !== batch.length) return items.length === 1 ? toReply(items[0], url) : whole
    const itemFor = (id: number) => items.find((item) => item?.id === id)
    const replies = payloads.map(({ id }) => toReply(itemFor(id), url))
    return replies.find(isBatchRefusal) ?? (replies.every(isInvalidRequest) && replies[0] ? replies[0] : replies)
  }

  async function sendApart(batch: Call[], refusal: Reply): Promise<void> {
    // Three is the smallest limit that is common.
    const shrink = () => learn(health, 'batchSize', Math.min(batchSize(), batch.length > 3 ? 3 : 1))
    if (isBatchRefusal(refusal) || isInvalidRequest(refusal)) {
      shrink()
      return batch.forEach(enqueue)
    }
    async function sendSingly({ method, params, resolve }: Call) {
      const reply = await send(method, params, true)
      resolve(reply)
      return reply
    }
    const replies = await Promise.all(batch.map(sendSingly))
    // A gateway's error page for a passing fault does not show a limit.
    if (!isTransient(refusal) && replies.every(({ status }) => status === 'ok')) shrink()
  }

  async function sendBatch(batch: Call[], permit: Permit): Promise<void> {
    const replies = await repliesTo(batch)
    permit.release(
      Array.isArray(replies) ? replies.filter((reply, at) => isThrottled(reply, batch[at]?.method)).length : 0,
    )
    if (!Array.isArray(replies)) return sendApart(batch, replies)
    for (const [index, reply] of replies.entries()) batch[index]?.resolve(reply)
  }

  function nextSize(): number {
    const single = queue.findIndex(({ isSingle }) => isSingle)
    return Math.min(batchSize(), single < 0 ? queue.length : Math.max(1, single))
  }

  async function flush(): Promise<void> {
    while (queue.length > 0) {
      const permit = await takePermit(url, priority, nextSize)
      if (permit) void sendBatch(queue.splice(0, permit.count), permit)
      else for (const { resolve } of queue.splice(0)) resolve(busy)
    }
    isFlushing = false
  }

  function enqueue(call: Call): void {
    queue.push(call)
    if (!isFlushing) queueMicrotask(flush)
    isFlushing = true
  }

  function send(method: string, params: unknown[], isSingle = false): Promise<Reply> {
    return new Promise((resolve) => enqueue({ method, params, isSingle, resolve }))
  }

  return send
}
