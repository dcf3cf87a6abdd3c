import type { Address, Hex } from 'viem'

/** The message of an ERC-3009 `TransferWithAuthorization`, with its numbers as decimal text, as x402 sends them. */
export type Authorization = {
  from: Address
  to: Address
  value: string
  validAfter: string
  validBefore: string
  nonce: Hex
}

/** `signature` is null if the wallet signed it but has it no more, since signatures end with the browser. */
export type SignedAuthorization = { authorization: Authorization; signature: Hex | null }
