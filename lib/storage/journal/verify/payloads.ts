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
import { recoverAuthorizationAddress } from 'viem/utils'
import type { Action } from '../../../core/action/action.ts'
import { executionOf, planExecution } from '../../../core/action/execution.ts'
import type { Guard } from '../../../core/action/guard/terms.ts'
import type { TypedData } from '../../../core/action/hash.ts'
import { isRecord } from '../../../core/action/json.ts'
import { parse } from '../../../core/action/parse.ts'
import type { Transaction } from '../../../core/action/plan.ts'
import { bytes } from '../../../core/action/primitives.ts'
import { z } from '../../../core/action/zod.ts'
import { normalise } from '../../../core/decode/eip712/values.ts'
import type { Payload } from '../../../core/decode/payload.ts'
import { ensure } from './fault.ts'

/** An authorisation has a signature of its own, which cannot be foreseen. So it is hashed with zeros in that place. */
function digestOf(transaction: TransactionSerializable): Hex {
  const authorizationList = transaction.authorizationList?.map((each) => ({ ...each, r: '0x0', s: '0x0', yParity: 0 }))
  return keccak256(serializeTransaction({ ...transaction, authorizationList } as TransactionSerializable))
}

const serializable = ({ authorization, ...rest }: Transaction) =>
  (authorization ? { ...rest, type: 'eip7702', authorizationList: [authorization] } : rest) as TransactionSerializable

/** A digest of each transaction that the key may sign. These are kept in place of the action, which can be large. */
export const approvedDigests = (action: Action, guard: Guard | undefined, baseFee: bigint | undefined) =>
  planExecution(action, executionOf(action, guard), { baseFee }).map(serializable).map(digestOf)

export async function checkTransaction(raw: Hex, approved: Hex | undefined, account: Address): Promise<void> {
  const { r: _r, s: _s, v: _v, yParity: _yParity, ...unsigned } = parseTransaction(raw)
  ensure(
    digestOf(unsigned as TransactionSerializable) === approved,
    'the signed transaction is not the one that was approved',
  )
  const signer = await recoverTransactionAddress({ serializedTransaction: raw as TransactionSerialized })
  ensure(signer === account, `the transaction is signed by ${signer}, and not by the action's account ${account}`)
  for (const authorization of unsigned.authorizationList ?? []) {
    const authority = await recoverAuthorizationAddress({ authorization })
    ensure(authority === account, `its authorisation is signed by ${authority}, and not by the account ${account}`)
  }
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
