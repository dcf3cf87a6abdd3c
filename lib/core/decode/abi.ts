import { type AbiParameter, type Address, checksumAddress, type Hex, size } from 'viem'
import { textOf } from './bytes.ts'

type Parameters = readonly AbiParameter[]

const word = 32
const isBytes = ({ type }: AbiParameter) => type === 'bytes' || type === 'string'
const componentsOf = (parameter: AbiParameter): Parameters => ('components' in parameter ? parameter.components : [])

function arrayOf(parameter: AbiParameter): { item: AbiParameter; length?: number } | undefined {
  const [, type, length] = /^(.*)\[(\d*)\]$/.exec(parameter.type) ?? []
  return type === undefined ? undefined : { item: { ...parameter, type }, length: length ? Number(length) : undefined }
}

/** The encoded size of a static type in bytes, or undefined for a dynamic type. */
function staticSize(parameter: AbiParameter): number | undefined {
  const array = arrayOf(parameter)
  if (array) {
    const itemSize = staticSize(array.item)
    return array.length === undefined || itemSize === undefined ? undefined : array.length * itemSize
  }
  if (parameter.type !== 'tuple') return isBytes(parameter) ? undefined : word
  const sizes = componentsOf(parameter).map(staticSize)
  return sizes.every((one) => one !== undefined) ? sizes.reduce((total, one) => total + one, 0) : undefined
}

const isZero = (digits: string) => !/[^0]/.test(digits)

/** Decodes one word as viem would. Returns undefined if the word has bits set that its type does not allow. */
function atomOf(type: string, digits: string, checksum: Checksum): unknown {
  if (type === 'address') return isZero(digits.slice(0, 24)) ? checksum(`0x${digits.slice(24)}`) : undefined
  if (type === 'bool') return /^0*[01]$/.test(digits) ? digits.endsWith('1') : undefined
  const [, kind, width] = /^(bytes|u?int)(\d*)$/.exec(type) ?? []
  if (!kind) return undefined
  if (kind === 'bytes')
    return isZero(digits.slice(2 * Number(width))) ? `0x${digits.slice(0, 2 * Number(width))}` : undefined
  const bits = Number(width || 256)
  const fit = kind === 'int' ? BigInt.asIntN : BigInt.asUintN
  const value = fit(256, BigInt(`0x${digits}`))
  if (fit(bits, value) !== value) return undefined
  return bits > 48 ? value : Number(value)
}

export type Checksum = (address: Address) => Address
type Decoded<Value = unknown> = { value: Value; end: number } | undefined

/**
 * Returns the values and any bytes after them, or undefined unless the data starts with their canonical encoding.
 * viem's decoder is not used because it follows any offset, which can expand a few kilobytes into gigabytes, and copies
 * the bytes at each level of nesting. This decoder takes one pass, and its tests compare it with viem's.
 */
export function decodeCanonical(
  parameters: Parameters,
  data: Hex,
  checksum: Checksum = checksumAddress,
): { values: readonly unknown[]; trailing: Hex } | undefined {
  const total = size(data)
  const digitsAt = (start: number, end: number) => data.slice(2 + 2 * start, 2 + 2 * end)
  const numberAt = (at: number) => (at + word > total ? Infinity : Number.parseInt(digitsAt(at, at + word), 16))

  function sequenceAt(members: Parameters, sizes: (number | undefined)[], start: number): Decoded<unknown[]> {
    const value: unknown[] = []
    let head = start
    let tail = sizes.reduce<number>((end, one) => end + (one ?? word), start)
    if (tail > total) return undefined
    for (const [index, member] of members.entries()) {
      const isDynamic = sizes[index] === undefined
      if (isDynamic && start + numberAt(head) !== tail) return undefined
      const decoded = valueAt(member, isDynamic ? tail : head)
      if (decoded?.value === undefined) return undefined
      value.push(decoded.value)
      if (isDynamic) tail = decoded.end
      head += sizes[index] ?? word
    }
    return { value, end: tail }
  }

  function bytesAt(type: string, start: number): Decoded {
    const last = start + word + numberAt(start)
    const end = Math.ceil(last / word) * word
    if (end > total || !isZero(digitsAt(last, end))) return undefined
    const hex: Hex = `0x${digitsAt(start + word, last)}`
    return { value: type === 'string' ? textOf(hex) : hex, end }
  }

  function valueAt(parameter: AbiParameter, start: number): Decoded {
    const { type } = parameter
    if (isBytes(parameter)) return bytesAt(type, start)
    const array = type.endsWith(']') && arrayOf(parameter)
    if (array) {
      const length = array.length ?? numberAt(start)
      if (start + length * word > total) return undefined
      const first = array.length === undefined ? start + word : start
      return sequenceAt(Array(length).fill(array.item), Array(length).fill(staticSize(array.item)), first)
    }
    if (type !== 'tuple') return { value: atomOf(type, digitsAt(start, start + word), checksum), end: start + word }
    const members = componentsOf(parameter)
    const decoded = sequenceAt(members, members.map(staticSize), start)
    if (!decoded || members.length === 0 || members.some(({ name }) => !name)) return decoded
    return { ...decoded, value: Object.fromEntries(members.map(({ name }, index) => [name, decoded.value[index]])) }
  }

  const decoded = sequenceAt(parameters, parameters.map(staticSize), 0)
  return decoded && { values: decoded.value, trailing: `0x${digitsAt(decoded.end, total)}` }
}
