import * as Secp256k1 from 'ox/Secp256k1'
import * as Signature from 'ox/Signature'
import { type Address, checksumAddress, type Hex } from 'viem'
import type { Approval } from './safeguards.ts'

/** Synchronous, so that it can run inside a database transaction. */
export function signerOf(hash: Hex, signature: Hex): Address | undefined {
  try {
    return checksumAddress(Secp256k1.recoverAddress({ payload: hash, signature: Signature.fromHex(signature) }))
  } catch {
    return undefined
  }
}

/** Those that really are their approver's signature of this hash. */
export const genuine = (hash: Hex, approvals: Approval[]) =>
  approvals.filter(({ approver, signature }) => signerOf(hash, signature) === approver)
