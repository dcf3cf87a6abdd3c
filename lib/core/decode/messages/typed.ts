import type { Address } from 'viem'
import { permit2Address, toAsset } from '../../action/asset.ts'
import { domainName, struct, type TypedData, type TypeField } from '../../action/hash.ts'
import { quote } from '../../action/parse.ts'
import type { Unread } from '../../action/refusal.ts'
import { callContextOf } from '../call.ts'
import { formatMembers, membersOf } from '../eip712/types.ts'
import { findMessageFormat, readDescribedMessage } from '../erc7730/message.ts'
import { asBuiltIn, field } from '../fields.ts'
import { beneficiaryNamed, namedField } from '../names.ts'
import { partiesAmong } from '../parties.ts'
import { builtInSource, caution, type DecodeContext, type Field, opaque } from '../reading.ts'
import { leafNodes, memberNodes, type Node, rawValue } from '../value-tree.ts'
import { cowOrder } from './cow.ts'
import type { MessageDraft, Protocol, ProtocolContext, SigningContext } from './draft.ts'
import { type Permit, permits } from './permits.ts'
import { safeTx } from './safe-tx.ts'
import { seaportBulkOrder, seaportOrder } from './seaport.ts'

/** A signed value, labelled with its path. `name` is the member that holds it. */
type Leaf = Field & { name: string }

/** Every value under these members of a normalised struct, in the order that they are hashed. */
function leavesOf(types: TypedData['types'], members: TypeField[], values: unknown): Leaf[] {
  function visit(node: Node): Leaf[] {
    const { name, path } = node
    if (node.kind === 'atom') return [{ name, label: path, value: rawValue(node) }]
    return node.children.length > 0 ? node.children.flatMap(visit) : [{ name, ...field.text(path, 'Empty') }]
  }
  return memberNodes(types, members, values).flatMap(visit)
}

const toField = ({ label, value }: Leaf): Field => namedField(label, value)

const maxSummary = 64

/** The fields that the card shows first, and the caution that it needs if those are not all. */
function summarised(fields: Field[]) {
  const count = fields.length.toLocaleString('en')
  const more = caution(
    `This has ${count} fields. The first ${maxSummary} are shown, and “Every argument” lists them all.`,
  )
  return { summary: fields.slice(0, maxSummary), more: fields.length > maxSummary ? [more] : [] }
}

/** Whether a value is bytes that could hide a meaning. Bytes that are all zero cannot. */
const holdsBytes = ({ value }: Leaf) => value.type === 'bytes' && /[1-9a-f]/.test(value.hex)

/** What the owner's trust applies to: one contract, and the primary type with every type that it uses. */
function typeToTrust({ types, primaryType }: TypedData, contract: Address): Unread & { encodedType: string } {
  const others = Object.keys(types).filter((name) => name !== primaryType && name !== 'EIP712Domain')
  const encodedType = [primaryType, ...others.sort()].map((name) => `${name}(${formatMembers(types[name])})`).join('')
  return { contract, primaryType, encodedType }
}

/** The parties among these members of the message. Names that the requester chose are not taken for roles. */
function partiesIn(typedData: TypedData, members: TypeField[], account: Address | undefined, isTrusted: boolean) {
  const atoms = memberNodes(typedData.types, members, typedData.message)
    .flatMap(leafNodes)
    .filter((node) => node.kind === 'atom')
  const named = atoms.flatMap(({ name, datum }) =>
    isTrusted && datum.type === 'address' ? beneficiaryNamed(name, datum.value) : [],
  )
  return partiesAmong({ name: typedData.primaryType, atoms, named, own: [account, verifierOf(typedData)] })
}

