import type { Address } from 'viem'
import type { SignerKind } from '../../core/action/device.ts'
import type { Reader } from '../../storage/database.ts'
import type { BookEntry } from '../../storage/schema.ts'
import type { Access } from '../../storage/settings/agents.ts'
import { listChains } from '../../storage/settings/chains.ts'
import { selectedAccount, selectedChain } from '../../storage/settings/preferences.ts'
import { protocolsOutsideBook } from '../../storage/settings/protocols.ts'
import { type Account, isWatched, listAccounts } from '../../storage/vault.ts'

export type OfferedAccount = { address: Address; name: string; kind: SignerKind }

const offered = ({ address, name, signer }: Account): OfferedAccount => ({ address, name, kind: signer.kind })

export const offeredAccounts = async (reader: Reader) => (await listAccounts(reader)).map(offered)

/** The accounts, chains and protocols that the owner can grant to an agent. */
export type Offer = {
  accounts: OfferedAccount[]
  chains: { id: number; name: string }[]
  protocols: BookEntry[]
}

/** What the owner picked from an `Offer`. The named `protocols` are added to the address book of each chosen chain. */
export type Choice = Access & { protocols: string[] }

export async function offerOf(reader: Reader): Promise<Offer> {
  const [accounts, chains] = await Promise.all([offeredAccounts(reader), listChains(reader)])
  const chainIds = chains.map(({ id }) => id)
  return {
    accounts,
    chains: chains.map(({ id, name }) => ({ id, name })),
    protocols: await protocolsOutsideBook(reader, chainIds),
  }
}

/** The default is the least access that is useful: the selected account if it can sign, its chain, and no protocols. */
export async function suggestedChoice(reader: Reader): Promise<Choice> {
  const [account, chain] = await Promise.all([selectedAccount(reader), selectedChain(reader)])
  return { accounts: account && !isWatched(account) ? [account.address] : [], chainIds: [chain.id], protocols: [] }
}
