import type { Address } from 'viem'
import { isWrappedSymbol } from '../decode/names.ts'

/**
 * `payee` is an entry of the address book that is for payments only. `token` and `contract` are the bundled lists.
 * Only a listed token has a `symbol` and `decimals`.
 */
export type Listing = {
  source: 'account' | 'watched' | 'deployment' | 'book' | 'payee' | 'token' | 'contract'
  name: string
  token?: { symbol: string; decimals: number }
}

/** Every address that has a name on one chain. No name in it comes from a requester. */
export type Directory = ReadonlyMap<Address, Listing>

export const wrappedNativeIn = (directory: Directory, currency: { symbol: string }) =>
  [...directory].find(([, { token }]) => token && isWrappedSymbol(token.symbol, currency.symbol))?.[0]
