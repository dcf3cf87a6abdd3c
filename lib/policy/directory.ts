import type { Address } from 'viem'

/** `token` and `contract` are the bundled lists. Only a listed token has a `symbol` and `decimals`. */
export type Listing = {
  source: 'account' | 'deployment' | 'book' | 'token' | 'contract'
  name: string
  token?: { symbol: string; decimals: number }
}

/** Every address that has a name on one chain. Nothing that a requester says is ever in it. */
export type Directory = ReadonlyMap<Address, Listing>
