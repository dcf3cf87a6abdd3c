import { type DBSchema, type IDBPDatabase, openDB } from 'idb'
import { z } from '../core/action/zod.ts'
import { functionSchema } from '../core/decode/imported/abi.ts'

// What Sourcify answered has a database of its own, because it is only a cache: no backup holds it, and it may be lost.

const answerSchema = z.object({ name: z.string(), functions: z.array(functionSchema), errors: z.array(functionSchema) })

/** A contract's ABI, or the functions that have one selector. With no functions, the server knew nothing. */
export type LookUpAnswer = z.output<typeof answerSchema>

/** `size` is the length of the answer as JSON. */
export type CachedAnswer = { answer: LookUpAnswer; at: number; size: number }

const rowSchema = z.object({ version: z.literal(1), answer: answerSchema, at: z.number(), size: z.number() })

interface CacheSchema extends DBSchema {
  answers: { key: string; value: CachedAnswer & { version: 1 }; indexes: { age: [at: number, size: number] } }
}

export const cacheLimits = { max: 500, maxSize: 5_000_000 }

async function inDatabase<Result>(work: (database: IDBPDatabase<CacheSchema>) => Promise<Result>) {
  const database = await openDB<CacheSchema>('countersign-look-ups', 1, {
    upgrade: (created) => void created.createObjectStore('answers').createIndex('age', ['at', 'size']),
  })
  return work(database).finally(() => database.close())
}

/** Keeps the newest answers that fit the limits. It reads only keys, which hold the sizes. */
async function trim(database: IDBPDatabase<CacheSchema>): Promise<void> {
  const excess: string[] = []
  let [count, total] = [0, 0]
  let cursor = await database.transaction('answers').store.index('age').openKeyCursor(null, 'prev')
  for (; cursor; cursor = await cursor.continue()) {
    total += cursor.key[1]
    if (++count > cacheLimits.max || total > cacheLimits.maxSize) excess.push(cursor.primaryKey)
  }
  for (const key of excess) await database.delete('answers', key)
}

export const lookUpCache = {
  get: (key: string): Promise<CachedAnswer | undefined> =>
    inDatabase(async (database) => rowSchema.safeParse(await database.get('answers', key)).data),
  put: (key: string, cached: CachedAnswer) =>
    inDatabase(async (database) => {
      await database.put('answers', { version: 1, ...cached }, key)
      await trim(database)
    }),
  clear: () => inDatabase((database) => database.clear('answers')),
}
