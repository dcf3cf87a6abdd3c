import { type AbiFunction, type AbiParameter, encodeFunctionData, toFunctionSelector, toFunctionSignature } from 'viem'
import { parse, quote } from '../core/action/parse.ts'
import { bytes, hashedText, listOf, maxPayloadBytes, mustBe } from '../core/action/primitives.ts'
import { invalidParams } from '../core/action/rpc-error.ts'
import { z } from '../core/action/zod.ts'
import { functionsOf } from '../core/decode/imported/abi.ts'
import type { DecoderLibrary } from '../core/decode/reading.ts'
import type { View } from './evidence.ts'
import { type IntentOf, name } from './intents.ts'
import type { CallPlan } from './tokens.ts'

const maxItems = maxPayloadBytes / 32

function integerOf(type: string) {
  const bits = BigInt(type.replace(/^u?int/, ''))
  const [least, end] = type.startsWith('u') ? [0n, 2n ** bits] : [-(2n ** (bits - 1n)), 2n ** (bits - 1n)]
  const isExact = (value: unknown) =>
    typeof value === 'bigint' ||
    Number.isSafeInteger(value) ||
    (typeof value === 'string' && /^-?\d{1,78}$/.test(value))
  return z
    .custom<bigint | number | string>(
      isExact,
      mustBe('a whole number: a bigint, a decimal string, or a number below 2^53'),
    )
    .transform((value) => BigInt(value))
    .refine((value) => value >= least && value < end, `does not fit ${type}`)
}

function membersOf(view: View, parameters: readonly AbiParameter[], given: unknown, path: string): unknown[] {
  const keys = parameters.map((each, index) => each.name || String(index))
  const byName = z.strictObject(Object.fromEntries(keys.map((key) => [key, z.unknown()])))
  const named = Array.isArray(given) ? undefined : parse(byName, given, path)
  const values = named
    ? keys.map((key) => named[key])
    : parse(listOf(z.unknown(), keys.length, keys.length), given, path)
  return parameters.map((each, index) =>
    argumentOf(view, each, values[index], named ? `${path}.${keys[index]}` : `${path}[${index}]`),
  )
}

/** Parses one argument by its ABI type. Every address in it, at any depth, is resolved through the directory. */
function argumentOf(view: View, parameter: AbiParameter, given: unknown, path: string): unknown {
  const { type } = parameter
  const [, inner, length] = /^(.*)\[(\d*)\]$/.exec(type) ?? []
  if (inner) {
    const items = parse(listOf(z.unknown(), Number(length), Number(length) || maxItems), given, path)
    return items.map((item, index) => argumentOf(view, { ...parameter, type: inner }, item, `${path}[${index}]`))
  }
  if ('components' in parameter) return membersOf(view, parameter.components, given, path)
  if (type === 'address')
    return view.directory.resolve(parse(name, given, path), 'contract', `address in ${path},`).address
  if (type === 'bool') return parse(z.boolean(mustBe('true or false')), given, path)
  if (type === 'string') return parse(hashedText(maxPayloadBytes), given, path)
  if (!type.startsWith('bytes')) return parse(integerOf(type), given, path)
  const size = Number(type.slice('bytes'.length))
  const sized = bytes.refine((hex) => !size || hex.length === 2 + 2 * size, `must be ${size} bytes`)
  return parse(sized, given, path)
}

function functionIn({ abi, function: wanted }: IntentOf<'call'>): AbiFunction {
  const signature = wanted.replace(/\s/g, '')
  const found = functionsOf(abi, 'intent.abi').filter((each) =>
    [each.name, toFunctionSignature(each)].includes(signature),
  )
  const [item, overload] = found
  if (!item) throw invalidParams(`intent.function: the ABI has no function ${quote(wanted)}`)
  if (!overload) return item
  throw invalidParams(`intent.function: must be one of ${found.map((each) => toFunctionSignature(each)).join(', ')}`)
}

/** Only the builder decodes with the given ABI. The wallet uses its own decoders and those that its owner imported. */
export function planCall(view: View, intent: IntentOf<'call'>): CallPlan {
  const target = view.directory.resolve(intent.target, 'contract', 'target').address
  const item = functionIn(intent)
  if (intent.value > 0n && item.stateMutability !== 'payable')
    throw invalidParams(`intent.value: ${item.name} is not payable`)
  const calldata = encodeFunctionData({ abi: [item], args: membersOf(view, item.inputs, intent.args, 'intent.args') })
  const library: DecoderLibrary = {
    chainId: view.pin.chain_id,
    isDevelopment: false,
    artifacts: async () => [],
    descriptorsFor: async () => [],
    functionsFor: async (contract, selector) =>
      contract === target && selector === toFunctionSelector(item)
        ? [{ item, source: 'The given ABI', voucher: 'owner' }]
        : [],
    trustsType: async () => false,
  }
  return { calls: [{ target, value: intent.value, calldata }], evidence: [], library }
}
