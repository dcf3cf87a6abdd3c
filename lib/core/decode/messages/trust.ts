import { hashStruct, zeroAddress } from 'viem'
import type { TypedData } from '../../action/hash.ts'
import { quote } from '../../action/parse.ts'
import type { Concealed, UnreadType } from '../../action/refusal.ts'
import { formatMembers } from '../eip712/types.ts'
import { caution, type DecodeContext, danger, opaque } from '../reading.ts'
import { concealedIn } from './concealed.ts'
import { declaredVerifier, verifierOf } from './domain.ts'
import type { MessageDraft, SigningContext } from './draft.ts'
import {
  hiddenAmong,
  holdsBytes,
  type Leaf,
  messageLeaves,
  messageMembers,
  partiesIn,
  summarised,
  toField,
} from './leaves.ts'

// The owner can trust a type that nothing reads: for its contract, or for one site if its domain names no contract.

/** EIP-712's `encodeType`: the primary type, and every type that it uses. */
export function encodedTypeOf({ types, primaryType }: TypedData): string {
  const others = Object.keys(types).filter((name) => name !== primaryType && name !== 'EIP712Domain')
  return [primaryType, ...others.sort()].map((name) => `${name}(${formatMembers(types[name])})`).join('')
}

/**
 * The trust that would let the message be signed. A contract bounds what a concealed action can reach. Without one,
 * nothing does, so such a message cannot be trusted. Nor can any for an agent, which has no origin.
 */
export function typeToTrust(typedData: TypedData, { origin }: SigningContext): UnreadType | undefined {
  const { types, primaryType, domain } = typedData
  const type = { primaryType, encodedType: encodedTypeOf(typedData) }
  const [contract, conceals] = [verifierOf(typedData), concealedIn(typedData)]
  if (contract) return { ...type, contract, ...(conceals && { conceals }) }
  if (conceals || !origin || !/^https?:\/\//.test(origin)) return undefined
  const values = Object.entries(domain).map(
    ([name, value]) => `${name} ${typeof value === 'string' ? quote(value) : value}`,
  )
  const domainSeparator = hashStruct({ types, primaryType: 'EIP712Domain', data: domain })
  return { ...type, site: { origin, domainSeparator, domain: values.join(', ') } }
}

export async function isTrusted(type: UnreadType | undefined, { library }: DecodeContext): Promise<boolean> {
  if (!type || !library) return false
  if ('contract' in type) return library.trustsType(type.contract, type.encodedType)
  return (await library.trustsTypeFrom?.(type.site, type.encodedType)) === true
}

/** Version 0.3.0 stored trust for the zero address as for a contract. It still holds, unless the action is concealed. */
async function isTrustedAtZero(typedData: TypedData, { library }: DecodeContext): Promise<boolean> {
  if (declaredVerifier(typedData) !== zeroAddress || concealedIn(typedData)) return false
  return (await library?.trustsType(zeroAddress, encodedTypeOf(typedData))) === true
}

const concealments: Record<Concealed, string> = {
  hash: 'only a hash stands for what it does',
  call: 'it carries a call that Countersign does not decode',
}

/** Returns undefined unless the owner trusts this type. */
export async function readTrusted(typedData: TypedData, signer: SigningContext, context: DecodeContext) {
  const type = typeToTrust(typedData, signer)
  const isForType = await isTrusted(type, context)
  if (!isForType && !(await isTrustedAtZero(typedData, context))) return undefined
  const leaves = messageLeaves(typedData)
  const fields = leaves.filter((leaf) => !holdsBytes(leaf)).map(toField)
  const { beneficiaries, cautions } = partiesIn(typedData, messageMembers(typedData), signer.account, true)
  const { summary, more } = summarised(leaves.map(toField))
  const isForSite = isForType && type !== undefined && 'site' in type
  const conceals = concealedIn(typedData)
  return {
    intent: 'Sign typed data',
    source: `A type that you trust for this ${isForSite ? 'site' : 'contract'}`,
    fields,
    summary,
    unexplained: leaves.filter(holdsBytes).map(toField),
    beneficiaries,
    effects: 'unknown',
    cautions: [
      ...cautions,
      ...more,
      conceals
        ? danger(`Effects unknown: ${concealments[conceals]}. It could do anything that this contract allows.`)
        : caution(
            `Effects unknown: you trust this type, but Countersign cannot tell what ${isForSite ? 'the site' : 'a contract'} will do with it.`,
          ),
    ],
  } satisfies MessageDraft
}

/** Shows undescribed values as they are. Bytes, other than a nonce or a salt, are refused: they could mean anything. */
export function showUndescribed(leaves: Leaf[], primaryType: string, unread?: UnreadType) {
  const [hidden] = hiddenAmong(leaves)
  if (!hidden) return leaves.map(toField)
  const where = `the field ${quote(hidden.label)} of ${quote(primaryType)}`
  throw opaque(`Countersign cannot read ${where}: it holds bytes, which could stand for anything.`, unread)
}

/** Refuses a concealed action. If no contract bounds it, the refusal says that trust is no way out. */
export function refuseConcealed(typedData: TypedData, unread: UnreadType | undefined): void {
  const conceals = concealedIn(typedData)
  if (!conceals) return
  const cause = `Countersign cannot read ${quote(typedData.primaryType)}: ${concealments[conceals]}.`
  throw opaque(unread ? cause : `${cause} It names no contract, so its type cannot be trusted either.`, unread)
}
