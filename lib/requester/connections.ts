import { browser } from 'wxt/browser'
import { stringify } from '../action/json.ts'
import { cancelOrphans } from '../review/orphans.ts'
import { selectedChain } from '../settings/preferences.ts'
import { connectionOf } from '../settings/sites.ts'
import { read } from '../store/database.ts'
import { stateOf } from './page-state.ts'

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
