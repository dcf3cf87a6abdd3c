import type { Address } from 'viem'
import type { TypedData } from '../../action/hash.ts'
import type { Unread } from '../../action/refusal.ts'
import { beneficiaryNamed } from '../beneficiaries.ts'
import { holdsBytes, leavesOf, toField } from '../eip712/leaves.ts'
import { formatMembers } from '../eip712/types.ts'
import type { DecodeContext } from '../reading.ts'
import type { MessageDraft } from './draft.ts'

/** What the owner would trust: the primary type with every type that it uses, for one contract. */
export function typeToTrust({ types, primaryType }: TypedData, contract: Address): Unread & { encodedType: string } {
  const others = Object.keys(types).filter((name) => name !== primaryType && name !== 'EIP712Domain')
  const encodedType = [primaryType, ...others.sort()].map((name) => `${name}(${formatMembers(types[name])})`).join('')
  return { contract, primaryType, encodedType }
}

/** Nothing, unless the owner trusts this type. */
export async function readTrusted(typedData: TypedData, contract: Address | undefined, { knowledge }: DecodeContext) {
  const { types, primaryType, message } = typedData
  if (!contract || !(await knowledge?.trustsType(contract, typeToTrust(typedData, contract).encodedType)))
    return undefined
  const leaves = leavesOf(types, types[primaryType] ?? [], message)
  const fields = leaves.filter((leaf) => !holdsBytes(leaf)).map(toField)
  return {
    intent: 'Sign typed data',
    source: 'A type that you trust for this contract',
    fields,
    summary: fields,
    unexplained: leaves.filter(holdsBytes).map(toField),
    beneficiaries: leaves.flatMap(({ name, value }) =>
      value.type === 'address' ? beneficiaryNamed(name, value.address) : [],
    ),
    cautions: ['Effects unknown: you trust this type, but Countersign cannot tell what a contract will do with it.'],
  } satisfies MessageDraft
}
