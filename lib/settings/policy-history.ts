import { type Policy, policySchema } from '../policy/document.ts'
import { now } from '../store/clock.ts'
import type { Reader, Writer } from '../store/database.ts'

const maxVersions = 100

export type PolicyVersion = { number: number; savedAt: number; policy: Policy }

/** Newest first. A version that cannot be read is left out, and is no obstacle to the others. */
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
