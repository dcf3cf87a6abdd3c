import type { Hex } from 'viem'
import type { TypedData } from './hash.ts'
import type { Transaction } from './plan.ts'

/** A whole payload and never a digest, so that a signer with a screen can show what it signs. */
export type Signable =
  | { kind: 'transactions'; transactions: Transaction[] }
  | { kind: 'typedData'; typedData: TypedData }
  | { kind: 'text'; bytes: Hex }
