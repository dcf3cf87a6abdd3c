import { struct, type TypedData, type TypeField } from '../../action/hash.ts'
import { quote } from '../../action/parse.ts'
import { invalidParams } from '../../action/rpc-error.ts'
import { maxDepth } from './json.ts'

type Types = TypedData['types']

const maxTypes = 256

export const standardDomain = struct(
  'string name,string version,uint256 chainId,address verifyingContract,bytes32 salt',
)

const sizes = Array.from({ length: 32 }, (_, index) => index + 1)
const atomicTypes = new Set([
  ...['address', 'bool', 'string', 'bytes'],
  ...sizes.flatMap((size) => [`bytes${size}`, `uint${8 * size}`, `int${8 * size}`]),
])

export function arrayOf(type: string): { item: string; length?: number } | undefined {
  const [, item, length] = /^(.+)\[([1-9]\d*)?\]$/.exec(type) ?? []
  return item === undefined ? undefined : { item, length: length === undefined ? undefined : Number(length) }
}

const baseOf = (type: string): string => {
  const array = arrayOf(type)
  return array ? baseOf(array.item) : type
}

export const membersOf = (types: Types, name: string) => (Object.hasOwn(types, name) ? types[name] : undefined)

/** A struct's members as EIP-712's `encodeType` writes them. */
export const formatMembers = (members: TypeField[] = []) => members.map(({ type, name }) => `${type} ${name}`).join(',')

/** A name that is not an identifier is quoted, so that it cannot pose as another path or as a label of the wallet. */
export function pathTo(parent: string, name: string): string {
  if (!/^[A-Za-z_$][\w$]{0,63}$/.test(name)) return `${parent}[${quote(name, 64)}]`
  return parent === '' ? name : `${parent}.${name}`
}

const badType = (name: string, problem: string) => invalidParams(`${pathTo('typedData.types', name)}: ${problem}`)

/** Checks one struct, and returns the names of the structs that it holds. */
function structsIn(name: string, members: TypeField[], types: Types): string[] {
  // eth-sig-util looks a name up on a plain object, and only as far as its first ":" or "$".
  const [stem = ''] = name.split(/\W/)
  const isReserved = /^(address|bool|string|(u?int|bytes)\d*|EIP712Domain\W.*)$/.test(name) || stem in Object.prototype
  if (isReserved || !/^[A-Za-z_$][\w$:]{0,127}$/.test(name)) throw badType(name, 'is not a name that a struct can have')
  const names = new Set<string>()
  return members.flatMap((member) => {
    // With a comma or a bracket in a name, one type's hash could be that of another, such as a permit.
    if (!/^[^,()\p{C}]{1,64}$/u.test(member.name) || member.name === '__proto__') {
      throw badType(name, `cannot have a member named ${quote(member.name)}`)
    }
    if (names.has(member.name)) throw badType(name, `has two members named ${quote(member.name)}`)
    names.add(member.name)
    const base = baseOf(member.type)
    if (atomicTypes.has(base)) return []
    if (!membersOf(types, base)) throw badType(name, `has the unknown type ${quote(member.type)}`)
    if (name === 'EIP712Domain') throw badType(name, 'cannot hold a struct')
    // Libraries disagree on which types the hash covers once such a name is involved.
    if (/\W/.test(name + base)) throw badType(name, 'can hold a struct only if neither name has a ":" or "$"')
    return [base]
  })
}

/** Checks and returns the types that the hash depends on. Unused types are dropped. */
export function usedTypes(types: Types, primaryType: string): Types {
  if (!membersOf(types, primaryType))
    throw invalidParams(`typedData.primaryType: ${quote(primaryType)} is not in types`)
  const depths = new Map([
    ['EIP712Domain', 1],
    [primaryType, 1],
  ])
  // A Map's iterator reaches what is added on the way, so this is a breadth-first search.
  for (const [name, depth] of depths) {
    if (depth > maxDepth) throw badType(name, `must be nested at most ${maxDepth} deep`)
    if (depths.size > maxTypes) throw invalidParams(`typedData.types: must use at most ${maxTypes} structs`)
    for (const held of structsIn(name, types[name] ?? [], types)) if (!depths.has(held)) depths.set(held, depth + 1)
  }
  return Object.fromEntries([...depths.keys()].map((name) => [name, types[name] ?? []]))
}
