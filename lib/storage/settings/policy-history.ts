import { type Policy, policySchema } from '../../core/policy/document.ts'
import { now } from '../../platform/clock.ts'
import type { Reader, Writer } from '../database.ts'

const maxVersions = 100

export type PolicyVersion = { number: number; savedAt: number; policy: Policy }

/** The saved policies, newest first. An unreadable version is skipped, so that it does not hide the others. */
export async function listVersions(reader: Reader): Promise<PolicyVersion[]> {
  const rows = await reader.objectStore('policies').getAll()
  return rows.reverse().flatMap(({ number, savedAt, document }) => {
    const { data: policy } = policySchema.safeParse(document)
    return policy ? [{ number, savedAt, policy }] : []
  })
}

export async function latestVersion(reader: Reader): Promise<number> {
  return (await reader.objectStore('policies').openKeyCursor(null, 'prev'))?.key ?? 0
}

export async function addVersion(writer: Writer, document: Policy): Promise<void> {
  const versions = writer.objectStore('policies')
  const latest = await latestVersion(writer)
  if (JSON.stringify((await versions.get(latest))?.document) === JSON.stringify(document)) return
  await versions.add({ version: 1, number: latest + 1, savedAt: now(), document })
  await versions.delete(IDBKeyRange.upperBound(latest + 1 - maxVersions))
}
