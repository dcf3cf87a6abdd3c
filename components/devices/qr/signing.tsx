import type { SigningProps } from '../props.ts'

export const QrSigning = (_: SigningProps) => null
