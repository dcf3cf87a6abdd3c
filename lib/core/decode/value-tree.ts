import { type AbiParameter, type Address, checksumAddress, type Hex, numberToHex, size, stringToHex } from 'viem'
import type { TypedData, TypeField } from '../action/hash.ts'
import { type Checksum, decodeCanonical } from './abi.ts'
import { arrayOf, membersOf, pathTo } from './eip712/types.ts'
import { namedField, namesNoAmount } from './names.ts'
import type { Field, FieldValue } from './reading.ts'

// The arguments of a call or the members of a message as a tree, to list them or follow a descriptor's paths.

export type Datum =
  | { type: 'address'; value: Address }
  | { type: 'integer'; value: bigint }
  | { type: 'bool'; value: boolean }
  | { type: 'string'; value: string }
  | { type: 'bytes'; value: Hex }

/** `path` is the label of a value that is shown raw. `name` is the member that holds the value or its list. */
type Place = { path: string; name: string }
export type Atom = Place & { kind: 'atom'; datum: Datum; abiType?: string; isSlice?: true }
export type Node = Atom | (Place & { kind: 'struct' | 'list'; children: Node[] })

function datumOf(type: string, value: unknown): Datum {
  if (type === 'address' || type === 'bool' || type === 'string') return { type, value } as Datum
  if (type.startsWith('bytes')) return { type: 'bytes', value: value as Hex }
  return { type: 'integer', value: BigInt(value as bigint | number) }
}

function listOf(place: Place, items: unknown, nodeOf: (item: unknown, place: Place) => Node): Node {
  const children = (items as unknown[]).map((item, at) => nodeOf(item, { ...place, path: `${place.path}[${at}]` }))
  return { kind: 'list', ...place, children }
}

const root: Place = { path: '', name: '' }

/** A tuple with named members decodes to an object, where two members of one name would collide. This avoids that. */
function withoutNames(parameters: readonly AbiParameter[]): AbiParameter[] {
  return parameters.map((parameter) => ({
    type: parameter.type,
    ...('components' in parameter && { components: withoutNames(parameter.components) }),
  }))
}

/** Returns the arguments and any bytes after them, or undefined unless the data starts with their canonical encoding. */
export function decodeTree(inputs: readonly AbiParameter[], data: Hex, checksum?: Checksum) {
  function nodeOf(parameter: AbiParameter, value: unknown, place: Place): Node {
    const { type } = parameter
    if (type.endsWith(']')) {
      const item = { ...parameter, type: type.slice(0, type.lastIndexOf('[')) }
      return listOf(place, value, (one, at) => nodeOf(item, one, at))
    }
    if (!('components' in parameter)) return { kind: 'atom', ...place, datum: datumOf(type, value), abiType: type }
    const children = parameter.components.map((member, at) => {
      const name = member.name || `#${at + 1}`
      return nodeOf(member, (value as unknown[])[at], { name, path: place.path ? `${place.path}.${name}` : name })
    })
    return { kind: 'struct', ...place, children }
  }
  const decoded = decodeCanonical(withoutNames(inputs), data, checksum)
  return decoded && { ...decoded, tree: nodeOf({ type: 'tuple', components: inputs }, decoded.values, root) }
}

export function memberNodes(types: TypedData['types'], members: TypeField[], struct: unknown, parent = ''): Node[] {
  function nodeOf(type: string, value: unknown, place: Place): Node {
    const [array, inner] = [arrayOf(type), membersOf(types, type)]
    if (array) return listOf(place, value, (one, at) => nodeOf(array.item, one, at))
    if (!inner) return { kind: 'atom', ...place, datum: datumOf(type, value) }
    return { kind: 'struct', ...place, children: memberNodes(types, inner, value, place.path) }
  }
  return members.map(({ name, type }) =>
    nodeOf(type, (struct as Record<string, unknown>)[name], { name, path: pathTo(parent, name) }),
  )
}

export function treeOfMessage({ types, primaryType, message }: TypedData): Node {
  return { kind: 'struct', ...root, children: memberNodes(types, types[primaryType] ?? [], message) }
}

