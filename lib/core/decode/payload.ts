import { type Hex, hashMessage, size, stringToHex } from 'viem'
import { digestOf, type TypedData } from '../action/hash.ts'
import { isRecord } from '../action/json.ts'
import { parse } from '../action/parse.ts'
import { hashedText, lowerHex, maxPayloadBytes, mustBe } from '../action/primitives.ts'
import { invalidParams } from '../action/rpc-error.ts'
import { z } from '../action/zod.ts'
import { textOf } from './bytes.ts'
import { checkExtent, checkSize, parseExactJson } from './eip712/json.ts'
import { standardDomain, usedTypes } from './eip712/types.ts'
import { normalise, toInteger } from './eip712/values.ts'
import { parseSignIn } from './messages/sign-in-grammar.ts'

/** A message as it will be signed. `dropped` lists the paths that the requester sent and the digest does not cover. */
export type Payload = { scheme: 'eip191'; bytes: Hex } | { scheme: 'eip712'; typedData: TypedData; dropped: string[] }

/** Input that is 0x and an even number of hex digits is signed as those bytes. Any other input is signed as text. */
export function parsePersonalMessage(input: string): Payload {
  const tooLarge = () => invalidParams('message: must be at most 128 KiB')
  if (input.length > 2 + 2 * maxPayloadBytes) throw tooLarge()
  const isHex = /^0x[0-9a-fA-F]*$/.test(input) && input.length % 2 === 0
  const bytes = isHex ? lowerHex(input as Hex) : stringToHex(parse(hashedText(input.length), input, 'message'))
  if (size(bytes) > maxPayloadBytes) throw tooLarge()
  return { scheme: 'eip191', bytes }
}

const record = z.custom<Record<string, unknown>>(isRecord, mustBe('an object'))
const word = z.string(mustBe('a string')).max(256, 'must be at most 256 characters')

const envelope = z.object(
  {
    types: z.record(
      z.string(),
      z.array(z.object({ name: word, type: word }, mustBe('{ name, type }')), mustBe('a list of members')),
      mustBe('an object'),
    ),
    primaryType: word,
    domain: record.default({}),
    message: record.default({}),
  },
  mustBe('an object with types, primaryType, domain and message, or its JSON text'),
)

/** Reads EIP-712 data, as an object or as JSON text, into the one form that is shown, hashed and signed. */
export function parseTypedData(input: unknown, version: 'v3' | 'v4'): Payload {
  const root = 'typedData'
  if (typeof input === 'string') checkSize(input, root)
  const json = typeof input === 'string' ? parseExactJson(input, root) : input
  checkExtent(json, root)
  const { types, primaryType, domain, message } = parse(envelope, json, root)
  const EIP712Domain = types.EIP712Domain ?? standardDomain.filter(({ name }) => (domain[name] ?? null) !== null)
  const used = usedTypes({ ...types, EIP712Domain }, primaryType)
  return { scheme: 'eip712', ...normalise({ types: used, primaryType, domain, message }, version) }
}

export function payloadDigest(payload: Payload): Hex {
  return payload.scheme === 'eip191' ? hashMessage({ raw: payload.bytes }) : digestOf(payload.typedData)
}

export function payloadChainId(payload: Payload): bigint | undefined {
  if (payload.scheme === 'eip712') return toInteger(payload.typedData.domain.chainId)
  return parseSignIn(textOf(payload.bytes) ?? '')?.chainId
}
