import { type DBSchema, openDB } from 'idb'
import type { CodeStore } from '../chain/simulate/evm/code-cache.ts'

// The own EVM's contract code has a database of its own, because it is only a cache, and no review may wait for it.

interface CodeSchema extends DBSchema {
  code: { key: string; value: { key: string; value: unknown; at: number }; indexes: { at: number } }
}

/** A contract takes two entries, and its code is at most 64 KiB. */
const maxEntries = 1000

async function inDatabase<Result>(work: (database: Awaited<ReturnType<typeof open>>) => Promise<Result>) {
  const database = await open()
  return work(database).finally(() => database.close())
}

const open = () =>
  openDB<CodeSchema>('countersign-code', 1, {
    upgrade: (database) => void database.createObjectStore('code', { keyPath: 'key' }).createIndex('at', 'at'),
  })

export const codeStore: CodeStore = {
  get: (key) => inDatabase(async (database) => (await database.get('code', key))?.value),
  put: (key, value) =>
    inDatabase(async (database) => {
      await database.put('code', { key, value, at: Date.now() })
      const excess = (await database.count('code')) - maxEntries
      const oldest = excess > 0 ? await database.getAllKeysFromIndex('code', 'at', null, excess) : []
      for (const each of oldest) await database.delete('code', each)
    }),
}
