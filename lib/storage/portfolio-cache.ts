import { type DBSchema, type IDBPDatabase, openDB } from 'idb'
import type { Address } from 'viem'
import { z } from '../core/action/zod.ts'

// What the popup last read from a chain has a database of its own, because it is only a cache: no backup holds it,
// no check reads it, and it may be lost.

export type CacheScope = { chainId: number; account: Address }

type Key = [kind: string, chainId: number, account: Address]

interface CacheSchema extends DBSchema {
  rows: { key: Key; value: { version: number; value: unknown } }
}

async function inDatabase<Result>(work: (database: IDBPDatabase<CacheSchema>) => Promise<Result>) {
  const database = await openDB<CacheSchema>('countersign-portfolio', 1, {
    upgrade: (created) => void created.createObjectStore('rows'),
  })
  return work(database).finally(() => database.close())
}

/** One value for each chain and account. A row of another version, or one that does not parse, counts as absent. */
export function portfolioCache<Value>(kind: string, version: number, schema: z.ZodType<Value>) {
  const rowSchema = z.object({ version: z.literal(version), value: schema })
  const keyOf = ({ chainId, account }: CacheScope): Key => [kind, chainId, account]
  return {
    get: (scope: CacheScope): Promise<Value | undefined> =>
      inDatabase(async (database) => rowSchema.safeParse(await database.get('rows', keyOf(scope))).data?.value),
    getMany: (scopes: CacheScope[]): Promise<(Value | undefined)[]> =>
      inDatabase(async (database) => {
        const { store } = database.transaction('rows')
        const rows = await Promise.all(scopes.map((scope) => store.get(keyOf(scope))))
        return rows.map((row) => rowSchema.safeParse(row).data?.value)
      }),
    put: (scope: CacheScope, value: Value): Promise<void> =>
      inDatabase(async (database) => void (await database.put('rows', { version, value }, keyOf(scope)))),
  }
}

/** Removes the rows of every kind whose chain and account `isGone` picks. */
export const forgetPortfolios = (isGone: (scope: CacheScope) => boolean): Promise<void> =>
  inDatabase(async (database) => {
    for (const key of await database.getAllKeys('rows')) {
      if (isGone({ chainId: key[1], account: key[2] })) await database.delete('rows', key)
    }
  })
