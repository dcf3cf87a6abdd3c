import { browser } from 'wxt/browser'
import { agentName, requesterOf } from '../action/agent.ts'
import { parse, quote } from '../action/parse.ts'
import { bytes32, chainId } from '../action/primitives.ts'
import { codes, RpcError } from '../action/rpc-error.ts'
import { z } from '../action/zod.ts'
import { handle } from '../requester/handle.ts'
import { withdrawRequest } from '../review/withdraw.ts'
import { holdsCredential } from '../settings/agents.ts'
import { read } from '../store/database.ts'
import { askToPair, withdrawPairing } from './pair.ts'
import { wireVersion } from './wire.ts'

// All that a program on the socket can ask. Nothing here imports an owner's message.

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

export type Asked = z.output<typeof lineSchema>

export function parseLine(text: string): Asked {
  const line = JSON.parse(parse(jsonText, text, 'line'))
  if (typeof line?.version === 'number' && line.version !== wireVersion) {
    const message = 'The countersign command and the extension are of different versions. Update the older one.'
    throw new RpcError(codes.invalidRequest, message)
  }
  return parse(lineSchema, line, 'line')
}

/** A wrong name and a wrong credential get one answer, so that names cannot be found by trying them. */
async function authenticate({ agent, credential }: Extract<Asked, { type: 'request' }>): Promise<string> {
  if (await read((reader) => holdsCredential(reader, agent, credential))) return requesterOf(agent)
  const message = `The agent ${quote(agent)} is not paired, or was revoked. Run: countersign pair ${agent}`
  throw new RpcError(codes.unauthorized, message)
}

export async function answer(asked: Asked): Promise<unknown> {
  if (asked.type === 'version') return browser.runtime.getManifest().version
  if (asked.type === 'pair') return askToPair(asked.agent, asked.credential_hash, asked.key)
  return handle(await authenticate(asked), asked.key, asked.json, asked.chain)
}

/** A review outlives a client that merely went away, which may come back for it. A request to pair does not. */
export async function abandon(asked: Asked, how: 'withdrawn' | 'gone'): Promise<void> {
  if (asked.type === 'pair') await withdrawPairing(asked.key)
  if (asked.type === 'request' && how === 'withdrawn') await withdrawRequest(await authenticate(asked), asked.key)
}
