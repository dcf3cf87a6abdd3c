import type { Address } from 'viem'
import { permit2Address, toAsset } from '../../action/asset.ts'
import { domainName, struct, type TypedData } from '../../action/hash.ts'
import { callContextOf } from '../call.ts'
import { refuseOwnOperation } from '../doors.ts'
import { formatMembers, membersOf } from '../eip712/types.ts'
import { findMessageFormat, readDescribedMessage } from '../erc7730/message.ts'
import { asBuiltIn, field } from '../fields.ts'
import { builtInSource, caution, type DecodeContext, danger, opaque } from '../reading.ts'
import { cowOrder } from './cow.ts'
import { declaredVerifier, hasDomain, verifierOf } from './domain.ts'
import type { MessageDraft, Protocol, ProtocolContext, SigningContext, TypeContext, TypeDraft } from './draft.ts'
import { farcaster } from './farcaster.ts'
import { governance } from './governance.ts'
import { hyperliquid, refuseTradingAction } from './hyperliquid.ts'
import { leavesOf, messageLeaves, messageMembers, partiesIn, summarised, toField } from './leaves.ts'
import { lens } from './lens.ts'
import { type Permit, permits } from './permits.ts'
import { polymarket } from './polymarket.ts'
import { rarible } from './rarible.ts'
import { safeTx } from './safe-tx.ts'
import { seaportBulkOrder, seaportOrder } from './seaport.ts'
import { snapshot } from './snapshot.ts'
import { encodedTypeOf, isTrusted, readTrusted, refuseConcealed, showUndescribed, typeToTrust } from './trust.ts'
import { uniswapX } from './uniswapx.ts'
import { velora } from './velora.ts'
import { x402 } from './x402.ts'

const protocols = [safeTx, seaportOrder, seaportBulkOrder, cowOrder]
const messageTypes = [snapshot, hyperliquid, polymarket, farcaster, governance, rarible, velora, lens].flat()
const witnessTypes = [...uniswapX, ...x402]

function hasTypesOf(known: Pick<Protocol, 'primaryType' | 'structs'>, { types, primaryType }: TypedData): boolean {
  if (known.primaryType !== primaryType) return false
  return Object.entries(known.structs).every(([name, expected]) => {
    const actual = formatMembers(membersOf(types, name))
    if (typeof expected !== 'string') return expected.test(actual)
    const hasWitness = 'witnessed' in known && name === primaryType
    return hasWitness ? actual.startsWith(`${expected},`) : actual === expected
  })
}

function isPermit2Domain({ types, domain }: TypedData): boolean {
  return (
    formatMembers(types.EIP712Domain) === 'string name,uint256 chainId,address verifyingContract' &&
    domain.name === 'Permit2' &&
    domain.verifyingContract === permit2Address
  )
}

const builtInDraft = (name: string, draft: TypeDraft, fields: MessageDraft['fields']): MessageDraft => ({
  ...draft,
  fields,
  summary: asBuiltIn(draft.summary) ?? [],
  ...builtInSource(name),
})

async function readPermit(permit: Permit, signing: ProtocolContext, hasDescriptor: boolean): Promise<MessageDraft> {
  const { typedData, verifier, account, context } = signing
  const { types, primaryType, domain, message } = typedData
  const { owner, ...draft } = permit.read(message as never, toAsset('erc20', verifier))
  const witnessMembers = types[primaryType]?.slice(struct(permit.structs[primaryType] ?? '').length) ?? []
  const witnessType = witnessTypes.find((one) => hasTypesOf(one, typedData))
  if (witnessType?.isSpender(message.spender as Address, Number(domain.chainId))) {
    const fields = [...draft.fields, ...leavesOf(types, witnessMembers, message).map(toField)]
    const read = witnessType.read(message as never, account)
    return builtInDraft(witnessType.name, { deadline: draft.deadline, ...read }, fields)
  }
  const notes: string[] = []
  // The limits still count, because the permit's owner may be a contract account that accepts this key's signature.
  if (owner && account && owner !== account) notes.push(`This concerns the tokens of ${owner}, not of your account.`)
  if (permit.verifier === 'token') {
    const { standard } = await context.tokenFacts(verifier)
    if (standard !== 'erc20' && standard !== 'unchecked') {
      notes.push(`${verifier} does not answer as an ERC-20 token on this chain, so this may mean something else.`)
    }
  }
  const members = hasDescriptor ? [] : witnessMembers
  const unread =
    members.length > 0 ? { contract: verifier, primaryType, encodedType: encodedTypeOf(typedData) } : undefined
  const trusted = await isTrusted(unread, context)
  const leaves = leavesOf(types, members, message)
  const witness = trusted ? leaves.map(toField) : showUndescribed(leaves, primaryType, unread)
  const { summary, more } = summarised(witness)
  if (trusted)
    notes.push('Effects unknown: you trust this type, but Countersign cannot tell what its further terms mean.')
  const lookalike = `This looks like ${witnessType?.name}, but its spender is not the ${witnessType?.name} contract for it on this chain. The spender can take the tokens, whatever the rest says.`
  return {
    ...draft,
    ...builtInSource(permit.protocol),
    described: !permit.witnessed || trusted,
    ...(trusted && { effects: 'unknown' }),
    unread,
    beneficiaries: [...(draft.beneficiaries ?? []), ...partiesIn(typedData, members, account, trusted).beneficiaries],
    fields: [...draft.fields, ...witness],
    summary: [...(draft.summary ?? []), ...summary],
    cautions: [...(witnessType ? [danger(lookalike)] : (draft.cautions ?? [])), ...notes.map(caution), ...more],
  }
}

