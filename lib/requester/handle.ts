import { isAgent } from '../action/agent.ts'
import { parse, quote } from '../action/parse.ts'
import { mustBe } from '../action/primitives.ts'
import { requireRequestSize } from '../action/request-size.ts'
import { codes, invalidParams, RpcError } from '../action/rpc-error.ts'
import { z } from '../action/zod.ts'
import { maxDepth } from '../decode/eip712/json.ts'
import { connectionOf } from '../settings/sites.ts'
import { read } from '../store/database.ts'
import { agentMethods, onChosenChain } from './methods/agents.ts'
import { bundleMethods } from './methods/bundles.ts'
import { chainMethods } from './methods/chains.ts'
import { countersignMethods } from './methods/countersign.ts'
import { messageMethods } from './methods/messages.ts'
import { permissionMethods } from './methods/permissions.ts'
import { readMethods } from './methods/reads.ts'
import { transactionMethods } from './methods/transactions.ts'

const common = {
  ...readMethods,
  ...messageMethods,
  ...transactionMethods,
  ...bundleMethods,
  ...countersignMethods,
}
const forSites = new Map(Object.entries({ ...common, ...permissionMethods, ...chainMethods }))
const forAgents = new Map(Object.entries({ ...common, ...agentMethods }))

const envelope = z.object({ method: z.string(mustBe('a string')).max(256), params: z.unknown().optional() })

function isTooDeep(value: unknown, allowed: number): boolean {
  if (typeof value !== 'object' || value === null) return false
  return allowed === 0 || Object.values(value).some((child) => isTooDeep(child, allowed - 1))
}

function parseRequest(json: string) {
  requireRequestSize(json)
  const { method, params } = parse(envelope, JSON.parse(json), 'request')
  // Depth counts from the members of each param, as it does for typed data that is given as text.
  if (isTooDeep(params, maxDepth + 2)) throw invalidParams(`params: must be nested at most ${maxDepth} deep`)
  return { method, params: params ?? [] }
}

/**
 * Answers one request, given as JSON text. Nothing here can approve, or reach an owner's message.
 * `chosenChain` is the one that an agent's client has switched to.
 */
export async function handle(requester: string, request: string, json: string, chosenChain?: number): Promise<unknown> {
  const { method: name, params } = parseRequest(json)
  const method = (isAgent(requester) ? forAgents : forSites).get(name)
  if (!method) throw new RpcError(codes.unsupportedMethod, `Countersign does not support the method ${quote(name)}.`)
  const connection = await read((reader) => connectionOf(reader, requester))
  const caller = { ...connection, requester, request }
  return (await method(isAgent(requester) ? onChosenChain(caller, chosenChain) : caller, params)) ?? null
}
