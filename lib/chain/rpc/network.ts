import { type Address, type Hex, numberToHex } from 'viem'
import { stringify } from '../../core/action/json.ts'
import { bytes } from '../../core/action/primitives.ts'
import { hostWithoutKeys } from '../../core/action/redact.ts'
import { type Detail, Refusal } from '../../core/action/refusal.ts'
import type { z } from '../../core/action/zod.ts'
import type { Priority } from './budget.ts'
import { type Chain, isDevelopment } from './chain.ts'
import { type CallOptions, type Endpoint, openEndpoint } from './endpoint.ts'
import { hungRecently, isFailing, lacks, rateOf } from './health.ts'
import { memoize } from './memoize.ts'
import { describeFailure, isProviderFault, isRevert, type Reply, readReply } from './reply.ts'

/** All RPCs of a chain, for one operation. Replies are cached, so open a new Network to see newer state. */
export type Network = { chain: Chain; endpoints: Endpoint[] }

export type Answer<Value> = Reply<Value> & { from: string }

/** The SDK calls this itself, to read through the wallet. */
export function networkOver(chain: Chain, endpoints: Endpoint[]): Network {
  const withReplyCache = (endpoint: Endpoint) => ({ ...endpoint, request: memoize(endpoint.request) })
  return { chain, endpoints: endpoints.map(withReplyCache) }
}

/** It holds no API key. */
export const rpcName = (url: string, index: number) => `RPC ${index + 1} (${hostWithoutKeys(url)})`

export function openNetwork(chain: Chain, priority: Priority = 'review', isWanted?: () => boolean): Network {
  const options = { priority, isWanted, hasPeers: chain.rpcUrls.length > 1, mayLag: !isDevelopment(chain) }
  const open = (url: string, index: number) => openEndpoint(url, rpcName(url, index), options)
  return networkOver(chain, chain.rpcUrls.map(open))
}

async function ask<Value>(
  { name, request }: Endpoint,
  method: string,
  params: unknown[],
  schema: z.ZodType<Value>,
  options?: CallOptions,
): Promise<Answer<Value>> {
  return { ...readReply(await request(method, params, options), schema), from: name }
}

export function askAll<Value>(
  { endpoints }: Network,
  method: string,
  params: unknown[],
  schema: z.ZodType<Value>,
  options?: CallOptions,
): Promise<Answer<Value>[]> {
  return Promise.all(endpoints.map((endpoint) => ask(endpoint, method, params, schema, options)))
}

const isDoubtful = ({ health }: Endpoint, method: string) =>
  isFailing(health) || hungRecently(health) || lacks(health, method)

/** The RPCs that are likely to answer come first. The sort is stable, so the given order decides the rest. */
export const likelyFirst = (endpoints: Endpoint[], method: string) =>
  endpoints.toSorted((a, b) => Number(isDoubtful(a, method)) - Number(isDoubtful(b, method)))

/** An RPC with no known limit counts as taking this many calls a second. */
const ampleRate = 20

/**
 * Returns a function that asks one RPC after another until one has a result or a revert, and gives what each of them
 * said. It is for answers that check themselves, such as proofs. The calls are shared out by each RPC's rate.
 */
export function anyOf(endpoints: Endpoint[]) {
  const asked = new Map<Endpoint, number>()
  const loadOf = (endpoint: Endpoint) => ((asked.get(endpoint) ?? 0) + 1) / (rateOf(endpoint.health) ?? ampleRate)
  return async function askAny<Value>(
    method: string,
    params: unknown[],
    schema: z.ZodType<Value>,
    { skips, ...options }: CallOptions & { skips?(endpoint: Endpoint): boolean } = {},
  ): Promise<Answer<Value>[]> {
    const answers: Answer<Value>[] = []
    const leastLoadedFirst = endpoints.toSorted((a, b) => loadOf(a) - loadOf(b))
    for (const endpoint of likelyFirst(leastLoadedFirst, method)) {
      if (skips?.(endpoint)) continue
      asked.set(endpoint, (asked.get(endpoint) ?? 0) + 1)
      const answer = await ask(endpoint, method, params, schema, options)
      answers.push(answer)
      if (answer.status === 'ok' || isRevert(answer)) break
    }
    return answers
  }
}

export function valuesOf<Value>(answers: Answer<Value>[]): Value[] {
  return answers.flatMap((answer) => (answer.status === 'ok' ? [answer.value] : []))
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

/** One line for each RPC, with its answer or the reason why it gave none. */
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

/** Returns the value that all answering RPCs gave. Throws if they disagree, or if none answered. */
export function agree<Value>(chain: Chain, what: string, answers: Answer<Value>[]): Value {
  if (new Set(valuesOf(answers).map(stringify)).size > 1) {
    const brief = (value: Value) => describeValue(value).slice(0, 2000)
    throw conflict(`The RPCs of ${chain.name} disagree about ${what}.`, mapAnswers(answers, brief))
  }
  for (const answer of answers) if (answer.status === 'ok') return answer.value
  throw unavailable(chain, what, answers)
}

/**
 * Asks each RPC in turn, in the owner's order, until one gives a result or a revert. If none does, the reply is the
 * first error that is about the call itself. No signature may rely on such a single answer.
 */
export async function askFirst({ endpoints }: Network, method: string, params: unknown[]): Promise<Reply> {
  const failures: Reply[] = []
  for (const endpoint of likelyFirst(endpoints, method)) {
    const reply = await endpoint.request(method, params)
    // The next RPC's reply would be as large.
    if (reply.status === 'ok' || isRevert(reply) || (reply.status === 'silent' && reply.cause === 'size')) return reply
    failures.push(reply)
  }
  const errors = failures.filter(({ status }) => status === 'error')
  const none: Reply = { status: 'silent', message: 'the chain has no RPC' }
  return errors.find((error) => !isProviderFault(error)) ?? errors[0] ?? failures[0] ?? none
}

/** Turns the error that reports a revert into an empty result. */
export const withReverts = (answer: Answer<Hex>): Answer<Hex> =>
  isRevert(answer) ? { status: 'ok', value: '0x', from: answer.from } : answer

type CallRequest = { to: Address; data: Hex; gas?: Hex; block: number; overrides?: object }

/** The result of an eth_call, on which every RPC that answers must agree. It is empty if the call reverts. */
export async function agreedCall(
  network: Network,
  what: string,
  { block, overrides, ...call }: CallRequest,
): Promise<Hex> {
  const params = [call, numberToHex(block), ...(overrides ? [overrides] : [])]
  return agree(network.chain, what, (await askAll(network, 'eth_call', params, bytes)).map(withReverts))
}
