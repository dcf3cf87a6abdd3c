import { type AbiParameter, BaseError, decodeAbiParameters, encodeAbiParameters, type Hex, size } from 'viem'

type Parameters = readonly AbiParameter[]

const word = 32
const isBytes = ({ type }: AbiParameter) => type === 'bytes' || type === 'string'
const componentsOf = (parameter: AbiParameter): Parameters => ('components' in parameter ? parameter.components : [])

function arrayOf(parameter: AbiParameter): { item: AbiParameter; length?: number } | undefined {
  const [, type, length] = /^(.*)\[(\d*)\]$/.exec(parameter.type) ?? []
  return type === undefined ? undefined : { item: { ...parameter, type }, length: length ? Number(length) : undefined }
}

/** The bytes that a static type takes. A dynamic type has no such size. */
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

/**
 * Where the encoding ends, or Infinity if an offset is not the canonical one. Offsets that overlap can make a decoder
 * expand a few kilobytes into gigabytes, so they are checked first, in one pass over the data.
 */
function canonicalEnd(parameters: Parameters, data: Hex): number {
  const total = size(data)
  const numberAt = (at: number) =>
    at + word > total ? Infinity : Number.parseInt(data.slice(2 + 2 * at, 2 + 2 * (at + word)), 16)

  function endOfSequence(members: Parameters, start: number): number {
    const sizes = members.map(staticSize)
    let head = start
    let tail = sizes.reduce<number>((end, one) => end + (one ?? word), start)
    for (const [index, member] of members.entries()) {
      if (sizes[index] === undefined) {
        if (tail > total || start + numberAt(head) !== tail) return Infinity
        tail = endOfDynamic(member, tail)
      }
      head += sizes[index] ?? word
    }
    return tail
  }

  function endOfDynamic(parameter: AbiParameter, start: number): number {
    if (isBytes(parameter)) return start + word + Math.ceil(numberAt(start) / word) * word
    const array = arrayOf(parameter)
    if (!array) return endOfSequence(componentsOf(parameter), start)
    const length = array.length ?? numberAt(start)
    if (start + length * word > total) return Infinity
    return endOfSequence(Array(length).fill(array.item), array.length === undefined ? start + word : start)
  }

  return endOfSequence(parameters, 0)
}

/** The values and the bytes after them, or nothing unless the data starts with exactly those values' encoding. */
export function decodeCanonical(
  parameters: Parameters,
  data: Hex,
): { values: readonly unknown[]; trailing: Hex } | undefined {
  const end = canonicalEnd(parameters, data)
  if (end > size(data)) return undefined
  const encoded = data.slice(0, 2 + 2 * end) as Hex
  try {
    const values = decodeAbiParameters(parameters, encoded)
    if (encodeAbiParameters(parameters, values) !== encoded) return undefined
    return { values, trailing: `0x${data.slice(encoded.length)}` }
  } catch (error) {
    // viem throws for a word that is out of its type's range, such as a bool of 2.
    if (error instanceof BaseError) return undefined
    throw error
  }
}
