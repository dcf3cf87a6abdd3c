import { append } from '../journal/journal.ts'
import type { Reader, RecordName, Writer } from '../store/database.ts'

/** Moves a record to a name of its own, so that what replaces it destroys nothing. */
export async function setAside(writer: Writer, name: RecordName): Promise<void> {
  const records = writer.objectStore('records')
  if ((await records.count(name)) === 0) return
  const key = `damaged ${name} ${crypto.randomUUID()}` as const
  await records.add(await records.get(name), key)
  await records.delete(name)
  await append(writer, { event: 'record_set_aside', record: name, key })
}

/** The vaults that were set aside, as they were found. Their secrets are still encrypted. */
export function listDamagedVaults(reader: Reader): Promise<unknown[]> {
  return reader.objectStore('records').getAll(IDBKeyRange.bound('damaged vault ', 'damaged vault ~'))
}
