import { isAgent } from '../../core/action/agent.ts'
import { parse, quote, requireRequestSize } from '../../core/action/parse.ts'
import { mustBe } from '../../core/action/primitives.ts'
import { toErrorJson } from '../../core/action/refusal.ts'
import { codes, invalidParams, RpcError } from '../../core/action/rpc-error.ts'
import { z } from '../../core/action/zod.ts'
import { maxDepth } from '../../core/decode/eip712/json.ts'
import type { Page } from '../../signing/queue/questions.ts'
import { read } from '../../storage/database.ts'
import { connectionOf } from '../../storage/settings/sites.ts'
import { agentMethods, onChosenChain } from './methods/agents.ts'
import { bundleMethods } from './methods/bundles.ts'
import { chainMethods } from './methods/chains.ts'
import { countersignMethods } from './methods/countersign.ts'
import { developmentMethods } from './methods/development.ts'
import { messageMethods } from './methods/messages.ts'
import { permissionMethods } from './methods/permissions.ts'
import { readMethods } from './methods/reads.ts'
import { agentSubscriptionMethods, subscriptionMethods } from './methods/subscriptions.ts'
import { transactionMethods } from './methods/transactions.ts'

const sharedMethods = {
  ...readMethods,
  ...messageMethods,
  ...transactionMethods,
  ...bundleMethods,
  ...countersignMethods,
}
const forSites = new Map(
  Object.entries({ ...sharedMethods, ...permissionMethods, ...chainMethods, ...subscriptionMethods }),
)
const forAgents = new Map(
  Object.entries({ ...sharedMethods, ...agentMethods, ...developmentMethods, ...agentSubscriptionMethods }),
)

const envelope = z.object({ method: z.string(mustBe('a string')).max(256), params: z.unknown().optional() })

function isTooDeep(value: unknown, allowed: number): boolean {
  if (typeof value !== 'object' || value === null) return false
  return allowed === 0 || Object.values(value).some((child) => isTooDeep(child, allowed - 1))
}

function parseRequest(json: string) {
  requireRequestSize(json)
  const { method, params } = parse(envelope, JSON.parse(json), 'request')
  // The list of params and each param add two levels, so typed data has the same limit as an object and as text.
  if (isTooDeep(params, maxDepth + 2)) throw invalidParams(`params: must be nested at most ${maxDepth} deep`)
  return { method, params: params ?? [] }
}

/** A site's call comes from a `page`. An agent's comes with the chain that its client last switched to. */
type Source = { page?: Page; chosenChain?: number }

/** Answers one request, given as JSON text. No method here can approve a review or send an owner message. */
export async function handle(requester: string, callId: string, json: string, source: Source = {}): Promise<unknown> {
  const { page, chosenChain } = source
  const { method: name, params } = parseRequest(json)
  const method = (isAgent(requester) ? forAgents : forSites).get(name)
  if (!method) throw new RpcError(codes.unsupportedMethod, `Countersign does not support the method ${quote(name)}.`)
  const connection = await read((reader) => connectionOf(reader, requester))
  const caller = { ...connection, requester, callId, page }
  return (await method(isAgent(requester) ? onChosenChain(caller, chosenChain) : caller, params)) ?? null
}

/** Puts a handler's result or error into the form in which it is sent back. */
export const replyOf = (handling: Promise<unknown>) =>
  handling.then(
    (result) => ({ result }),
    (error) => ({ error: toErrorJson(error) }),
  )
