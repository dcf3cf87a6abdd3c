import { type IDBPDatabase, openDB } from 'idb'
import { announceChange } from '../platform/changes.ts'
import { migrations } from './migrations.ts'
import type { Duty } from './review.ts'
import type { Reader, Schema, Writer } from './schema.ts'

export type { Reader, Writer }

let opened: Promise<IDBPDatabase<Schema>> | undefined

function database(): Promise<IDBPDatabase<Schema>> {
  const forget = () => {
    opened = undefined
  }
  opened ??= openDB<Schema>('countersign', migrations.length, {
    async upgrade(_, from, __, transaction) {
      try {
        for (const migrate of migrations.slice(from)) await migrate(transaction)
      } catch (error) {
        // The database must not take the new version unless every migration is complete.
        if (!transaction.error) transaction.abort()
        console.error(error)
      }
    },
    terminated: forget,
  }).catch((error) => {
    forget()
    throw error
  })
  return opened
}

// Inside `read` and `write`, await nothing but the transaction: any other wait closes it.
// A closed transaction throws synchronously, so a helper that runs in a `Promise.all` is `async`. Otherwise its throw
// would leave the rejections of the others unhandled.

export async function read<Result>(work: (reader: Reader) => Promise<Result>): Promise<Result> {
  const connection = await database()
  const reader = connection.transaction([...connection.objectStoreNames])
  // A failure is reported by the request that failed.
  reader.done.catch(() => undefined)
  return work(reader)
}

/** `strict` waits for the disk and `relaxed` does not. `quiet` is `relaxed`, and does not announce the change. */
export type WriteMode = 'strict' | 'relaxed' | 'quiet'

/** All of the work is stored, or none. */
export async function write<Result>(
  work: (writer: Writer) => Promise<Result>,
  mode: WriteMode = 'strict',
): Promise<Result> {
  const durability = mode === 'strict' ? mode : 'relaxed'
  const connection = await database()
  const writer = connection.transaction([...connection.objectStoreNames], 'readwrite', { durability })
  const working = work(writer).catch((error) => {
    // A failed request has aborted the transaction already, and a second abort would hide the cause.
    if (!writer.error) writer.abort()
    throw error
  })
  await Promise.allSettled([working, writer.done])
  const result = await working
  await writer.done
  if (mode !== 'quiet') announceChange()
  return result
}

export const withDuty = async (reader: Reader, duty: Duty) => reader.objectStore('reviews').index('duty').getAll(duty)

/** The keys of a compound index that start with these parts. An array sorts after every other kind of key. */
export const startingWith = (...parts: IDBValidKey[]) => IDBKeyRange.bound(parts, [...parts, []])
