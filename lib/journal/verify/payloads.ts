import {
  type Address,
  type Hex,
  keccak256,
  parseTransaction,
  recoverTransactionAddress,
  serializeTransaction,
  type TransactionSerializable,
  type TransactionSerialized,
} from 'viem'
import type { Action } from '../../action/action.ts'
import type { TypedData } from '../../action/hash.ts'
import { isRecord } from '../../action/json.ts'
import { parse } from '../../action/parse.ts'
import { bytes } from '../../action/primitives.ts'
import { toTransactions } from '../../action/transactions.ts'
import { z } from '../../action/zod.ts'
import { normalise } from '../../decode/eip712/values.ts'
import type { Payload } from '../../decode/payload.ts'
import { demand } from './fault.ts'

const signingHash = (unsigned: TransactionSerializable) => keccak256(serializeTransaction(unsigned))

/** What the key must sign for each call. These are all that is kept of an action, which can be large. */
export const signingHashes = (action: Action, baseFee: bigint | undefined) =>
  toTransactions(action, baseFee).map(signingHash)

export async function checkTransaction(raw: Hex, approved: Hex | undefined, account: Address): Promise<void> {
  const { r: _r, s: _s, v: _v, yParity: _yParity, ...unsigned } = parseTransaction(raw)
  demand(
    signingHash(unsigned as TransactionSerializable) === approved,
    'the signed transaction is not the one that was approved',
  )
  const signer = await recoverTransactionAddress({ serializedTransaction: raw as TransactionSerialized })
  demand(signer === account, `the transaction is signed by ${signer}, and not by the action's account ${account}`)
}

const payload = z.discriminatedUnion('scheme', [
  z.object({ scheme: z.literal('eip191'), bytes }),
  z.object({ scheme: z.literal('eip712'), typedData: z.custom<TypedData>(isRecord) }),
])

/** A message as the requester sent it. */
export function payloadIn(asked: unknown): Payload {
  const read = parse(payload, asked, 'subject.payload')
  // Integers are journalled as text, and `normalise` reads them back by their declared types.
  return read.scheme === 'eip191' ? read : { scheme: read.scheme, ...normalise(read.typedData, 'v4') }
}
