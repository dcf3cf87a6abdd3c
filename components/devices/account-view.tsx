import type { OfferedAccount } from '../../lib/api/owner/agent-offer.ts'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { AddressView } from '../values/value.tsx'
import { KindTag } from './kind-tag.tsx'

/** An account in a list of those that a site or an agent may be given. */
export function AccountView({ address, name, kind }: OfferedAccount) {
  return (
    <>
      <span className="name">
        <UntrustedText text={name} /> <KindTag kind={kind} />{' '}
      </span>
      <AddressView address={address} />
    </>
  )
}
