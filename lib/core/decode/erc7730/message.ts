import { eip712 } from '@ethereum-sourcify/clear-signing'
import { type Address, hashStruct } from 'viem'
import type { TypedData } from '../../action/hash.ts'
import type { CallContext } from '../decoder.ts'
import type { MessageDraft } from '../messages/draft.ts'
import { leafNodes, treeOfMessage } from '../value-tree.ts'
import { describe } from './describe.ts'
import { candidatesFor, type Descriptor, deploymentsOf, isDeployedAt } from './descriptor.ts'
import type { MatchedFormat } from './slots.ts'

/** Polygon's contracts put the chain's id in the salt, so that a message can be signed while on another chain. */
export function chainOfDomain({ chainId, salt }: TypedData['domain']): bigint | undefined {
  if (chainId !== undefined) return typeof chainId === 'bigint' ? chainId : undefined
  return typeof salt === 'string' && /^0x0{52}[0-9a-f]{12}$/.test(salt) ? BigInt(salt) : undefined
}

/** A descriptor applies if it has at least one constraint and all of them hold. `domain` holds only signed values. */
function bindsTo(descriptor: Descriptor, { types, domain }: TypedData, chainId: number, verifier?: Address): boolean {
  const { domain: expected = {}, domainSeparator } = descriptor.context.eip712 ?? {}
  const plain = (value: unknown) => (/^0x[0-9a-f]+$/i.test(`${value}`) ? `${value}`.toLowerCase() : `${value}`)
  const isOnChain = chainOfDomain(domain) === BigInt(chainId)
  const constraints = [
    ...Object.entries(expected).map(
      ([key, value]) => Object.hasOwn(domain, key) && plain(domain[key]) === plain(value),
    ),
    ...(deploymentsOf(descriptor).length > 0 ? [isOnChain && isDeployedAt(descriptor, chainId, verifier)] : []),
    ...(domainSeparator ? [domainSeparator === hashStruct({ types, primaryType: 'EIP712Domain', data: domain })] : []),
  ]
  return descriptor.context.eip712 !== undefined && constraints.length > 0 && constraints.every(Boolean)
}

/** Finds the format for this domain and the full encoded type. A type's name alone says nothing of its members. */
export async function findMessageFormat(
  typedData: TypedData,
  verifier: Address | undefined,
  account: Address | undefined,
  context: CallContext,
): Promise<(MatchedFormat & { isBundled?: true }) | undefined> {
  const { types, primaryType } = typedData
  if (!context.library || primaryType === 'EIP712Domain') return undefined
  const { chainId } = context.library
  const encodedType = eip712.computeEncodeType(primaryType, types)
  for (const { descriptor, source, isBundled } of await candidatesFor(context, verifier)) {
    const format = descriptor.display.formats[encodedType ?? '']
    if (!format || !bindsTo(descriptor, typedData, chainId, verifier)) continue
    const container = { chainId, to: verifier, from: account }
    return { descriptor, format, name: primaryType, source, isBundled, tree: treeOfMessage(typedData), container }
  }
  return undefined
}

const deadlineName = /^_?((sig(nature)?)?_?deadline|expir(y|ation|es)_?(at|time)?|valid_?(until|before|to))$/i

/** The deadline, if exactly one member is named like one. A small value is a block number, a duration or "none". */
function deadlineIn({ tree }: MatchedFormat): bigint | undefined {
  const [only, other] = leafNodes(tree).filter(({ name }) => deadlineName.test(name))
  if (other || only?.kind !== 'atom' || only.datum.type !== 'integer') return undefined
  return only.datum.value >= 1_000_000_000n ? only.datum.value : undefined
}

/** `known` is a built-in decoder's reading. Its limits and its deadline are kept. */
export async function readDescribedMessage(
  matched: MatchedFormat,
  context: CallContext,
  known?: MessageDraft,
): Promise<MessageDraft> {
  const description = await describe(matched, 'Sign typed data', context, known)
  const deadline = known ? known.deadline : deadlineIn(matched)
  const summary = description.summary.filter(({ value }) => value.type !== 'time' || value.seconds !== deadline)
  return { ...known, ...description, summary, deadline, described: true }
}
