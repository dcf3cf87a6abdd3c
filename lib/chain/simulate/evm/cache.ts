import { LRUCache } from 'lru-cache'
import type { Address, Hex } from 'viem'
import type { Network } from '../../rpc/network.ts'
import type { WitnessCall } from '../witness.ts'
import type { AccountReading } from './state-reader.ts'

// The state that the wallet's own EVM keeps from one review to the next. Code has a cache of its own.

export type KnownAccount = AccountReading & { code: Uint8Array }

/** Storage slots by account. Addresses are in lower case throughout the EVM. */
export type Reads = Map<Address, Set<bigint>>

/** Accounts that were proven against a block's state root, by the hash of that block. */
export const provenByBlock = new LRUCache<Hex, Map<Address, KnownAccount>>({ max: 4 })

/**
 * The accounts and slots that the last run of each kind of call read, as JSON. They are prefetched next time, because
 * an RPC's access list omits the probe's reads, and an RPC gives no list for a call that depends on an earlier call.
 */
const lastReads = new LRUCache<string, string>({ max: 32, maxSize: 2 ** 18, sizeCalculation: (list) => list.length })

export type StoredReads = [kind: string, list: string][]
type Store = { get(): Promise<StoredReads>; set(lists: StoredReads): Promise<void> }

let store: Store | undefined
let restored: Promise<unknown> | undefined

/** The browser stops an idle worker within a minute, so without a store `lastReads` would be empty at most reviews. */
export function persistReadsIn(given: Store): void {
  store = given
  restored = given.get().then((lists) => lists.map(([kind, list]) => lastReads.set(kind, list)), console.error)
}

function kindOf({ chain }: Network, calls: WitnessCall[]): string {
  const last = calls.at(-1)
  return `${chain.id} ${last?.from} ${last?.to} ${last?.data.slice(0, 10)}`
}

export function rememberReads(network: Network, calls: WitnessCall[], reads: Reads): void {
  const kind = kindOf(network, calls)
  const list = JSON.stringify([...reads].map(([address, slots]) => [address, [...slots].map(String)]))
  if (lastReads.get(kind) === list) return
  lastReads.set(kind, list)
  store?.set([...lastReads.rentries()] as StoredReads).catch(console.error)
}

export async function recallReads(network: Network, calls: WitnessCall[]) {
  await restored
  const list: [Address, string[]][] = JSON.parse(lastReads.get(kindOf(network, calls)) ?? '[]')
  return list.map(([address, slots]) => ({ address, storageKeys: slots.map(BigInt) }))
}
