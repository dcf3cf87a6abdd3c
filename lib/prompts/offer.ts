import type { Address } from 'viem'
import type { Access } from '../settings/agents.ts'
import { listChains } from '../settings/chains.ts'
import { selectedAccount, selectedChain } from '../settings/preferences.ts'
import { protocolsOutsideBook } from '../settings/protocols.ts'
import type { BookEntry, Reader } from '../store/database.ts'
import { listAccounts } from '../vault/record.ts'

/** What the owner can choose from for an agent. */
export type Offer = {
  accounts: { address: Address; name: string }[]
  chains: { id: number; name: string }[]
  protocols: BookEntry[]
}

/** `protocols` names those that join the address book, on the chosen chains. */
export type Choice = Access & { protocols: string[] }

export async function offerOf(reader: Reader): Promise<Offer> {
  const [accounts, chains] = await Promise.all([listAccounts(reader), listChains(reader)])
  const chainIds = chains.map(({ id }) => id)
  return {
    accounts: accounts.map(({ address, name }) => ({ address, name })),
    chains: chains.map(({ id, name }) => ({ id, name })),
    protocols: await protocolsOutsideBook(reader, chainIds),
  }
}

/** The least that is of use. Nothing joins the book unless the owner ticks it. */
export async function suggestedChoice(reader: Reader): Promise<Choice> {
  const [account, chain] = await Promise.all([selectedAccount(reader), selectedChain(reader)])
  return { accounts: account ? [account.address] : [], chainIds: [chain.id], protocols: [] }
}
