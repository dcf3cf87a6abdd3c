import type { Address } from 'viem'
import { type Account, isWatched, type Vault } from '../storage/vault.ts'

// The vault's list of accounts, in which each address and each name appears once.

type List = Pick<Vault, 'accounts'>

export const findAccount = ({ accounts }: List, address: Address) => accounts.find((each) => each.address === address)

/** The account at this address, unless it is only watched. A watched one gives way to its key or its device. */
export function findSigning(list: List, address: Address): Account | undefined {
  const account = findAccount(list, address)
  return account && !isWatched(account) ? account : undefined
}

/** The name that the wallet gives a watched account would be false of one that signs. */
const isNameOutdated = (held: Account) => isWatched(held) && /^Watched \d+$/.test(held.name)

/** An address that is listed already keeps its place and its name, and takes the new signer. */
export function withAccount<Of extends List>(list: Of, account: Account): Of {
  const held = findAccount(list, account.address)
  const name = held && !isNameOutdated(held) ? held.name : account.name
  const accounts = list.accounts.map((each) => (each === held ? { ...account, name } : each))
  return { ...list, accounts: held ? accounts : [...accounts, account] }
}

/** `wanted` if it is free. Otherwise accounts of the vault's own keys are numbered by their place, and others from 1. */
export function freeName({ accounts }: List, wanted?: string, prefix?: string): string {
  let name = wanted
  for (let number = prefix ? 1 : accounts.length + 1; !name || accounts.some((each) => each.name === name); number++) {
    name = `${prefix ?? 'Account'} ${number}`
  }
  return name
}
