import { type DBSchema, type IDBPDatabase, type IDBPTransaction, openDB, type StoreNames } from 'idb'
import type { Address, Hex } from 'viem'
import type { Send } from '../action/action.ts'
import type { Asset } from '../action/asset.ts'
import type { Tone } from '../card/model.ts'
import type { Creates } from '../decode/reading.ts'
import { announceChange } from './changes.ts'
import type { Enclosure, Filed } from './filed.ts'
import type { Duty, Review } from './review.ts'

export type BookEntry = { chain_id: number; address: Address; name: string }
/** The first of `accounts` is the site's current one. With none, the site has only chosen a chain. */
export type Site = { origin: string; accounts: Address[]; chainId: number; connectedAt?: number }
/** The first of `accounts`, and of `chainIds`, is the agent's default. */
export type AgentRow = {
  version: 1
  name: string
  credentialHash: Hex
  accounts: Address[]
  chainIds: number[]
  pairedAt: number
}
export type JournalRow = { seq: number; at: number; review?: string; hash: Hex; line: string }

/** A review, or an entry that belongs to none, as the journal page lists it. `seq` and `at` are its first entry's. */
export type Topic = {
  seq: number
  at: string
  review?: string
  requester?: string
  title: string
  amount?: string
  standing?: { title: string; tone: Tone }
  reason?: string
  /** What a search looks through. */
  words: string
  bytes: number
}

/** A requester's refusals of the last minute, and what it has cost the journal in the day that began at `since`. */
export type Tally = { requester: string; refusedAt: number[]; since: number; bytes: number; cutOffBy: string[] }

export type GrantRow = { chainId: number; account: Address; asset: Asset; spender: Address; grantedAt: number }

/** What one signature counts against its requester's limits. */
export type SpendingRow = { review: string; requester: string; at: number; chainId: number; spending: Send[] }

/** `lesson` is parsed whenever it is read. */
export type LessonRow = { version: 1; id: string; group: string; taughtAt: number; keys: string[]; lesson: unknown }

/** A policy that was once saved. `document` is parsed whenever it is read. */
export type PolicyRow = { version: 1; number: number; savedAt: number; document: unknown }

/** Single documents. Each carries its own `version`, and is parsed whenever it is read. */
export type RecordName =
  'vault' | 'policy' | 'revisions' | 'chains' | 'preferences' | 'tokens' | 'bridge' | 'confirmed' | 'used approvals'

interface Schema extends DBSchema {
  records: { key: RecordName | `damaged ${RecordName} ${string}`; value: unknown }
  policies: { key: number; value: PolicyRow }
  book: { key: [number, Address]; value: BookEntry }
  sites: { key: string; value: Site }
  agents: { key: string; value: AgentRow }
  /** Everyone whom a signed action or message called, paid or granted to. */
  familiar: { key: Address; value: { address: Address } }
  grants: { key: [number, Address, Asset, Address]; value: GrantRow }
  deployments: { key: [number, Address]; value: Creates & { chainId: number } }
  lessons: { key: string; value: LessonRow; indexes: { key: string } }
  spending: { key: string; value: SpendingRow; indexes: { requester: [string, number] } }
  journal: { key: number; value: JournalRow; indexes: { review: string } }
  topics: { key: number; value: Topic; indexes: { review: string } }
  tallies: { key: string; value: Tally }
  proposals: { key: string; value: Filed; indexes: { due: number; hash: [string, Hex] } }
  enclosures: { key: string; value: Enclosure }
  /** Under the version of the journal's format. */
  checkpointKey: { key: 1; value: CryptoKeyPair }
  reviews: {
    key: string
    value: Review
    indexes: {
      duty: Duty
      request: string
      intent: [string, string]
      hash: [string, Hex]
      shown: [string, string, number]
      signed: [Address, number]
    }
  }
}

type Stores = StoreNames<Schema>[]
export type Writer = IDBPTransaction<Schema, Stores, 'readwrite'>
export type Reader = IDBPTransaction<Schema, Stores, 'readonly' | 'readwrite'>

