import type { Address, Hex } from 'viem'
import type { TypedData, TypeField } from '../../action/hash.ts'
import { field } from '../fields.ts'
import type { Field } from '../reading.ts'
import { arrayOf, membersOf, pathTo } from './types.ts'

/** A signed value, labelled with its path. `name` is the member that holds it. */
export type Leaf = Field & { name: string }

function atomicField(type: string, value: unknown, label: string): Field {
  if (type === 'address') return field.address(label, value as Address)
  if (type === 'string') return field.foreign(label, value as string)
  if (type.startsWith('bytes')) return field.bytes(label, value as Hex)
  return field.text(label, String(value))
}

/** Every value under these members of a normalised struct, in the order that they are hashed. */
export function leavesOf(types: TypedData['types'], members: TypeField[], struct: unknown, parent = ''): Leaf[] {
  function visit(name: string, type: string, value: unknown, path: string): Leaf[] {
    const [array, inner] = [arrayOf(type), membersOf(types, type)]
    if (!array && !inner) return [{ name, ...atomicField(type, value, path) }]
    const leaves = array
      ? (value as unknown[]).flatMap((item, index) => visit(name, array.item, item, `${path}[${index}]`))
      : leavesOf(types, inner ?? [], value, path)
    return leaves.length > 0 ? leaves : [{ name, ...field.text(path, 'Empty') }]
  }
  return members.flatMap(({ name, type }) =>
    visit(name, type, (struct as Record<string, unknown>)[name], pathTo(parent, name)),
  )
}

export const toField = ({ label, value }: Leaf): Field => ({ label, value })

/** Bytes that are all zero hide nothing. */
export const holdsBytes = ({ value }: Leaf) => value.type === 'bytes' && /[1-9a-f]/.test(value.hex)