/** Every value, and every empty list, in the order that they are encoded. */
export function leafNodes(node: Node): Node[] {
  const isLeaf = node.kind === 'atom' || (node.kind === 'list' && node.children.length === 0)
  return isLeaf ? [node] : node.children.flatMap(leafNodes)
}

export function rawValue(node: Node): FieldValue {
  if (node.kind !== 'atom') return { type: 'text', text: 'empty' }
  const { type, value } = node.datum
  if (type === 'address') return { type, address: value }
  if (type === 'bytes') return { type, hex: value }
  return { type: type === 'string' ? 'foreign' : 'text', text: `${value}` }
}

export const integerOf = (node: Node) =>
  node.kind === 'atom' && node.datum.type === 'integer' ? node.datum.value : undefined

export const asField = (node: Node): Field => ({
  ...namedField(node.path, rawValue(node)),
  integer: namesNoAmount(node.name) ? undefined : integerOf(node),
})

/** An ABI says nothing of what a `bytes` argument will make the contract do. */
export const isUnexplained = (node: Node) =>
  node.kind === 'atom' && node.abiType === 'bytes' && node.datum.value !== '0x'

/** The bytes that a path's slice refers to. A number takes a whole 32-byte word, as in calldata. */
export function bytesOf({ type, value }: Datum): Hex {
  if (type === 'integer') return numberToHex(BigInt.asUintN(256, value), { size: 32 })
  if (type === 'bool') return value ? '0x01' : '0x00'
  return type === 'string' ? stringToHex(value) : (value.toLowerCase() as Hex)
}

/** Contracts pack an address into the low 20 bytes of a word. */
export function addressIn(datum: Datum | undefined): Address | undefined {
  if (!datum || datum.type === 'bool') return undefined
  if (datum.type === 'address') return datum.value
  const hex = datum.type === 'string' ? datum.value : bytesOf(datum)
  if (datum.type === 'string' ? !/^0x[0-9a-f]{40}$/i.test(hex) : hex.length < 42 || hex.length > 66) return undefined
  return checksumAddress(`0x${hex.slice(-40)}`)
}

export function integerIn(datum: Datum | undefined): bigint | undefined {
  if (datum?.type === 'integer') return datum.value
  if (datum?.type === 'string')
    return /^(-?\d{1,78}|0x[0-9a-f]{1,64})$/i.test(datum.value) ? BigInt(datum.value) : undefined
  return datum?.type === 'bytes' && datum.value !== '0x' && size(datum.value) <= 32 ? BigInt(datum.value) : undefined
}

function cut(node: Node, from: string, to: string): Node | undefined {
  if (node.kind === 'struct') return undefined
  const hex = node.kind === 'atom' ? bytesOf(node.datum) : '0x'
  const length = node.kind === 'atom' ? size(hex) : node.children.length
  const [start = 0, end = 0] = [Number(from), Number(to || length)].map((at) => (at < 0 ? at + length : at))
  if (start < 0 || start > end || end > length) return undefined
  if (node.kind !== 'atom') return { ...node, children: node.children.slice(start, end) }
  const value: Hex = `0x${hex.slice(2 + 2 * start, 2 + 2 * end)}`
  return { ...node, datum: { type: 'bytes', value }, isSlice: true }
}

function step(node: Node, name: string): Node | undefined {
  const [, from, to] = /^\[(-?\d+|):(-?\d+|)\]$/.exec(name) ?? []
  if (from !== undefined && to !== undefined) return cut(node, from, to)
  if (node.kind === 'struct') return node.children.find((child) => child.name === name)
  return node.kind === 'list' && /^\[-?\d+\]$/.test(name) ? node.children.at(Number(name.slice(1, -1))) : undefined
}

/** Follows a path such as `orders.[-1].route.[0:20]`. Returns undefined if no such value or slice exists. */
export function follow(start: Node, path: string): Node | undefined {
  const steps = path.split('.').filter(Boolean)
  return steps.reduce<Node | undefined>((node, name) => node && step(node, name), start)
}
