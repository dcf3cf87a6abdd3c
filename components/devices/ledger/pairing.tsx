import type { PairingProps } from '../props.ts'

export const LedgerPairing = (_: PairingProps) => null
