import { eip712 } from '@ethereum-sourcify/clear-signing'
import { type Address, hashStruct } from 'viem'
import type { TypedData } from '../../action/hash.ts'
import type { CallContext } from '../decoder.ts'
import type { MessageDraft } from '../messages/draft.ts'
import type { DecodeContext } from '../reading.ts'
import { candidatesFor, isDeployedAt } from './candidates.ts'
import { describe } from './describe.ts'
import { type Descriptor, deploymentsOf } from './descriptor.ts'
import type { Subject } from './slots.ts'
import { tipsOf, treeOfMessage } from './tree.ts'

/** Polygon's contracts put the chain's id in the salt, so that a message can be signed while on another chain. */
export function chainOfDomain({ chainId, salt }: TypedData['domain']): bigint | undefined {
  if (chainId !== undefined) return typeof chainId === 'bigint' ? chainId : undefined
  return typeof salt === 'string' && /^0x0{52}[0-9a-f]{12}$/.test(salt) ? BigInt(salt) : undefined
}

/** Every constraint must hold, and there must be one. Only what is signed counts: `domain` holds nothing else. */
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

/** The format for this domain and this whole type. A type's name alone says nothing of its members. */
export async function findMessageFormat(
  typedData: TypedData,
  verifier: Address | undefined,
  account: Address | undefined,
  { knowledge }: DecodeContext,
): Promise<Subject | undefined> {
  const { types, primaryType } = typedData
  if (!knowledge || primaryType === 'EIP712Domain') return undefined
  const { chainId } = knowledge
  const encodedType = eip712.computeEncodeType(primaryType, types)
  for (const { descriptor, source } of await candidatesFor(knowledge, verifier)) {
    const format = descriptor.display.formats[encodedType ?? '']
    if (!format || !bindsTo(descriptor, typedData, chainId, verifier)) continue
    return {
      descriptor,
      format,
      source,
      tree: treeOfMessage(typedData),
      container: { chainId, to: verifier, from: account },
    }
  }
  return undefined
}

const deadlineName = /^_?((sig(nature)?)?_?deadline|expir(y|ation|es)_?(at|time)?|valid_?(until|before|to))$/i

/** The one member that is named as a deadline. A small number is a block, a duration, or zero for none. */
function deadlineIn({ tree }: Subject): bigint | undefined {
  const [only, other] = tipsOf(tree).filter(({ name }) => deadlineName.test(name))
  if (other || only?.kind !== 'atom' || only.datum.type !== 'integer') return undefined
  return only.datum.value >= 1_000_000_000n ? only.datum.value : undefined
}

/** `known` is a built-in decoder's reading, which keeps its limits and its deadline. */
export async function readDescribedMessage(
  subject: Subject,
  context: CallContext,
  known?: MessageDraft,
): Promise<MessageDraft> {
  const description = await describe(subject, 'Sign typed data', context, known)
  const deadline = known ? known.deadline : deadlineIn(subject)
  const summary = description.summary.filter(({ value }) => value.type !== 'time' || value.seconds !== deadline)
  return { ...known, ...description, summary, deadline, described: true }
}
