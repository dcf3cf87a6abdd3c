import { type Address, numberToHex } from 'viem'
import type { Connection } from '../settings/sites.ts'

/** In lower case, as wallets have always given them and some dapps compare them. */
export const publicAccounts = (accounts: Address[]) => accounts.map((account) => account.toLowerCase())

/** What a page's provider knows, and emits events about. */
export const stateOf = ({ accounts, chain }: Connection) => ({
  accounts: publicAccounts(accounts),
  chainId: numberToHex(chain.id),
})
