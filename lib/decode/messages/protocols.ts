import type { Address } from 'viem'
import type { TypedData } from '../../action/hash.ts'
import { formatMembers, membersOf } from '../eip712/types.ts'
import { asOwn } from '../fields.ts'
import type { DecodeContext } from '../reading.ts'
import { cowOrder } from './cow.ts'
import type { MessageDraft, Protocol, Signer } from './draft.ts'
import { safeTx } from './safe-tx.ts'
import { seaportBulkOrder, seaportOrder } from './seaport.ts'

const protocols = [safeTx, seaportOrder, seaportBulkOrder, cowOrder]

function fits({ primaryType, structs, domainName }: Protocol, typedData: TypedData): boolean {
  return (
    primaryType === typedData.primaryType &&
    domainName === typedData.domain.name &&
    Object.entries(structs).every(([name, expected]) => {
      const actual = formatMembers(membersOf(typedData.types, name))
      return typeof expected === 'string' ? actual === expected : expected.test(actual)
    })
  )
}

/** Nothing, unless the types and the domain's name are exactly those of a protocol that has a decoder. */
export async function readProtocol(
  typedData: TypedData,
  verifier: Address | undefined,
  { account }: Signer,
  context: DecodeContext,
): Promise<MessageDraft | undefined> {
  const protocol = protocols.find((one) => fits(one, typedData))
  if (!protocol || !verifier) return undefined
  const { name, verifiers } = protocol
  const draft = await protocol.read(typedData.message as never, { typedData, verifier, account, context })
  const stranger = `${verifier} is not a known address of ${name}. It may do something else with this signature.`
  return {
    ...draft,
    summary: asOwn(draft.summary) ?? [],
    source: `Built-in ${name} decoder`,
    cautions: [...(draft.cautions ?? []), ...(verifiers && !verifiers.includes(verifier) ? [stranger] : [])],
  }
}
