import type { Reader, Writer } from '../database.ts'
import { append } from '../journal/journal.ts'
import type { RecordName } from '../schema.ts'
import { listChains } from './chains.ts'
import { commit, policyVersion } from './commit.ts'
import { guards } from './guards.ts'
import { nftChoices } from './nfts.ts'
import { preferences } from './preferences.ts'
import { ownTokens } from './tokens.ts'
import { usedApprovals } from './used-approvals.ts'
import { bridgeRecord } from './wallet-id.ts'

/** Moves a damaged record to a unique key, so that writing its replacement does not destroy it. */
export async function setAside(writer: Writer, name: RecordName): Promise<void> {
  const records = writer.objectStore('records')
  if ((await records.count(name)) === 0) return
  const key = `damaged ${name} ${crypto.randomUUID()}` as const
  await records.add(await records.get(name), key)
  await records.delete(name)
  await append(writer, { event: 'record_set_aside', record: name, key })
}

/** The damaged vaults that were set aside, unchanged. Their secrets are still encrypted. */
export function listDamagedVaults(reader: Reader): Promise<unknown[]> {
  return reader.objectStore('records').getAll(IDBKeyRange.bound('damaged vault ', 'damaged vault ~'))
}

/** The records that have a default. The vault and the policy have none. */
const resettable: [RecordName, (reader: Reader) => Promise<unknown>][] = [
  ['chains', listChains],
  ['preferences', preferences.get],
  ['tokens', ownTokens.get],
  ['nfts', nftChoices.get],
  ['guards', guards.get],
  ['bridge', bridgeRecord.get],
  ['used approvals', usedApprovals],
  ['revisions', (reader) => policyVersion(reader, 1)],
]

export async function listUnreadable(reader: Reader): Promise<RecordName[]> {
  const outcomes = await Promise.allSettled(resettable.map(([, load]) => load(reader)))
  return resettable.filter((_, index) => outcomes[index]?.status === 'rejected').map(([name]) => name)
}

/** Sets aside every unreadable record but `except`, after which reading it returns its default. */
export async function setAsideUnreadable(writer: Writer, except?: RecordName): Promise<void> {
  for (const name of await listUnreadable(writer)) if (name !== except) await setAside(writer, name)
}

/** Resets damaged settings to their defaults, for an owner who has no backup to restore. */
export function resetUnreadable(): Promise<void> {
  return commit({ event: 'settings_reset' }, async (writer) => {
    await setAsideUnreadable(writer)
    return 'all'
  })
}
