import type { Hex } from 'viem'
import { agentName, requesterOf } from '../../core/action/agent.ts'
import { parse, quote } from '../../core/action/parse.ts'
import { bytes32, chainId } from '../../core/action/primitives.ts'
import { codes, RpcError } from '../../core/action/rpc-error.ts'
import { z } from '../../core/action/zod.ts'
import { extensionVersion } from '../../platform/runtime.ts'
import { withdrawRequest } from '../../signing/endings.ts'
import { answer, ask, openQuestions, questionOf, rejection } from '../../signing/queue/questions.ts'
import { read } from '../../storage/database.ts'
import type { AgentRow } from '../../storage/schema.ts'
import { findAgent, holderOf, requireRoomFor } from '../../storage/settings/agents.ts'
import { handle } from '../requester/handle.ts'
import { admitAgent } from './agent-use.ts'
import { waitingToPair } from './memory.ts'
import { wireVersion } from './wire.ts'

// Handles every request that a program can make on the socket. None of them can reach an owner message.

function isJson(text: string): boolean {
  try {
    JSON.parse(text)
    return true
  } catch {
    return false
  }
}

const jsonText = z.string().refine(isJson, 'must be JSON')
const envelope = z.strictObject({ version: z.literal(wireVersion), key: z.string().regex(/^[0-9a-f]{32}$/) })

const lineSchema = z.discriminatedUnion('type', [
  envelope.extend({
    type: z.literal('request'),
    agent: agentName,
    credential: bytes32,
    chain: chainId.optional(),
    json: jsonText,
  }),
  envelope.extend({ type: z.literal('pair'), agent: agentName, credential_hash: bytes32 }),
  envelope.extend({ type: z.literal('version') }),
])

export type ParsedRequest = z.output<typeof lineSchema>

export function parseLine(text: string): ParsedRequest {
  const line = JSON.parse(parse(jsonText, text, 'line'))
  if (typeof line?.version === 'number' && line.version !== wireVersion) {
    const message = 'The countersign command and the extension are of different versions. Update the older one.'
    throw new RpcError(codes.invalidRequest, message)
  }
  return parse(lineSchema, line, 'line')
}

/** A wrong name and a wrong credential get the same error, so that a program cannot discover names by guessing. */
async function authenticate({ agent, credential }: Extract<ParsedRequest, { type: 'request' }>): Promise<AgentRow> {
  const holder = await read((reader) => holderOf(reader, agent, credential))
  if (holder) return holder
  const message = `The agent ${quote(agent)} is not paired, or was revoked. Run: countersign pair ${agent}`
  throw new RpcError(codes.unauthorized, message)
}

export async function answerRequest(asked: ParsedRequest): Promise<unknown> {
  if (asked.type === 'version') return extensionVersion()
  if (asked.type === 'pair') return askToPair(asked.agent, asked.credential_hash, asked.key)
  await admitAgent(await authenticate(asked), asked.key, asked.json)
  return handle(requesterOf(asked.agent), asked.key, asked.json, { chosenChain: asked.chain })
}

/** A client that only disconnected may reconnect for its review, so the review stays. A request to pair does not. */
export async function abandon(asked: ParsedRequest, how: 'withdrawn' | 'gone'): Promise<void> {
  if (asked.type === 'pair') await withdrawPairing(asked.key)
  if (asked.type === 'request' && how === 'withdrawn')
    await withdrawRequest(requesterOf((await authenticate(asked)).name), asked.key)
}

/** Any local program can ask to pair, under any name, so the limit counts the requests of all names together. */
const maxWaiting = 4

/** Resolves once the owner has accepted the agent. The wallet is given only the hash of the agent's credential. */
async function askToPair(name: string, credentialHash: Hex, key: string): Promise<void> {
  // A client repeats its request if the browser restarted after the owner accepted but before the reply was sent.
  if ((await read((reader) => findAgent(reader, name)))?.credentialHash === credentialHash) return
  await read((reader) => requireRoomFor(reader, name))
  const request = `${name} ${key}`
  // There is no `await` between this check and the `add`, so requests that arrive together cannot all pass the limit.
  if (waitingToPair.size >= maxWaiting && !waitingToPair.has(request)) {
    throw new RpcError(codes.limitExceeded, `${maxWaiting} requests to pair are waiting for the owner.`)
  }
  waitingToPair.add(request)
  await ask({ requester: requesterOf(name), callId: key }, { kind: 'pair', credentialHash }).finally(() =>
    waitingToPair.delete(request),
  )
}

/** Removes the pairing card of a client that has left, since no program would store the credential. */
async function withdrawPairing(key: string): Promise<void> {
  const open = (await openQuestions()).find((each) => each.requests.includes(key) && questionOf(each).kind === 'pair')
  if (open) await answer(open.id, rejection())
}
