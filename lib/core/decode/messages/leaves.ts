import { type Address, checksumAddress, size } from 'viem'
import type { TypedData, TypeField } from '../../action/hash.ts'
import { field } from '../fields.ts'
import { beneficiaryNamed, namedField } from '../names.ts'
import { partiesAmong } from '../parties.ts'
import { caution, type Field } from '../reading.ts'
import { type Atom, leafNodes, memberNodes, type Node, rawValue } from '../value-tree.ts'
import { verifierOf } from './domain.ts'

// The values of typed data as they are signed, with no decoder's meaning.

/** A signed value, labelled with its path. `name` is the member that holds it. */
export type Leaf = Field & { name: string }

/** Every value under these members of a normalised struct, in the order that they are hashed. */
export function leavesOf(types: TypedData['types'], members: TypeField[], values: unknown): Leaf[] {
  function visit(node: Node): Leaf[] {
    const { name, path } = node
    if (node.kind === 'atom') return [{ name, label: path, value: rawValue(node) }]
    return node.children.length > 0 ? node.children.flatMap(visit) : [{ name, ...field.text(path, 'Empty') }]
  }
  return memberNodes(types, members, values).flatMap(visit)
}

export const toField = ({ label, value }: Leaf): Field => namedField(label, value)

const maxSummary = 64

/** The fields that the card shows first, and the caution that it needs if those are not all. */
export function summarised(fields: Field[]) {
  const count = fields.length.toLocaleString('en')
  const more = caution(
    `This has ${count} fields. The first ${maxSummary} are shown, and “Every argument” lists them all.`,
  )
  return { summary: fields.slice(0, maxSummary), more: fields.length > maxSummary ? [more] : [] }
}

/** Whether a value is bytes that could hide a meaning. Bytes that are all zero cannot. */
export const holdsBytes = ({ value }: Leaf) => value.type === 'bytes' && /[1-9a-f]/.test(value.hex)

/** A service may take an address as a string: alone, with or without 0x, or within other text as in CAIP-10. */
function withAddress(atom: Atom): Atom {
  const digits = atom.datum.type === 'string' && /(?:^|\b0x)([0-9a-f]{40})\b/i.exec(atom.datum.value.trim())?.[1]
  return digits ? { ...atom, datum: { type: 'address', value: checksumAddress(`0x${digits}`) } } : atom
}

/** The parties among these members of the message. Names that the requester chose are not taken for roles. */
export function partiesIn(
  typedData: TypedData,
  members: TypeField[],
  account: Address | undefined,
  isTrusted: boolean,
) {
  const atoms = memberNodes(typedData.types, members, typedData.message)
    .flatMap(leafNodes)
    .filter((node) => node.kind === 'atom')
    .map(withAddress)
  const named = atoms.flatMap(({ name, datum }) =>
    isTrusted && datum.type === 'address' ? beneficiaryNamed(name, datum.value) : [],
  )
  return partiesAmong({ name: typedData.primaryType, atoms, named, own: [account, verifierOf(typedData)] })
}

/** The primary type's members. With the domain as the primary type, no message is signed. */
export const messageMembers = ({ types, primaryType }: TypedData) =>
  primaryType === 'EIP712Domain' ? [] : (types[primaryType] ?? [])

export const messageLeaves = (typedData: TypedData) =>
  leavesOf(typedData.types, messageMembers(typedData), typedData.message)

export const isNonceName = (name: string) => name === 'nonce' || name === 'salt'

/** A nonce or a salt only makes a message unique, for which 32 bytes are enough. */
const isNonce = ({ name, value }: Leaf) => isNonceName(name) && value.type === 'bytes' && size(value.hex) <= 32

/** The bytes that could mean anything. */
export const hiddenAmong = (leaves: Leaf[]) => leaves.filter((leaf) => holdsBytes(leaf) && !isNonce(leaf))
