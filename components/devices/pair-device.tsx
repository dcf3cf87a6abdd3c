import type { Device } from '../../lib/core/action/device.ts'
import { pairing } from './lazy.ts'
import { LoadingDevice } from './loading.tsx'
import type { PairingProps } from './props.ts'

export function PairDevice({ kind, ...props }: PairingProps & { kind: Device['kind'] }) {
  const Pairing = pairing[kind]
  return (
    <LoadingDevice>
      <Pairing {...props} />
    </LoadingDevice>
  )
}
