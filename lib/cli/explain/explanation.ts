import { type Address, type Hex, keccak256, zeroAddress } from 'viem'
import { isUnlimited } from '../../core/action/asset.ts'
import { isRecord } from '../../core/action/json.ts'
import { parse } from '../../core/action/parse.ts'
import { address, calldata, chainId, uint256 } from '../../core/action/primitives.ts'
import { Refusal } from '../../core/action/refusal.ts'
import { invalidParams } from '../../core/action/rpc-error.ts'
import { z } from '../../core/action/zod.ts'
import { powerWarnings } from '../../core/card/powers.ts'
import type { DisplayContext } from '../../core/card/values.ts'
import { divertsProceeds, paysAnother } from '../../core/card/warnings.ts'
import { decodeCall } from '../../core/decode/call.ts'
import type { CallInput } from '../../core/decode/decoder.ts'
import { senderOfOperation } from '../../core/decode/doors.ts'
import { chainOfDomain } from '../../core/decode/erc7730/message.ts'
import { limitsOfKind } from '../../core/decode/limits.ts'
import { readMessage } from '../../core/decode/message.ts'
import { parseTypedData, payloadChainId, payloadDigest } from '../../core/decode/payload.ts'
import { flatten, opaque, type Reading } from '../../core/decode/reading.ts'
import { type Line, linesOf } from './lines.ts'
import type { OfflineChain } from './offline.ts'

/** A saved transaction also has these keys. They are ignored, because they do not change what its call does. */
const ignoredKeys = [
  'gas',
  'gasLimit',
  'gasPrice',
  'maxFeePerGas',
  'maxPriorityFeePerGas',
  'nonce',
  'type',
  'accessList',
  ...'hash blockHash blockNumber blockTimestamp transactionIndex r s v yParity'.split(' '),
]

// Any other key is an error: a misspelt `value` must not be explained as a call that pays nothing.
const callSchema = z.strictObject({
  ...Object.fromEntries(ignoredKeys.map((key) => [key, z.unknown().optional()])),
  chainId,
  to: address.refine((to) => to !== zeroAddress, 'must not be the zero address').nullish(),
  from: address.nullish(),
  value: z.preprocess((value) => (value === '0x' ? 0 : value), uint256.nullish()),
  data: calldata.nullish(),
  input: calldata.nullish(),
  authorizationList: z.array(z.unknown()).nullish(),
  blobVersionedHashes: z.array(z.unknown()).nullish(),
})

function parseCall(json: unknown): CallInput & { chainId: number } {
  const { chainId, to, from, value, data, input, ...rest } = parse(callSchema, json, 'call')
  if (data && input && data !== input) throw invalidParams('call: data and input differ')
  const calldata = data ?? input ?? '0x'
  if (!to && calldata === '0x') throw invalidParams('call.to: is missing')
  if (rest.authorizationList?.length) throw opaque('The call hands the account to a contract (EIP-7702).')
  if (rest.blobVersionedHashes?.length) throw opaque('The call carries blobs, which Countersign cannot read.')
  return { chainId, account: from ?? undefined, target: to ?? zeroAddress, value: value ?? 0n, calldata }
}

export type Explanation = {
  intent: string
  target?: Address
  method: string
  fields: Line[]
  unexplained: Line[]
  warnings: string[]
  source: string
  /** For typed data, the digest that a key would sign. For a call, the keccak-256 of its data. */
  digest: Hex
}

function explanationOf(
  display: DisplayContext,
  reading: Reading,
  digest: Hex,
  extra: string[],
  account?: Address,
): Explanation {
  const { intent, fields, unexplained } = linesOf(display, reading)
  const { target, method, source } = reading
  const bridgesToAnother = reading.beneficiaries.some(({ isRemote, address }) => isRemote && address !== account)
  const cautions = [
    ...(account && (bridgesToAnother || divertsProceeds(display, account, [reading])) ? [paysAnother] : []),
    ...powerWarnings(display, [reading], account),
    ...flatten(reading).flatMap(({ cautions }) => cautions),
  ].map(({ text, tone }) => (tone === 'danger' ? `Danger: ${text}` : text))
  const unlimited = limitsOfKind([reading], 'grant')
    .filter(({ amount }) => isUnlimited(amount))
    .map(({ spender }) => `Unlimited: ${spender} could take any amount.`)
  const warnings = [...new Set([...extra, ...unlimited, ...cautions])]
  return { intent, target, method, fields, unexplained, warnings, source, digest }
}

type Chains = (chainId: number) => OfflineChain

async function explainCall(json: unknown, chains: Chains): Promise<Explanation> {
  const call = parseCall(json)
  const offline = chains(call.chainId)
  return explanationOf(offline, await decodeCall(call, offline), keccak256(call.calldata), [], call.account)
}

async function explainTypedData(json: unknown, chains: Chains): Promise<Explanation> {
  const payload = parseTypedData(json, 'v4')
  const domainChainId = payload.scheme === 'eip712' ? chainOfDomain(payload.typedData.domain) : undefined
  const offline = chains(Number(payloadChainId(payload) ?? domainChainId ?? 0))
  const sender = payload.scheme === 'eip712' ? senderOfOperation(payload.typedData) : undefined
  // Typed data does not say who signs it, and the wallet's verdict on a user operation depends on that.
  const ifOwn = sender ? [`This is a user operation. The wallet never signs it with the key of ${sender} itself.`] : []
  const reading = await readMessage(payload, {}, offline).catch((error) => {
    throw sender && error instanceof Refusal ? opaque([error.message, ...ifOwn].join(' ')) : error
  })
  return explanationOf(offline, reading, payloadDigest(payload), [
    ...ifOwn,
    ...(reading.described ? [] : ['Effects unknown: nothing describes what a contract will do with this signature.']),
    ...(reading.anyChain && !reading.service ? ['Valid on any chain: the domain names none.'] : []),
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
