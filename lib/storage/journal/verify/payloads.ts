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
import type { Action } from '../../../core/action/action.ts'
import type { TypedData } from '../../../core/action/hash.ts'
import { isRecord } from '../../../core/action/json.ts'
import { parse } from '../../../core/action/parse.ts'
import { planSequential } from '../../../core/action/plan.ts'
import { bytes } from '../../../core/action/primitives.ts'
import { z } from '../../../core/action/zod.ts'
import { normalise } from '../../../core/decode/eip712/values.ts'
import type { Payload } from '../../../core/decode/payload.ts'
import { ensure } from './fault.ts'

const signingHash = (unsigned: TransactionSerializable) => keccak256(serializeTransaction(unsigned))

/** The hash that the key must sign for each call. These are kept in place of the action, which can be large. */
export const signingHashes = (action: Action, baseFee: bigint | undefined) =>
  planSequential(action, { baseFee }).transactions.map(signingHash)

export async function checkTransaction(raw: Hex, approved: Hex | undefined, account: Address): Promise<void> {
  const { r: _r, s: _s, v: _v, yParity: _yParity, ...unsigned } = parseTransaction(raw)
  ensure(
    signingHash(unsigned as TransactionSerializable) === approved,
    'the signed transaction is not the one that was approved',
  )
  const signer = await recoverTransactionAddress({ serializedTransaction: raw as TransactionSerialized })
  ensure(signer === account, `the transaction is signed by ${signer}, and not by the action's account ${account}`)
}

const payloadSchema = z.discriminatedUnion('scheme', [
  z.object({ scheme: z.literal('eip191'), bytes }),
  z.object({ scheme: z.literal('eip712'), typedData: z.custom<TypedData>(isRecord) }),
])

/** Reads back a message's payload, which the journal holds as the requester sent it. */
export function parsePayload(journalled: unknown): Payload {
  const read = parse(payloadSchema, journalled, 'subject.payload')
  // Integers are journalled as text, and `normalise` reads them back by their declared types.
  return read.scheme === 'eip191' ? read : { scheme: read.scheme, ...normalise(read.typedData, 'v4') }
}
