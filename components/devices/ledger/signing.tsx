import type { SigningProps } from '../props.ts'

export const LedgerSigning = (_: SigningProps) => null