/** Returns undefined unless the types and the domain's name exactly match a protocol that has a decoder. */
async function readProtocol(signing: ProtocolContext): Promise<MessageDraft | undefined> {
  const { typedData, verifier } = signing
  const protocol = protocols.find((one) => one.domainName === typedData.domain.name && hasTypesOf(one, typedData))
  if (!protocol) return undefined
  const { name, verifiers } = protocol
  const draft = await protocol.read(typedData.message as never, signing)
  const unknownVerifier = `${verifier} is not a known address of ${name}. It may do something else with this signature.`
  const cautions = [
    ...(draft.cautions ?? []),
    ...(verifiers && !verifiers.includes(verifier) ? [caution(unknownVerifier)] : []),
  ]
  return builtInDraft(name, { ...draft, cautions }, draft.fields)
}

/** Returns undefined unless the types and the whole domain are those of a known type. */
async function readKnownType(signing: TypeContext): Promise<MessageDraft | undefined> {
  const { typedData, verifier } = signing
  const type = messageTypes.find(
    (one) => hasTypesOf(one, typedData) && (one.domains?.some((each) => hasDomain(typedData, each)) ?? verifier),
  )
  const draft = await type?.read(typedData.message as never, signing)
  if (!type || !draft) return undefined
  const { beforeFees, summary = [] } = draft
  const amounts = [
    ...(beforeFees ? [field.amount('Price before fees', beforeFees.asset, beforeFees.amount)] : []),
    ...summary.filter(({ value }) => value.type === 'amount'),
  ]
  return builtInDraft(type.name, draft, [...amounts, ...messageLeaves(typedData).map(toField)])
}

function readUndescribed(typedData: TypedData, signer: SigningContext, resembles: Permit | undefined): MessageDraft {
  refuseTradingAction(typedData)
  const unread = typeToTrust(typedData, signer)
  // Where trust is a way out, the refusal that names the field with the bytes comes first.
  if (!unread) refuseConcealed(typedData, unread)
  const fields = showUndescribed(messageLeaves(typedData), typedData.primaryType, unread)
  refuseConcealed(typedData, unread)
  const { beneficiaries, cautions } = partiesIn(typedData, messageMembers(typedData), signer.account, false)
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

async function readBody(typedData: TypedData, signer: SigningContext, context: DecodeContext): Promise<MessageDraft> {
  const [{ account }, verifier] = [signer, verifierOf(typedData)]
  const permit = permits.find((one) => hasTypesOf(one, typedData))
  const isPermit = permit && (permit.verifier === 'token' || isPermit2Domain(typedData))
  const callContext = callContextOf(context, account)
  const found = await findMessageFormat(typedData, declaredVerifier(typedData), account, callContext)
  const knownType = await readKnownType({ typedData, verifier, account, context })
  // A bundled descriptor adds nothing to a known type. Of a witness it could mislead, as it holds for any spender.
  const format = found?.isBundled && (knownType || (isPermit && permit.witnessed)) ? undefined : found
  const signing = verifier && { typedData, verifier, account, context }
  const known =
    knownType ??
    (signing && (await (isPermit ? readPermit(permit, signing, format !== undefined) : readProtocol(signing))))
  if (format) return readDescribedMessage(format, callContext, known)
  return known ?? (await readTrusted(typedData, signer, context)) ?? readUndescribed(typedData, signer, permit)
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
  refuseOwnOperation(typedData, signer.account)
  const domainLeaves = leavesOf(types, types.EIP712Domain ?? [], domain)
  const domainFields = showUndescribed(
    domainLeaves.map((leaf) => ({ ...leaf, label: `Domain ${leaf.label}` })),
    primaryType,
  )
  const draft = await readBody(typedData, signer, context)
  const fields = [...draft.fields, field.foreign('Primary type', primaryType), ...domainFields]
  return { ...draft, target: verifierOf(typedData), method: primaryType, fields }
}