/** Migration n takes the database from version n to n + 1. Released ones never change. */
const migrations = [
  (database: IDBPDatabase<Schema>) => {
    // Written here, so that a policy that is missing later reads as damaged and never as the default.
    void database.createObjectStore('records').put({ version: 1, document: { version: 1 } }, 'policy')
    const policies = database.createObjectStore('policies', { keyPath: 'number' })
    void policies.put({ version: 1, number: 1, savedAt: Date.now(), document: { version: 1 } })
    database.createObjectStore('book', { keyPath: ['chain_id', 'address'] })
    database.createObjectStore('sites', { keyPath: 'origin' })
    database.createObjectStore('agents', { keyPath: 'name' })
    database.createObjectStore('familiar', { keyPath: 'address' })
    database.createObjectStore('grants', { keyPath: ['chainId', 'account', 'asset', 'spender'] })
    database.createObjectStore('deployments', { keyPath: ['chainId', 'address'] })
    database.createObjectStore('lessons', { keyPath: 'id' }).createIndex('key', 'keys', { multiEntry: true })
    database.createObjectStore('spending', { keyPath: 'review' }).createIndex('requester', ['requester', 'at'])
    database.createObjectStore('journal', { keyPath: 'seq' }).createIndex('review', 'review')
    database.createObjectStore('topics', { keyPath: 'seq' }).createIndex('review', 'review')
    database.createObjectStore('tallies', { keyPath: 'requester' })
    database.createObjectStore('checkpointKey')
    const proposals = database.createObjectStore('proposals', { keyPath: 'id' })
    proposals.createIndex('due', 'due')
    proposals.createIndex('hash', ['requester', 'hash'])
    database.createObjectStore('enclosures', { keyPath: 'id' })
    const reviews = database.createObjectStore('reviews', { keyPath: 'id' })
    reviews.createIndex('duty', 'duty')
    reviews.createIndex('request', 'requests', { multiEntry: true })
    reviews.createIndex('intent', ['requester', 'intentId'])
    reviews.createIndex('hash', ['requester', 'hash'])
    reviews.createIndex('shown', ['requester', 'subject.kind', 'shownAt'])
    reviews.createIndex('signed', ['account', 'signedAt'])
  },
]

let opened: Promise<IDBPDatabase<Schema>> | undefined

function database(): Promise<IDBPDatabase<Schema>> {
  const forget = () => {
    opened = undefined
  }
  opened ??= openDB<Schema>('countersign', migrations.length, {
    upgrade(connection, from) {
      for (const migrate of migrations.slice(from)) migrate(connection)
    },
    terminated: forget,
  }).catch((error) => {
    forget()
    throw error
  })
  return opened
}

// Inside `read` and `write`, await nothing but the transaction: any other wait closes it.
// A closed one throws at once, so a read that runs beside others is `async`: else their failures would go unhandled.

export async function read<Result>(work: (reader: Reader) => Promise<Result>): Promise<Result> {
  const connection = await database()
  const reader = connection.transaction([...connection.objectStoreNames])
  // The request that failed reports it.
  reader.done.catch(() => undefined)
  return work(reader)
}

/** `strict` waits until it has reached the disk. `quiet` is for a step that no page or other work is waiting for. */
export type Manner = 'strict' | 'relaxed' | 'quiet'

/** All of the work is stored, or none. */
export async function write<Result>(
  work: (writer: Writer) => Promise<Result>,
  manner: Manner = 'strict',
): Promise<Result> {
  const durability = manner === 'strict' ? manner : 'relaxed'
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
  if (manner !== 'quiet') announceChange()
  return result
}

export const withDuty = async (reader: Reader, duty: Duty) => reader.objectStore('reviews').index('duty').getAll(duty)

/** The keys of a compound index that start with these parts. An array sorts after every other kind of key. */
export const startingWith = (...parts: IDBValidKey[]) => IDBKeyRange.bound(parts, [...parts, []])
