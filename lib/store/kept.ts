import { type Reader, read } from './database.ts'

/**
 * Remembers what is costly to read, for as long as a cheap `stamp` of it stays the same. Both are read in one
 * transaction, so the stamp is always that of the value.
 */
export function keptWhile<Key, Value>(
  stamp: (reader: Reader, key: Key) => Promise<string>,
  load: (reader: Reader, key: Key) => Promise<Value>,
): (key: Key) => Promise<Value> {
  const kept = new Map<Key, { stamp: string; value: Value }>()
  return (key) =>
    read(async (reader) => {
      const [now, before] = [await stamp(reader, key), kept.get(key)]
      const value = before?.stamp === now ? before.value : await load(reader, key)
      kept.set(key, { stamp: now, value })
      return value
    })
}
