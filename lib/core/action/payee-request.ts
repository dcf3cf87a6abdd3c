import type { Address } from 'viem'

export type PayeeRequestState = 'waiting' | 'accepted' | 'rejected' | 'expired'

/** What an agent is told of a payee that it asked for. */
export type PayeeRequestStatus = {
  state: PayeeRequestState
  chain_id: number
  address: Address
  /** Once it is accepted, this is its name in the address book, which the owner may have changed. */
  name: string
  note?: string
  /** When a waiting request expires, in Unix seconds. */
  expires_at?: number
}