/** Returns undefined unless the owner trusts this type for this contract. */
async function readTrusted(typedData: TypedData, account: Address | undefined, { library }: DecodeContext) {
  const contract = verifierOf(typedData)
  const { types, primaryType, message } = typedData
  if (!contract || !(await library?.trustsType(contract, typeToTrust(typedData, contract).encodedType)))
    return undefined
  const leaves = leavesOf(types, types[primaryType] ?? [], message)
  const fields = leaves.filter((leaf) => !holdsBytes(leaf)).map(toField)
  const { beneficiaries, cautions } = partiesIn(typedData, types[primaryType] ?? [], account, true)
  const { summary, more } = summarised(fields)
  return {
    intent: 'Sign typed data',
    source: 'A type that you trust for this contract',
    fields,
    summary,
    unexplained: leaves.filter(holdsBytes).map(toField),
    beneficiaries,
    effects: 'unknown',
    cautions: [
      ...cautions,
      ...more,
      caution('Effects unknown: you trust this type, but Countersign cannot tell what a contract will do with it.'),
    ],
  } satisfies MessageDraft
}

/** Shows undescribed values as they are. Bytes, other than a nonce or a salt, are refused: they could mean anything. */
function showUndescribed(leaves: Leaf[], primaryType: string, unread?: Unread): Field[] {
  const hidden = leaves.find((leaf) => holdsBytes(leaf) && leaf.name !== 'nonce' && leaf.name !== 'salt')
  if (hidden) {
    const where = `the field ${quote(hidden.label)} of ${quote(primaryType)}`
    throw opaque(`Countersign cannot read ${where}: it holds bytes, which could stand for anything.`, unread)
  }
  return leaves.map(toField)
}

function hasTypesOf(known: Permit | Protocol, { types, primaryType }: TypedData): boolean {
  if (known.primaryType !== primaryType) return false
  return Object.entries(known.structs).every(([name, expected]) => {
    const actual = formatMembers(membersOf(types, name))
    if (typeof expected !== 'string') return expected.test(actual)
    const hasWitness = 'witnessed' in known && name === primaryType
    return hasWitness ? actual.startsWith(`${expected},`) : actual === expected
  })
}

function verifierOf({ types, domain }: TypedData): Address | undefined {
  const isAddress = types.EIP712Domain?.some(({ name, type }) => name === 'verifyingContract' && type === 'address')
  return isAddress ? (domain.verifyingContract as Address) : undefined
}

function isPermit2Domain({ types, domain }: TypedData): boolean {
  return (
    formatMembers(types.EIP712Domain) === 'string name,uint256 chainId,address verifyingContract' &&
    domain.name === 'Permit2' &&
    domain.verifyingContract === permit2Address
  )
}

async function readPermit(permit: Permit, signing: ProtocolContext, hasDescriptor: boolean): Promise<MessageDraft> {
  const { typedData, verifier, account, context } = signing
  const { types, primaryType, message } = typedData
  const { owner, ...draft } = permit.read(message as never, toAsset('erc20', verifier))
  const notes: string[] = []
  // The limits still count, because the permit's owner may be a contract account that accepts this key's signature.
  if (owner && account && owner !== account) notes.push(`This concerns the tokens of ${owner}, not of your account.`)
  if (permit.verifier === 'token') {
    const { standard } = await context.tokenFacts(verifier)
    if (standard !== 'erc20' && standard !== 'unchecked') {
      notes.push(`${verifier} does not answer as an ERC-20 token on this chain, so this may mean something else.`)
    }
  }
  const known = struct(permit.structs[primaryType] ?? '').length
  const members = hasDescriptor ? [] : (types[primaryType]?.slice(known) ?? [])
  const unread = members.length > 0 ? typeToTrust(typedData, verifier) : undefined
  const isTrusted = unread !== undefined && (await context.library?.trustsType(verifier, unread.encodedType)) === true
  const leaves = leavesOf(types, members, message)
  const witness = isTrusted ? leaves.map(toField) : showUndescribed(leaves, primaryType, unread)
  const { summary, more } = summarised(witness)
  if (isTrusted) notes.push('Effects unknown: you trust this type, but Countersign cannot tell what its witness means.')
  return {
    ...draft,
    ...builtInSource(permit.protocol),
    described: !permit.witnessed || isTrusted,
    ...(isTrusted && { effects: 'unknown' }),
    unread,
    beneficiaries: [...(draft.beneficiaries ?? []), ...partiesIn(typedData, members, account, isTrusted).beneficiaries],
    fields: [...draft.fields, ...witness],
    summary: [...(draft.summary ?? []), ...summary],
    cautions: [...(draft.cautions ?? []), ...notes.map(caution), ...more],
  }
}

