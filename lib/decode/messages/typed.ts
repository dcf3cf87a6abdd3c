import type { Address } from 'viem'
import { permit2Address, toAsset } from '../../action/asset.ts'
import { domainName, struct, type TypedData } from '../../action/hash.ts'
import { quote } from '../../action/parse.ts'
import type { Unread } from '../../action/refusal.ts'
import { callContextOf } from '../call.ts'
import { holdsBytes, type Leaf, leavesOf, toField } from '../eip712/leaves.ts'
import { formatMembers, membersOf } from '../eip712/types.ts'
import { findMessageFormat, readDescribedMessage } from '../erc7730/message.ts'
import { field } from '../fields.ts'
import { type DecodeContext, type Field, opaque } from '../reading.ts'
import type { MessageDraft, Signer } from './draft.ts'
import { type Permit, permits } from './permits.ts'
import { readProtocol } from './protocols.ts'
import { readTrusted, typeToTrust } from './trusted.ts'

/** Values that nothing explains can be shown, unless they are bytes: those can stand for anything. */
function showUndescribed(leaves: Leaf[], primaryType: string, unread?: Unread): Field[] {
  const hidden = leaves.find((leaf) => holdsBytes(leaf) && leaf.name !== 'nonce' && leaf.name !== 'salt')
  if (hidden) {
    const where = `the field ${quote(hidden.label)} of ${quote(primaryType)}`
    throw opaque(`Countersign cannot read ${where}: it holds bytes, which could stand for anything.`, unread)
  }
  return leaves.map(toField)
}

function hasTypesOf(permit: Permit, { types, primaryType }: TypedData): boolean {
  return (
    permit.primaryType === primaryType &&
    Object.entries(permit.structs).every(([name, expected]) => {
      const actual = formatMembers(membersOf(types, name))
      return permit.witnessed && name === primaryType ? actual.startsWith(`${expected},`) : actual === expected
    })
  )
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

async function readPermit(
  permit: Permit,
  typedData: TypedData,
  verifier: Address,
  { account }: Signer,
  context: DecodeContext,
  hasDescriptor: boolean,
): Promise<MessageDraft> {
  const { types, primaryType, message } = typedData
  const { owner, ...draft } = permit.read(message as never, toAsset('erc20', verifier))
  const cautions = [...(draft.cautions ?? [])]
  // The limits stay: the owner may be a contract account that accepts this key's signature.
  if (owner && account && owner !== account) cautions.push(`This concerns the tokens of ${owner}, not of your account.`)
  if (permit.verifier === 'token') {
    const { standard } = await context.tokenFacts(verifier)
    if (standard !== 'erc20' && standard !== 'unchecked') {
      cautions.push(`${verifier} does not answer as an ERC-20 token on this chain, so this may mean something else.`)
    }
  }
  const known = struct(permit.structs[primaryType] ?? '').length
  const members = hasDescriptor ? [] : (types[primaryType]?.slice(known) ?? [])
  const unread = members.length > 0 ? typeToTrust(typedData, verifier) : undefined
  const isTrusted = unread !== undefined && (await context.knowledge?.trustsType(verifier, unread.encodedType)) === true
  const leaves = leavesOf(types, members, message)
  const witness = isTrusted ? leaves.map(toField) : showUndescribed(leaves, primaryType, unread)
  if (isTrusted)
    cautions.push('Effects unknown: you trust this type, but Countersign cannot tell what its witness means.')
  return {
    ...draft,
    source: `Built-in ${permit.protocol} decoder`,
    described: !permit.witnessed || isTrusted,
    unread,
    fields: [...draft.fields, ...witness],
    summary: [...(draft.summary ?? []), ...witness],
    cautions,
  }
}

function readUndescribed(typedData: TypedData, resembles: Permit | undefined): MessageDraft {
  const { types, primaryType, message } = typedData
  const verifier = verifierOf(typedData)
  const unread = verifier && typeToTrust(typedData, verifier)
  const members = primaryType === 'EIP712Domain' ? [] : (types[primaryType] ?? [])
  const fields = showUndescribed(leavesOf(types, members, message), primaryType, unread)
  const lookalike = `This has the form of a permit (${resembles?.protocol}) but not its domain. It may still let someone take tokens.`
  return {
    intent: 'Sign typed data',
    source: 'The types that the requester declared',
    described: false,
    unread,
    fields,
    summary: fields,
    cautions: resembles ? [lookalike] : [],
  }
}

export async function readTyped(typedData: TypedData, signer: Signer, context: DecodeContext): Promise<MessageDraft> {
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
  const format = await findMessageFormat(typedData, target, signer.account, context)
  const known =
    permit && target && (permit.verifier === 'token' || isPermit2Domain(typedData))
      ? await readPermit(permit, typedData, target, signer, context, format !== undefined)
      : await readProtocol(typedData, target, signer, context)
  const draft = format
    ? await readDescribedMessage(format, callContextOf(context, signer.account), known)
    : (known ?? (await readTrusted(typedData, target, context)) ?? readUndescribed(typedData, permit))
  const fields = [...draft.fields, field.foreign('Primary type', primaryType), ...domainFields]
  return { ...draft, target, method: primaryType, fields }
}
