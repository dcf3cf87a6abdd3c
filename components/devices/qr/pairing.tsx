import type { PairingProps } from '../props.ts'

export const QrPairing = (_: PairingProps) => null
