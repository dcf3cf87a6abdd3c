import { type Address, checksumAddress, type Hex } from 'viem'
import { quote } from '../../action/parse.ts'
import { opaque } from '../reading.ts'
import { type Atom, addressIn, type Datum, follow, integerIn, leafNodes, type Node } from '../value-tree.ts'
import type { Descriptor, FieldSpec, Format, LeafSpec } from './descriptor.ts'

// Applies a format to one call or message, flattening its definitions, groups and lists into slots: the values to show.

/** The values that `@.` paths refer to. `from` is unknown offline, and a message has no `value`. */
type Container = { chainId: number; to?: Address; from?: Address; value?: bigint }

/** A descriptor's format that binds to a call or a message, and the values that it is to describe. `name` is the function's or the primary type's. */
export type MatchedFormat = {
  descriptor: Descriptor
  format: Format
  name: string
  source: string
  tree: Node
  container: Container
}

export type Slot = {
  label: string
  /** Tells the items of a list apart, such as " 2". */
  ordinal: string
  format: string
  atom: Atom
  params: NonNullable<LeafSpec['params']>
  encryption: LeafSpec['encryption']
  /** The value of a parameter, whether it is given as `name` or as `namePath`. */
  param(name: string): Atom | undefined
}

const maxSlots = 8192

export const undecodable = ({ source }: MatchedFormat, label: string, cause: string) =>
  opaque(`Countersign cannot read the field ${quote(label)}: ${cause}. (${source})`)

function literal(value: unknown, path = ''): Atom | undefined {
  const atom = (datum: Datum): Atom => ({ kind: 'atom', path, name: '', datum })
  if (typeof value === 'boolean') return atom({ type: 'bool', value })
  if (typeof value === 'bigint' || Number.isInteger(value))
    return atom({ type: 'integer', value: BigInt(value as number) })
  if (typeof value !== 'string' && typeof value !== 'number') return undefined
  const text = `${value}`
  if (/^0x[0-9a-f]{40}$/i.test(text)) return atom({ type: 'address', value: checksumAddress(text as Hex) })
  return atom({ type: 'string', value: text })
}

const own = <Value>(table: Record<string, Value> | undefined, key: string) =>
  table && Object.hasOwn(table, key) ? table[key] : undefined

export function metadataAt({ metadata }: Descriptor, path: string): unknown {
  const member = (at: unknown, key: string) => (at && typeof at === 'object' ? own(Object(at), key) : undefined)
  return path.split('.').slice(1).reduce<unknown>(member, { metadata })
}

function resolve(matched: MatchedFormat, scope: Node, path: string): Node | undefined {
  const { descriptor, container, tree } = matched
  if (path.startsWith('$.')) return literal(metadataAt(descriptor, path))
  if (path === '@.from') return literal(container.from ?? 'Sender', path)
  if (path.startsWith('@.')) return literal(own<unknown>(container, path.slice(2)), path)
  // Some descriptors write `#.` before a path that is relative to its group.
  return path.startsWith('#.') ? (follow(tree, path.slice(2)) ?? follow(scope, path.slice(2))) : follow(scope, path)
}

const asAtom = (node: Node | undefined) => (node?.kind === 'atom' ? node : undefined)

/** A parameter is a literal, a path, or an entry of one of the descriptor's maps. */
export function parameterValue(
  matched: MatchedFormat,
  given: Slot['params'][string] | undefined,
  scope = matched.tree,
) {
  if (typeof given === 'string')
    return asAtom(/^(0x|-?\d)/.test(given) ? literal(given) : resolve(matched, scope, given))
  if (!given || typeof given !== 'object' || Array.isArray(given)) return literal(given)
  const key = `${asAtom(resolve(matched, scope, given.keyPath))?.datum.value}`.toLowerCase()
  const map = own(matched.descriptor.metadata.maps, given.map.replace('$.metadata.maps.', ''))
  return literal(Object.entries(map?.values ?? {}).find(([one]) => one.toLowerCase() === key)?.[1])
}

function isAmong(datum: Datum, candidates: unknown[]): boolean {
  return candidates.some((candidate) => {
    const other = literal(candidate)?.datum
    if (datum.type === 'integer' || other?.type === 'integer') return integerIn(datum) === integerIn(other)
    if (datum.type === 'address') return datum.value === addressIn(other)
    return datum.value === (datum.type === 'bytes' ? `${candidate}`.toLowerCase() : candidate)
  })
}

const wildcard = /(^|\.)\[\]/