const protocols = [safeTx, seaportOrder, seaportBulkOrder, cowOrder]

/** Returns undefined unless the types and the domain's name exactly match a protocol that has a decoder. */
async function readProtocol(signing: ProtocolContext): Promise<MessageDraft | undefined> {
  const { typedData, verifier } = signing
  const protocol = protocols.find((one) => one.domainName === typedData.domain.name && hasTypesOf(one, typedData))
  if (!protocol) return undefined
  const { name, verifiers } = protocol
  const draft = await protocol.read(typedData.message as never, signing)
  const unknownVerifier = `${verifier} is not a known address of ${name}. It may do something else with this signature.`
  return {
    ...draft,
    summary: asBuiltIn(draft.summary) ?? [],
    ...builtInSource(name),
    cautions: [
      ...(draft.cautions ?? []),
      ...(verifiers && !verifiers.includes(verifier) ? [caution(unknownVerifier)] : []),
    ],
  }
}

function readUndescribed(
  typedData: TypedData,
  account: Address | undefined,
  resembles: Permit | undefined,
): MessageDraft {
  const { types, primaryType, message } = typedData
  const verifier = verifierOf(typedData)
  const unread = verifier && typeToTrust(typedData, verifier)
  const members = primaryType === 'EIP712Domain' ? [] : (types[primaryType] ?? [])
  const fields = showUndescribed(leavesOf(types, members, message), primaryType, unread)
  const { beneficiaries, cautions } = partiesIn(typedData, members, account, false)
  const { summary, more } = summarised(fields)
  const lookalike = `This has the form of a permit (${resembles?.protocol}) but not its domain. It may still let someone take tokens.`
  return {
    intent: 'Sign typed data',
    source: 'The types that the requester declared',
    described: false,
    unread,
    fields,
    summary,
    beneficiaries,
    cautions: [...cautions, ...(resembles ? [caution(lookalike)] : []), ...more],
  }
}

export async function readTyped(
  typedData: TypedData,
  signer: SigningContext,
  context: DecodeContext,
): Promise<MessageDraft> {
  const { types, primaryType, domain } = typedData
  if (domain.name === domainName) {
    throw opaque("The typed data is in Countersign's own domain, where a signature could pass for an approval.")
  }
  const domainLeaves = leavesOf(types, types.EIP712Domain ?? [], domain)
  const domainFields = showUndescribed(
    domainLeaves.map((leaf) => ({ ...leaf, label: `Domain ${leaf.label}` })),
    primaryType,
  )
  const target = verifierOf(typedData)
  const permit = permits.find((one) => hasTypesOf(one, typedData))
  const callContext = callContextOf(context, signer.account)
  const format = await findMessageFormat(typedData, target, signer.account, callContext)
  const signing = target && { typedData, verifier: target, account: signer.account, context }
  const isPermit = permit && (permit.verifier === 'token' || isPermit2Domain(typedData))
  const known =
    signing && (await (isPermit ? readPermit(permit, signing, format !== undefined) : readProtocol(signing)))
  const draft = format
    ? await readDescribedMessage(format, callContext, known)
    : (known ??
      (await readTrusted(typedData, signer.account, context)) ??
      readUndescribed(typedData, signer.account, permit))
  const fields = [...draft.fields, field.foreign('Primary type', primaryType), ...domainFields]
  return { ...draft, target, method: primaryType, fields }
}
