import { numberToHex } from 'viem'
import type { TypedData } from '../../../lib/core/action/hash.ts'
import { isRecord } from '../../../lib/core/action/json.ts'
import { arrayOf, membersOf } from '../../../lib/core/decode/eip712/types.ts'
import { toInteger } from '../../../lib/core/decode/eip712/values.ts'

/**
 * Typed data as the JSON that a device hashes. Integers are strings, since a JSON number loses digits above 2^53.
 * They are decimal, except that older Keystone firmware reads a signed integer only as hex.
 */
export function typedDataJson({ types, primaryType, domain, message }: TypedData): string {
  function write(type: string, value: unknown): unknown {
    const [members, array] = [membersOf(types, type), arrayOf(type)]
    if (members && isRecord(value)) {
      return Object.fromEntries(members.map((member) => [member.name, write(member.type, value[member.name])]))
    }
    if (array && Array.isArray(value)) return value.map((item) => write(array.item, item))
    const integer = /^u?int\d*$/.test(type) ? toInteger(value) : undefined
    if (integer === undefined) return value
    return type.startsWith('int') && integer >= 0n ? numberToHex(integer) : String(integer)
  }

  // Sites nearly always give the chain's id as a number, so that is the form that devices are tested with.
  const isNumbered = types.EIP712Domain?.some(({ name, type }) => name === 'chainId' && type.startsWith('uint'))
  const chainId = Number(domain.chainId)
  return JSON.stringify({
    types,
    primaryType,
    domain: Object.assign(
      {},
      write('EIP712Domain', domain),
      isNumbered && Number.isSafeInteger(chainId) && { chainId },
    ),
    message: primaryType === 'EIP712Domain' ? {} : write(primaryType, message),
  })
}
