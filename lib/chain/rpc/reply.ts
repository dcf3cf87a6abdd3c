import { quote } from '../../core/action/parse.ts'
import { apiKeyRedactor, redactData } from '../../core/action/redact.ts'
import { z } from '../../core/action/zod.ts'

// What an RPC answered to one call, and what kind of failure that is. Error codes differ between providers, so the
// kinds are mostly told by their messages.

/** The RPC gave no readable answer, so the request may or may not have reached it. */
export type Silence = {
  status: 'silent'
  message: string
  cause?: 'timeout' | 'connection' | 'size' | 'busy' | 'refused' | 'rate'
}

export type Reply<Value = unknown> =
  { status: 'ok'; value: Value } | { status: 'error'; code: number; message: string; data?: unknown } | Silence

const envelope = z.object({
  id: z.unknown().optional(),
  result: z.unknown().optional(),
  error: z.object({ code: z.number(), message: z.string(), data: z.unknown().optional() }).nullish(),
})

export const unreadable: Silence = { status: 'silent', message: 'its reply could not be read' }

export function toReply(body: unknown, url: string): Reply {
  const { data } = envelope.safeParse(body)
  if (data?.error) {
    const { code, message, data: details } = data.error
    const redact = apiKeyRedactor(url)
    return { status: 'error', code, message: redact(message), data: redactData(details, redact) }
  }
  return data?.result === undefined ? unreadable : { status: 'ok', value: data.result }
}

/** Parses a reply's result. A result that does not fit the schema is treated as no answer. */
export function readReply<Value>(reply: Reply, schema: z.ZodType<Value>): Reply<Value> {
  if (reply.status !== 'ok') return reply
  const parsed = schema.safeParse(reply.value)
  return parsed.success ? { status: 'ok', value: parsed.data } : unreadable
}

export function describeFailure(reply: Exclude<Reply, { status: 'ok' }>): string {
  return reply.status === 'error' ? `it replied ${quote(reply.message, 200)}` : reply.message
}

const revertWords = /revert|evm error|invalid opcode|invalid jump|out of gas|write protection|stack underflow/i

/** Nodes report a reverted call as an error, each in different words. */
export const isRevert = (reply: Reply) =>
  reply.status === 'error' && (reply.code === 3 || revertWords.test(reply.message))

/** A contract chooses the words of its revert, so a revert is never taken for a fault of the RPC. */
const errorOf =
  (words: RegExp, ...codes: number[]) =>
  (reply: Reply) =>
    reply.status === 'error' && !isRevert(reply) && (codes.includes(reply.code) || words.test(reply.message))

const isOverRate = errorOf(/rate.?limit|rate exceeded|too many request|request limit|per second/i, 429)
const isOverSomeLimit = errorOf(/limit exceeded/i)

/** For eth_getLogs, an unnamed limit is the one on the size of the reply. */
export const isThrottled = (reply: Reply, method?: string) =>
  (reply.status === 'silent' && reply.cause === 'rate') ||
  isOverRate(reply) ||
  (method !== 'eth_getLogs' && reply.status === 'error' && reply.code === -32005 && isOverSomeLimit(reply))

export const isMissingMethod = errorOf(
  /unsupported (rpc )?method|(method .*|\beth_\w+ is )(not (found|supported|available|allowed)|does not exist)/i,
  -32601,
)

const lagWords = [
  /(header|block)( for hash| \S+)? not found|unknown block|block (is )?out of range/,
  /no state (found|available) for block|missing trie node|unfinalized data/,
  /(ahead of|after|beyond) (the )?(last|latest|current|head)/,
]

/** The backend that took the call does not have the block yet. Behind a load balancer, the next one may. */
export const isBehind = errorOf(new RegExp(lagWords.map(({ source }) => source).join('|'), 'i'))

/** A backend that lacks the account's last transaction turns its next one down in these words. */
export const mayBeEarly = errorOf(/nonce too high|insufficient funds/i)

/** reth by default proves only its newest block. */
export const isOutsideProofWindow = errorOf(/proof window/i)

export const isBatchRefusal = errorOf(/batch/i)

const isServerFault = errorOf(
  /time.?out|timed out|temporar|try again|please retry|bad gateway|no backend|unavailable|overloaded/i,
)

const isInternalError = errorOf(/internal (server )?error/i, -32603)

/** The same call may well succeed a moment later. */
export const isTransient = (reply: Reply) =>
  isServerFault(reply) ||
  isInternalError(reply) ||
  (reply.status === 'silent' && (reply.cause === 'connection' || reply.cause === undefined))

const isLockedOut = errorOf(/capacity|quota|unauthori[sz]ed|api key|free (plan|tier)|personal token/i)

/** The error is about the RPC itself, and says nothing of the call. */
export const isProviderFault = (reply: Reply) =>
  [isThrottled, isLockedOut, isServerFault, isBehind].some((is) => is(reply))
