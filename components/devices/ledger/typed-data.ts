import { size } from 'viem'
import type { TypedData } from '../../../lib/core/action/hash.ts'
import { arrayOf, formatMembers, membersOf, standardDomain } from '../../../lib/core/decode/eip712/types.ts'

// The kit sends typed data field by field, so that the device can show the fields and hash them itself. If the device
// refuses that, the kit sends two hashes that it makes with ethers. Neither way is right for all that EIP-712 allows.

/** The app's commands give a list's length one byte, and a value's length two. */
const [maxItems, maxBytes] = [255, 65_535]

/** ethers ignores the declared type of a domain, and takes the standard fields in their standard order. */
function hasStandardDomain({ types, domain }: TypedData): boolean {
  const standard = standardDomain.filter(({ name }) => name in domain)
  return formatMembers(types.EIP712Domain) === formatMembers(standard)
}

function isPlainType(types: TypedData['types'], type: string, within: string[], plain: Set<string>): boolean {
  const array = arrayOf(type)
  if (array) return (array.length ?? 0) <= maxItems && isPlainType(types, array.item, within, plain)
  const members = membersOf(types, type)
  if (!members || plain.has(type)) return true
  // ethers refuses a struct that holds itself, and the app knows that a struct has ended only by its last field.
  if (within.includes(type) || members.length === 0) return false
  // The kit keeps members as an object's keys, which puts a name such as "1" first.
  const isPlain = members.every(
    (member) => /^[A-Za-z_$][\w$]*$/.test(member.name) && isPlainType(types, member.type, [...within, type], plain),
  )
  if (isPlain) plain.add(type)
  return isPlain
}

function fits(types: TypedData['types'], type: string, value: unknown): boolean {
  if (type === 'string') return new TextEncoder().encode(value as string).length <= maxBytes
  if (type === 'bytes') return size(value as `0x${string}`) <= maxBytes
  const item = arrayOf(type)?.item
  if (item && Array.isArray(value)) return value.length <= maxItems && value.every((each) => fits(types, item, each))
  const fields = value as Record<string, unknown>
  return (membersOf(types, type) ?? []).every((member) => fits(types, member.type, fields[member.name]))
}

/** Whether the kit would have the device sign what the worker hashes, in either of its ways. */
export function canKitSend(typedData: TypedData): boolean {
  const { types, primaryType, domain, message } = typedData
  const canSend = (type: string, value: unknown) => isPlainType(types, type, [], new Set()) && fits(types, type, value)
  return hasStandardDomain(typedData) && canSend('EIP712Domain', domain) && canSend(primaryType, message)
}
