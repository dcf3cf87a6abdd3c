import {
  type MessageTypes,
  SignTypedDataVersion,
  TypedDataUtils,
  type TypedMessage,
} from '@metamask/eth-sig-util/sign-typed-data'
import { bytesToHex } from 'viem'
import { actionTypedData, digestOf, messageTypedData, type TypedData } from '../action/hash.ts'
import { Refusal } from '../action/refusal.ts'
import type { Case } from './case.ts'

function agrees(typedData: TypedData): boolean {
  try {
    const other = TypedDataUtils.eip712Hash(typedData as TypedMessage<MessageTypes>, SignTypedDataVersion.V4)
    return bytesToHex(other) === digestOf(typedData)
  } catch {
    return false
  }
}

/** Two libraries that share no EIP-712 code must give the same digests, so that a fault in one signs nothing. */
export function hashersAgree(subject: Case): void {
  const hashed =
    subject.kind === 'action'
      ? [actionTypedData(subject.bound)]
      : [messageTypedData(subject.bound), ...(subject.payload.scheme === 'eip712' ? [subject.payload.typedData] : [])]
  if (hashed.every(agrees)) return
  throw new Refusal('HASH_MISMATCH', 'Two implementations of EIP-712 do not agree on the digest of this request.')
}
