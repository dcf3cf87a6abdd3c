import { Suspense } from 'react'
import type { Device } from '../../lib/core/action/device.ts'
import { Spinner } from '../ui/icon.tsx'
import { pairing } from './lazy.ts'
import type { PairingProps } from './props.ts'

export function PairDevice({ kind, ...props }: PairingProps & { kind: Device['kind'] }) {
  const Pairing = pairing[kind]
  return (
    <Suspense fallback={<Spinner />}>
      <Pairing {...props} />
    </Suspense>
  )
}
