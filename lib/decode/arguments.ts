import type { AbiParameter, Address, Hex } from 'viem'
import type { FieldValue } from './reading.ts'

/** One value of a call. `path` is as Solidity would write it, with an index for each unnamed member. */
export type Argument = { path: string; name: string; type: string; value: FieldValue }

function leafValue(type: string, value: unknown): FieldValue {
  if (type === 'address') return { type: 'address', address: value as Address }
  if (type === 'string') return { type: 'foreign', text: value as string }
  if (type === 'bool') return { type: 'text', text: value ? 'true' : 'false' }
  return type.startsWith('bytes') ? { type: 'bytes', hex: value as Hex } : { type: 'text', text: `${value}` }
}

function leavesOf(parameter: AbiParameter, value: unknown, path: string, name: string): Argument[] {
  const { type } = parameter
  const itemType = /^(.*)\[\d*\]$/.exec(type)?.[1]
  if (itemType !== undefined) {
    const items = value as unknown[]
    if (items.length === 0) return [{ path, name, type, value: { type: 'text', text: 'empty' } }]
    return items.flatMap((item, index) => leavesOf({ ...parameter, type: itemType }, item, `${path}[${index}]`, name))
  }
  if (!('components' in parameter)) return [{ path, name, type, value: leafValue(type, value) }]
  return argumentsOf(parameter.components, value as unknown[], `${path}.`)
}

/** viem gives a tuple with named members as an object, in which two members of one name would be one. */
export function withoutNames(parameters: readonly AbiParameter[]): AbiParameter[] {
  return parameters.map((parameter) => ({
    type: parameter.type,
    ...('components' in parameter && { components: withoutNames(parameter.components) }),
  }))
}

/** Every value in the arguments, which must have been decoded with `withoutNames`. */
export function argumentsOf(parameters: readonly AbiParameter[], values: readonly unknown[], prefix = ''): Argument[] {
  return parameters.flatMap((parameter, index) => {
    const name = parameter.name || `#${index + 1}`
    return leavesOf(parameter, values[index], prefix + name, name)
  })
}

export const toField = ({ path, value }: Argument) => ({ label: path, value })

/** An ABI gives the type of some bytes, and nothing of what they will do. */
export const isUnexplained = ({ type, value }: Argument) =>
  type === 'bytes' && value.type === 'bytes' && value.hex !== '0x'
