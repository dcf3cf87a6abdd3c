import { size } from 'viem'
import type { TypedData } from '../../action/hash.ts'
import { isRecord } from '../../action/json.ts'
import { parse } from '../../action/parse.ts'
import { anyCaseAddress, bytes, hashedText, maxPayloadBytes, mustBe } from '../../action/primitives.ts'
import { invalidParams } from '../../action/rpc-error.ts'
import { z } from '../../action/zod.ts'
import { arrayOf, formatMembers, membersOf, pathTo } from './types.ts'

export function toInteger(value: unknown): bigint | undefined {
  if (typeof value === 'bigint') return value
  if (typeof value === 'number') return Number.isSafeInteger(value) ? BigInt(value) : undefined
  const [, minus, digits] = (typeof value === 'string' && /^(-?)(\d{1,78}|0x[0-9a-f]{1,64})$/i.exec(value)) || []
  return digits === undefined ? undefined : BigInt(digits) * (minus ? -1n : 1n)
}

const text = z
  .custom<string>((value) => typeof value === 'string', mustBe('a string'))
  .pipe(hashedText(maxPayloadBytes))
const bool = z.boolean(mustBe('true or false'))

function atomicValue(type: string, value: unknown, path: string): unknown {
  if (type === 'string') return parse(text, value, path)
  if (type === 'bool') return parse(bool, value, path)
  if (type === 'address') return parse(anyCaseAddress, value, path)
  const width = Number(type.replace(/\D+/, ''))
  if (type.startsWith('bytes')) {
    const hex = parse(bytes, value, path)
    if (width > 0 && size(hex) !== width) throw invalidParams(`${path}: must be ${width} bytes, not ${size(hex)}`)
    return hex
  }
  const integer = toInteger(value)
  if (integer === undefined) {
    throw invalidParams(`${path}: must be a whole number: a decimal or 0x string, or a JSON integer below 2^53`)
  }
  const wrapped = type.startsWith('uint') ? BigInt.asUintN(width, integer) : BigInt.asIntN(width, integer)
  if (wrapped !== integer) throw invalidParams(`${path}: is out of range for ${type}`)
  return integer
}

/** Bounds the cost of hashing the types again for each struct, as eth-sig-util does, and of labelling each value. */
const maxWork = 16 * maxPayloadBytes

/**
 * The time that eth-sig-util takes to hash a list grows with the square of its length. A longer list would be over
 * 512 KiB of calldata, four times what nodes take in a transaction, so no contract could check its signature.
 */
const maxItems = 16_384

/** Reads the domain and the message by their declared types. `dropped` lists the keys that no type declares. */
export function normalise(
  { types, primaryType, domain, message }: TypedData,
  version: 'v3' | 'v4',
): { typedData: TypedData; dropped: string[] } {
  const dropped: string[] = []
  const typesLength = Object.entries(types)
    .flatMap(([name, members]) => [name, formatMembers(members)])
    .join().length
  let work = 0

  function spend(amount: number): void {
    work += amount
    if (work > maxWork) throw invalidParams('typedData: has too many values for the size of its types')
  }

  function readStruct(members: TypedData['types'][string], value: unknown, path: string): Record<string, unknown> {
    if (!isRecord(value)) throw invalidParams(`typedData.${path}: must be an object`)
    const declared = new Set(members.map(({ name }) => name))
    for (const key of Object.keys(value)) {
      if (declared.has(key) || value[key] === undefined) continue
      spend(path.length)
      dropped.push(pathTo(path, key))
    }
    spend(typesLength)
    const own = (name: string) => (Object.hasOwn(value, name) ? value[name] : undefined)
    return Object.fromEntries(members.map(({ name, type }) => [name, read(type, own(name), pathTo(path, name))]))
  }

  function read(type: string, value: unknown, path: string): unknown {
    spend(path.length)
    const where = `typedData.${path}`
    if (value === undefined || value === null) throw invalidParams(`${where}: is missing`)
    const members = membersOf(types, type)
    if (members) return readStruct(members, value, path)
    const array = arrayOf(type)
    if (!array) return atomicValue(type, value, where)
    if (version === 'v3') throw invalidParams(`${where}: is a list, which needs eth_signTypedData_v4`)
    if (!Array.isArray(value)) throw invalidParams(`${where}: must be a list`)
    if (value.length > maxItems) throw invalidParams(`${where}: must have at most 16,384 items`)
    if (value.length !== (array.length ?? value.length)) {
      throw invalidParams(`${where}: must have ${array.length} items, not ${value.length}`)
    }
    return Array.from(value, (item, index) => read(array.item, item, `${path}[${index}]`))
  }

  const typedData = {
    types,
    primaryType,
    domain: readStruct(types.EIP712Domain ?? [], domain, 'domain'),
    // With the domain as the primary type, the digest covers no message.
    message: readStruct(primaryType === 'EIP712Domain' ? [] : (types[primaryType] ?? []), message, 'message'),
  }
  return { typedData, dropped }
}
