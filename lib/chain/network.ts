import { stringify } from '../action/json.ts'
import { quote } from '../action/parse.ts'
import { type Detail, Refusal } from '../action/refusal.ts'
import type { z } from '../action/zod.ts'
import type { Chain } from './chain.ts'
import { type Endpoint, isRateLimited, openEndpoint, type Reply, readReply } from './endpoint.ts'

/** Every RPC of a chain, for one piece of work. A repeated question gets its first answer, so open a new one to look again. */
export type Network = { chain: Chain; endpoints: Endpoint[] }

export type Answer<Value> = Reply<Value> & { from: string }

function remembering(endpoint: Endpoint): Endpoint {
  const replies = new Map<string, Promise<Reply>>()
  return {
    name: endpoint.name,
    request(method, params) {
      const key = stringify([method, params])
      const reply = replies.get(key) ?? endpoint.request(method, params)
      replies.set(key, reply)
      return reply
    },
  }
}

/** `given` takes the place of the chain's own RPCs, for a builder that reads through the wallet. */
export function openNetwork(chain: Chain, given?: Endpoint[]): Network {
  const open = (url: string, index: number) =>
    openEndpoint(url, `RPC ${index + 1} (${new URL(url).host})`, chain.rpcUrls.length > 1)
  return { chain, endpoints: (given ?? chain.rpcUrls.map(open)).map(remembering) }
}

export function askAll<Value>(
  { endpoints }: Network,
  method: string,
  params: unknown[],
  schema: z.ZodType<Value>,
): Promise<Answer<Value>[]> {
  return Promise.all(
    endpoints.map(async ({ name, request }) => ({ ...readReply(await request(method, params), schema), from: name })),
  )
}

export function valuesOf<Value>(answers: Answer<Value>[]): Value[] {
  return answers.flatMap((answer) => (answer.status === 'ok' ? [answer.value] : []))
}

export function describeFailure(reply: Exclude<Reply, { status: 'ok' }>): string {
  return reply.status === 'error' ? `it replied ${quote(reply.message, 200)}` : reply.message
}

export function mapAnswers<From, To>(answers: Answer<From>[], change: (value: From) => To): Answer<To>[] {
  return answers.map((answer) => (answer.status === 'ok' ? { ...answer, value: change(answer.value) } : answer))
}

function describeValue(value: unknown): string {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return stringify(value).replaceAll('"', '')
  return Object.entries(value)
    .flatMap(([name, part]) => (part === undefined ? [] : [`${name}: ${describeValue(part)}`]))
    .join('\n')
}

/** Who said what. */
export function detailsOf(answers: Answer<string>[]): Detail[] {
  return answers.map((answer) => ({
    label: answer.from,
    value: answer.status === 'ok' ? answer.value : `No answer: ${describeFailure(answer)}`,
  }))
}

export function unavailable({ name }: Chain, what: string, answers: Answer<unknown>[]): Refusal {
  const details = detailsOf(answers.filter((answer) => answer.status !== 'ok'))
  return new Refusal('SIMULATION_UNAVAILABLE', `No RPC of ${name} answered when asked for ${what}.`, { details })
}

export const conflict = (message: string, said: Answer<string>[]) =>
  new Refusal('PROVIDER_CONFLICT', message, { details: detailsOf(said) })

/** The one value that every answer gives. Silence is no disagreement. */
export function agree<Value>(chain: Chain, what: string, answers: Answer<Value>[]): Value {
  if (new Set(valuesOf(answers).map(stringify)).size > 1) {
    const brief = (value: Value) => describeValue(value).slice(0, 2000)
    throw conflict(`The RPCs of ${chain.name} disagree about ${what}.`, mapAnswers(answers, brief))
  }
  for (const answer of answers) if (answer.status === 'ok') return answer.value
  throw unavailable(chain, what, answers)
}

/** For what no signature rests on. Asks each RPC in turn until one replies, be it with an error. */
export async function askFirst({ endpoints }: Network, method: string, params: unknown[]): Promise<Reply> {
  let reply: Reply = { status: 'silent', message: 'the chain has no RPC' }
  for (const endpoint of endpoints) {
    reply = await endpoint.request(method, params)
    if (reply.status === 'ok' || (reply.status === 'error' && !isOverloaded(reply))) break
  }
  return reply
}

export function isOverloaded({ code, message }: { code: number; message: string }): boolean {
  return isRateLimited({ status: 'error', code, message }) || /capacity|quota|unauthori[sz]ed|api key/i.test(message)
}
