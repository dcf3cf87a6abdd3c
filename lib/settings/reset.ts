import type { Reader, RecordName, Writer } from '../store/database.ts'
import { listChains } from './chains.ts'
import { commit, policyVersion } from './commit.ts'
import { setAside } from './damaged.ts'
import { preferences } from './preferences.ts'
import { ownTokens } from './tokens.ts'
import { usedApprovals } from './used-approvals.ts'
import { bridgeRecord } from './wallet-id.ts'

/** The records that have a default. The vault and the policy have none. */
const resettable: [RecordName, (reader: Reader) => Promise<unknown>][] = [
  ['chains', listChains],
  ['preferences', preferences.get],
  ['tokens', ownTokens.get],
  ['bridge', bridgeRecord.get],
  ['used approvals', usedApprovals],
  ['revisions', (reader) => policyVersion(reader, 1)],
]

export async function listUnreadable(reader: Reader): Promise<RecordName[]> {
  const outcomes = await Promise.allSettled(resettable.map(([, load]) => load(reader)))
  return resettable.filter((_, index) => outcomes[index]?.status === 'rejected').map(([name]) => name)
}

/** Each then reads as its default. */
export async function setAsideUnreadable(writer: Writer): Promise<void> {
  for (const name of await listUnreadable(writer)) await setAside(writer, name)
}

/** The way out for an owner who has no backup. */
export function resetUnreadable(): Promise<void> {
  return commit({ event: 'settings_reset' }, async (writer) => {
    await setAsideUnreadable(writer)
    return 'all'
  })
}
