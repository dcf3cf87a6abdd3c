import * as Secp256k1 from 'ox/Secp256k1'
import * as Signature from 'ox/Signature'
import {
  type Address,
  type Hex,
  hashMessage,
  isAddressEqual,
  keccak256,
  parseSignature,
  serializeSignature,
  serializeTransaction,
  size,
  slice,
  type TransactionSerializable,
} from 'viem'
import { hashAuthorization } from 'viem/utils'
import { digestOf } from './hash.ts'
import type { Transaction } from './plan.ts'
import type { Signable } from './signable.ts'

// A device signs one thing at a time. This file splits a payload into those steps, and joins their signatures again.

/** `unsigned` is the serialised transaction, whose Keccak-256 hash is what the key signs. */
export type DeviceStep =
  | { kind: 'transaction'; type: 'legacy' | 'eip1559' | 'eip7702'; chainId: number; unsigned: Hex }
  | ({ kind: 'authorization' } & NonNullable<Transaction['authorization']>)
  | Exclude<Signable, { kind: 'transactions' }>

/** A transaction holds the signature of its authorisation, so it is `pending` until that one is made. */
type Planned = DeviceStep | { kind: 'pending' }

function serializable({ authorization, ...transaction }: Transaction, authorized?: Hex): TransactionSerializable {
  if (!authorization || !authorized) return transaction
  const { r, s, yParity } = parseSignature(authorized)
  return {
    ...transaction,
    type: 'eip7702',
    authorizationList: [{ ...authorization, r, s, yParity }],
  } as TransactionSerializable
}

/** Each transaction with the index of its own step. Its authorisation, if it has one, is the step before. */
function placed(transactions: Transaction[]) {
  let steps = 0
  return transactions.map((transaction) => {
    steps += transaction.authorization ? 2 : 1
    return { transaction, index: steps - 1 }
  })
}

/** Every step of a payload, given the signatures of the steps so far. */
export function stepsOf(payload: Signable, signatures: Hex[] = []): Planned[] {
  if (payload.kind !== 'transactions') return [payload]
  return placed(payload.transactions).flatMap(({ transaction, index }): Planned[] => {
    const { authorization, chainId } = transaction
    const authorized = authorization && signatures[index - 1]
    const type = authorization ? 'eip7702' : transaction.type
    const unsigned = serializeTransaction(serializable(transaction, authorized))
    const own: Planned = { kind: 'transaction', type, chainId, unsigned }
    if (!authorization) return [own]
    return [{ kind: 'authorization', ...authorization }, authorized ? own : { kind: 'pending' }]
  })
}

export function digestOfStep(step: DeviceStep): Hex {
  if (step.kind === 'transaction') return keccak256(step.unsigned)
  if (step.kind === 'authorization') return hashAuthorization(step)
  return step.kind === 'text' ? hashMessage({ raw: step.bytes }) : digestOf(step.typedData)
}

/** EIP-2 makes a transaction invalid if its `s` is larger, and most contracts refuse such a signature too. */
const maxS = 0x7fffffffffffffffffffffffffffffff5d576e7357a4501ddfe92f46681b20a0n

/**
 * The 65-byte signature, if `given` is the account's over exactly this step. Only `r` and `s` are read. Devices write
 * `v` in several ways, and some cut it short on a chain with a large id, so it is found by recovery.
 */
export function verifiedSignature(step: DeviceStep, account: Address, given: Hex): Hex | undefined {
  if (size(given) < 64) return undefined
  const [r, s, payload] = [slice(given, 0, 32), slice(given, 32, 64), digestOfStep(step)]
  if (BigInt(s) > maxS) return undefined
  for (const yParity of [0, 1]) {
    try {
      const signature = serializeSignature({ r, s, yParity })
      const signer = Secp256k1.recoverAddress({ payload, signature: Signature.fromHex(signature) })
      if (isAddressEqual(signer, account)) return signature
    } catch {
      return undefined
    }
  }
  return undefined
}

/** The signed transactions, or a message's one signature. It throws unless the account has signed every step. */
export function joinSignatures(payload: Signable, account: Address, signatures: Hex[]): Hex[] {
  const verified = stepsOf(payload, signatures).map((step, index) => {
    const given = signatures[index]
    if (given && step.kind !== 'pending' && verifiedSignature(step, account, given) === given) return given
    throw new Error("A device's signature is not the account's over the approved payload.")
  })
  if (payload.kind !== 'transactions') return verified
  return placed(payload.transactions).map(({ transaction, index }) => {
    const { r, s, yParity } = parseSignature(verified[index] ?? '0x')
    return serializeTransaction(serializable(transaction, verified[index - 1]), {
      r,
      s,
      yParity,
      v: BigInt(27 + yParity),
    })
  })
}
