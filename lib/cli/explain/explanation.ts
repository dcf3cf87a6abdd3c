import { type Address, type Hex, keccak256 } from 'viem'
import { isUnlimited } from '../../action/asset.ts'
import { isRecord } from '../../action/json.ts'
import { invalidParams } from '../../action/rpc-error.ts'
import type { Vocabulary } from '../../card/values.ts'
import { decodeCall } from '../../decode/call.ts'
import { chainOfDomain } from '../../decode/erc7730/message.ts'
import { limitsOfKind } from '../../decode/limits.ts'
import { readMessage } from '../../decode/message.ts'
import { parseTypedData, payloadChainId, payloadDigest } from '../../decode/payload.ts'
import { flatten, type Reading } from '../../decode/reading.ts'
import { parseCall } from './call.ts'
import { type Line, linesOf } from './lines.ts'
import type { Offline } from './offline.ts'

export type Explanation = {
  intent: string
  target?: Address
  method: string
  fields: Line[]
  unexplained: Line[]
  warnings: string[]
  source: string
  /** What a key would sign for typed data, and the keccak-256 of a call's data. */
  digest: Hex
}

function explanationOf(vocabulary: Vocabulary, reading: Reading, digest: Hex, warnings: string[] = []): Explanation {
  const { intent, fields, unexplained } = linesOf(vocabulary, reading)
  const { target, method, source } = reading
  const cautions = flatten(reading).flatMap(({ cautions }) => cautions)
  const unlimited = limitsOfKind([reading], 'grant')
    .filter(({ amount }) => isUnlimited(amount))
    .map(({ spender }) => `Unlimited: ${spender} could take any amount.`)
  return {
    intent,
    target,
    method,
    fields,
    unexplained,
    warnings: [...new Set([...warnings, ...unlimited, ...cautions])],
    source,
    digest,
  }
}

type Chains = (chainId: number) => Offline

async function explainCall(json: unknown, chains: Chains): Promise<Explanation> {
  const call = parseCall(json)
  const offline = chains(call.chainId)
  return explanationOf(offline, await decodeCall(call, offline), keccak256(call.calldata))
}

async function explainTypedData(json: unknown, chains: Chains): Promise<Explanation> {
  const payload = parseTypedData(json, 'v4')
  const salted = payload.scheme === 'eip712' ? chainOfDomain(payload.typedData.domain) : undefined
  const offline = chains(Number(payloadChainId(payload) ?? salted ?? 0))
  const reading = await readMessage(payload, {}, offline)
  return explanationOf(offline, reading, payloadDigest(payload), [
    ...(reading.described ? [] : ['Effects unknown: nothing describes what a contract will do with this signature.']),
    ...(reading.anyChain ? ['Valid on any chain: the domain names none.'] : []),
  ])
}

/** Throws a Refusal where the wallet would refuse, and -32602 for what is neither a call nor typed data. */
export async function explain(json: unknown, chains: Chains): Promise<Explanation> {
  // eth_signTypedData_v4 takes typed data as JSON text, so a log of requests holds it in that form.
  if (typeof json === 'string') return explainTypedData(json, chains)
  if (!isRecord(json)) throw invalidParams('Expected a call { chainId, to, data, value?, from? } or typed data.')
  const isTyped = ['types', 'primaryType', 'domain', 'message'].some((key) => key in json)
  if (isTyped && ['to', 'data', 'input'].some((key) => key in json)) {
    throw invalidParams('This has the keys of both a call and typed data. Give one of them.')
  }
  return isTyped ? explainTypedData(json, chains) : explainCall(json, chains)
}