/** Narrows a field to one item of its list. Parameters with a list path take the item at the same index. */
function atIndex(entry: FieldSpec, index: number): FieldSpec {
  const pick = <Value>(path: Value) => (typeof path === 'string' ? path.replace(wildcard, `$1[${index}]`) : path)
  const params = Object.entries(entry.params ?? {}).map(([name, value]) => [name, pick(value)])
  return { ...entry, path: pick(entry.path), params: Object.fromEntries(params) }
}

function withDefinition({ display }: Descriptor, entry: FieldSpec): FieldSpec {
  const base = own(display.definitions, entry.$ref?.replace('$.display.definitions.', '') ?? '')
  return base ? { ...base, ...entry, params: { ...base.params, ...entry.params } } : entry
}

/** `emptyLists` are the empty lists that the format refers to. Throws OPAQUE_PAYLOAD if a field has no value. */
export function layOut(matched: MatchedFormat): { slots: Slot[]; emptyLists: Node[] } {
  const slots: Slot[] = []
  const emptyLists: Node[] = []
  let visits = 0
  const fault = (entry: FieldSpec, cause: string) => undecodable(matched, entry.label ?? entry.path ?? '', cause)

  function lengthOf(entry: FieldSpec, scope: Node): number | undefined {
    const at = entry.visible === 'never' ? -1 : (entry.path?.search(wildcard) ?? -1)
    if (at < 0) return undefined
    const list = resolve(matched, scope, entry.path?.slice(0, at) ?? '')
    if (list?.kind !== 'list') throw fault(entry, `there is no list at ${quote(entry.path ?? '')}`)
    if (list.children.length === 0) emptyLists.push(list)
    return list.children.length
  }

  function place(entry: FieldSpec, atom: Atom, scope: Node, ordinals: number[]): void {
    const { visible, params = {}, encryption, format = 'raw', label = atom.name } = entry
    if (typeof visible === 'object' && 'mustMatch' in visible) {
      if (isAmong(atom.datum, visible.mustMatch)) return
      throw fault(entry, 'it holds a value that the descriptor does not allow')
    }
    if (typeof visible === 'object' && isAmong(atom.datum, visible.ifNotIn)) return
    if (slots.length === maxSlots) throw fault(entry, `the descriptor shows more than ${maxSlots} values`)
    const param = (name: string) => parameterValue(matched, params[name] ?? params[`${name}Path`], scope)
    const ordinal = ordinals.length > 0 ? ` ${ordinals.join('.')}` : ''
    slots.push({ label, ordinal, format, atom, params, encryption, param })
  }

  const counted = (ordinals: number[], index: number, length: number) =>
    length > 1 ? [...ordinals, index + 1] : ordinals

  function bundle(group: FieldSpec, entries: FieldSpec[], scope: Node, ordinals: number[]): void {
    const lengths = entries.map((entry) => lengthOf(entry, scope))
    const [length = 1, other] = new Set(lengths.filter((one) => one !== undefined))
    if (other !== undefined) throw fault(group, 'its lists differ in length')
    for (let index = 0; index < length; index++) {
      for (const entry of entries) visit(atIndex(entry, index), scope, counted(ordinals, index, length))
    }
  }

  function visit(entry: FieldSpec, scope: Node, ordinals: number[]): void {
    if (entry.visible === 'never') return
    if (++visits > 4 * maxSlots) throw fault(entry, `the descriptor shows more than ${maxSlots} values`)
    const length = lengthOf(entry, scope)
    if (length !== undefined) {
      for (let index = 0; index < length; index++) visit(atIndex(entry, index), scope, counted(ordinals, index, length))
      return
    }
    const { path = '', value, fields } = entry
    if (!fields && !path && value === undefined)
      throw fault(entry, 'the descriptor gives it neither a path nor a value')
    const constant =
      typeof value === 'string' && value.startsWith('$.') ? resolve(matched, scope, value) : literal(value)
    const node = value === undefined ? resolve(matched, scope, path) : constant
    if (!node) throw fault(entry, `there is no value at ${quote(`${value ?? path}`)}`)
    if (fields) {
      const entries = fields.map((one) => withDefinition(matched.descriptor, one))
      if (entry.iteration === 'bundled') bundle(entry, entries, node, ordinals)
      else for (const one of entries) visit(one, node, ordinals)
      return
    }
    const leaves = leafNodes(node)
    for (const [index, leaf] of leaves.entries()) {
      if (leaf.kind === 'atom') place(entry, leaf, scope, counted(ordinals, index, leaves.length))
    }
  }

  for (const entry of matched.format.fields) visit(withDefinition(matched.descriptor, entry), matched.tree, [])
  return { slots, emptyLists }
}
