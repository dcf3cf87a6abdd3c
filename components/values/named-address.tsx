import { useState } from 'react'
import type { AddressValue } from '../../lib/core/card/model.ts'
import { Icon } from '../ui/icon.tsx'
import { UntrustedText } from './untrusted-text.tsx'
import { AddressView, WholeAddress } from './value.tsx'

/** A name that opens to its address. An address that has no name is always whole. */
export function NamedAddress({ address, name }: Omit<AddressValue, 'type'>) {
  const [isOpen, setOpen] = useState(false)
  if (!name) return <AddressView address={address} />
  return (
    <>
      <button type="button" className="name name-toggle" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <UntrustedText text={name} />
        <Icon name="down" />
      </button>{' '}
      <WholeAddress address={address} hidden={!isOpen} />
    </>
  )
}
