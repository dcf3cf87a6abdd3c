import { stringify } from '../action/json.ts'
import { quote } from '../action/parse.ts'
import { type Detail, Refusal } from '../action/refusal.ts'
import type { z } from '../action/zod.ts'
import type { Chain } from './chain.ts'
import { type Endpoint, openEndpoint, type Reply, readReply } from './endpoint.ts'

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
  const open = (url: string, index: number) => openEndpoint(url, `RPC ${index + 1} (${new URL(url).host})`)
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

export function unavailable({ name }: Chain, what: string, answers: Answer<unknown>[]): Refusal {
  const details = answers.flatMap((answer) =>
    answer.status === 'ok' ? [] : [{ label: answer.from, value: `No answer: ${describeFailure(answer)}` }],
  )
  return new Refusal('SIMULATION_UNAVAILABLE', `No RPC of ${name} answered when asked for ${what}.`, { details })
}

export function conflict({ name }: Chain, what: string, details: Detail[]): Refusal {
  return new Refusal('PROVIDER_CONFLICT', `The RPCs of ${name} disagree about ${what}.`, { details })
}

/** The one value that every answer gives. Silence is no disagreement. */
export function agree<Value>(chain: Chain, what: string, answers: Answer<Value>[]): Value {
  const said = answers.flatMap((answer) =>
    answer.status === 'ok' ? [{ label: answer.from, value: stringify(answer.value) }] : [],
  )
  if (new Set(said.map(({ value }) => value)).size > 1) throw conflict(chain, what, said)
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
  return code === 429 || /rate limit|too many requests|capacity|quota|unauthori[sz]ed|api key/i.test(message)
}
