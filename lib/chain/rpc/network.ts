import { type Address, type Hex, numberToHex } from 'viem'
import { stringify } from '../../core/action/json.ts'
import { quote } from '../../core/action/parse.ts'
import { bytes } from '../../core/action/primitives.ts'
import { hostWithoutKeys } from '../../core/action/redact.ts'
import { type Detail, Refusal } from '../../core/action/refusal.ts'
import type { z } from '../../core/action/zod.ts'
import type { Chain } from './chain.ts'
import { type Endpoint, isRateLimited, openEndpoint, type Reply, readReply } from './endpoint.ts'
import { memoize } from './memoize.ts'

/** All RPCs of a chain, for one operation. Replies are cached, so open a new Network to see newer state. */
export type Network = { chain: Chain; endpoints: Endpoint[] }

export type Answer<Value> = Reply<Value> & { from: string }

const withReplyCache = ({ name, request }: Endpoint): Endpoint => ({ name, request: memoize(request) })

/** `given` replaces the chain's own RPCs. The SDK uses it to read through the wallet. */
export function openNetwork(chain: Chain, given?: Endpoint[]): Network {
  const open = (url: string, index: number) =>
    openEndpoint(url, `RPC ${index + 1} (${hostWithoutKeys(url)})`, chain.rpcUrls.length > 1)
  return { chain, endpoints: (given ?? chain.rpcUrls.map(open)).map(withReplyCache) }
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

/** Asks each RPC in turn until one gives a result or a real error. No signature may rely on such a single answer. */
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

const revertMessage = /revert|evm error|invalid opcode|invalid jump|out of gas|write protection|stack underflow/i

/** Nodes report a reverted call as an error, each in different words. This turns such an error into an empty result. */
export function withReverts(answer: Answer<Hex>): Answer<Hex> {
  const reverted = answer.status === 'error' && (answer.code === 3 || revertMessage.test(answer.message))
  return reverted ? { status: 'ok', value: '0x', from: answer.from } : answer
}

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
