import { type Address, numberToHex } from 'viem'
import { stringify } from '../../core/action/json.ts'
import { endOutdatedPolicyChanges } from '../../inbox/policy-changes.ts'
import { cancelDisconnectedProposals } from '../../inbox/upkeep.ts'
import { tellEveryTab } from '../../platform/runtime.ts'
import { sessionValue } from '../../platform/session.ts'
import { cancelDisconnectedReviews } from '../../signing/endings.ts'
import { read } from '../../storage/database.ts'
import { selectedChain } from '../../storage/settings/preferences.ts'
import { type Connection, connectionOf, visitors } from '../../storage/settings/sites.ts'

/** Accounts are given in lower case, as other wallets give them, because some dapps compare them as strings. */
export const publicAccounts = (accounts: Address[]) => accounts.map((account) => account.toLowerCase())

/** The state from which a page's provider emits accountsChanged and chainChanged. */
export const providerStateOf = ({ accounts, chain }: Connection) => ({
  accounts: publicAccounts(accounts),
  chainId: numberToHex(chain.id),
})

/** Every site's accounts and chain when the tabs were last told, so that they are told only of a change. */
const announced = sessionValue('announced', '')

/** Call after anything that may have changed a site's accounts or chain. */
export async function connectionsChanged(): Promise<void> {
  const visits = await visitors.get()
  const summary = await read(async (reader) => {
    const origins = await reader.objectStore('sites').getAllKeys()
    const states = await Promise.all(origins.map(async (origin) => providerStateOf(await connectionOf(reader, origin))))
    return stringify([origins, states, visits, (await selectedChain(reader)).id])
  })
  await cancelDisconnectedProposals()
  await endOutdatedPolicyChanges()
  await cancelDisconnectedReviews()
  if (summary === (await announced.get())) return
  await announced.set(summary)
  // The message carries no state, because frames of every origin receive it. Each frame then asks for its own.
  await tellEveryTab('changed')
}
