import type { UnreadType } from '../../lib/core/action/refusal.ts'
import type { Row } from '../../lib/core/card/model.ts'
import { foreign } from '../../lib/core/card/values.ts'
import type { ImportedDecoder } from '../../lib/core/decode/imported/decoder.ts'
import { Notice } from '../ui/notice.tsx'
import { Rows } from '../values/rows.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'

/** What is stored when the owner trusts a type. */
export function trustedType(type: UnreadType & { chainId: number }): ImportedDecoder {
  const common = { kind: 'type', name: type.primaryType, encodedType: type.encodedType } as const
  if ('site' in type) return { ...common, contracts: [], site: type.site }
  return { ...common, contracts: [{ chainId: type.chainId, address: type.contract }] }
}

function scopeRows(type: UnreadType): Row[] {
  if ('contract' in type) return [{ label: 'Contract', value: { type: 'address', address: type.contract } }]
  return [
    { label: 'Only from', value: foreign(type.site.origin) },
    { label: 'Domain', value: foreign(type.site.domain || 'empty') },
  ]
}

/** What trusting a type covers, and what it risks. */
export function TrustTerms({ type }: { type: UnreadType }) {
  const conceals = 'contract' in type && type.conceals
  return (
    <>
      <h2>
        <UntrustedText text={`Trust ${type.primaryType} for this ${'site' in type ? 'site' : 'contract'}?`} />
      </h2>
      <Rows rows={[...scopeRows(type), { label: 'Type', value: foreign(type.encodedType) }]} />
      <Notice tone={conceals ? 'danger' : 'caution'}>
        {conceals
          ? `You would sign a ${conceals} that Countersign cannot read. It could do anything that this contract allows.`
          : 'Countersign will show these fields, but cannot tell what signing them does. It could give away your funds.'}
      </Notice>
    </>
  )
}
