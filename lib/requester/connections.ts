import { type Address, numberToHex } from 'viem'
import { browser } from 'wxt/browser'
import { stringify } from '../action/json.ts'
import { cancelOrphans } from '../review/lapses.ts'
import { selectedChain } from '../settings/preferences.ts'
import { type Connection, connectionOf } from '../settings/sites.ts'
import { read } from '../store/database.ts'

/** In lower case, as wallets have always given them and some dapps compare them. */
export const publicAccounts = (accounts: Address[]) => accounts.map((account) => account.toLowerCase())

/** What a page's provider knows, and emits events about. */
export const stateOf = ({ accounts, chain }: Connection) => ({
  accounts: publicAccounts(accounts),
  chainId: numberToHex(chain.id),
})

let announced: string | undefined

/** Call after anything that may have changed a site's accounts or chain. */
export async function connectionsChanged(): Promise<void> {
  const summary = await read(async (reader) => {
    const origins = await reader.objectStore('sites').getAllKeys()
    const states = await Promise.all(origins.map(async (origin) => stateOf(await connectionOf(reader, origin))))
    return stringify([origins, states, (await selectedChain(reader)).id])
  })
  await cancelOrphans()
  if (summary === announced) return
  announced = summary
  // The message is empty, since a frame of any origin may get it. Each asks for its own state.
  const tabs = await browser.tabs.query({})
  void Promise.allSettled(tabs.map(({ id }) => id !== undefined && browser.tabs.sendMessage(id, 'changed')))
}
