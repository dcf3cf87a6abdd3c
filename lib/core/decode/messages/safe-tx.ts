import { hashStruct } from 'viem'
import { digestOf } from '../../action/hash.ts'
import { callContextOf } from '../call.ts'
import { readSafeTransaction, type SafeTransaction } from '../calls/safe.ts'
import { field } from '../fields.ts'
import type { Protocol, ProtocolContext } from './draft.ts'

export const safeTx: Protocol = {
  name: 'Safe',
  primaryType: 'SafeTx',
  structs: {
    // A Safe older than 1.3.0 names no chain.
    EIP712Domain: /^(uint256 chainId,)?address verifyingContract$/,
    SafeTx:
      'address to,uint256 value,bytes data,uint8 operation,uint256 safeTxGas,uint256 baseGas,uint256 gasPrice,address gasToken,address refundReceiver,uint256 nonce',
  },
  async read(message: SafeTransaction & { nonce: bigint }, { typedData, verifier, account, context }: ProtocolContext) {
    const draft = await readSafeTransaction(message, verifier, callContextOf(context, account))
    const { types, domain } = typedData
    // Owners compare these with the Safe's interface, with each other and with a hardware wallet's screen.
    const identity = [
      field.text('Safe nonce', message.nonce),
      field.bytes('Domain hash', hashStruct({ types, primaryType: 'EIP712Domain', data: domain })),
      field.bytes('Message hash', hashStruct({ types, primaryType: 'SafeTx', data: typedData.message })),
      field.bytes('Safe transaction hash', digestOf(typedData)),
    ]
    const isEmpty = message.to === verifier && message.data === '0x' && message.value === 0n && message.gasPrice === 0n
    return {
      ...draft,
      intent: isEmpty ? 'Use up a Safe nonce' : 'Sign a Safe transaction',
      summary: [...draft.summary, ...identity],
      fields: [...draft.fields, ...identity],
    }
  },
}
