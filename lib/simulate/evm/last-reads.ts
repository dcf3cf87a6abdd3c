import { LRUCache } from 'lru-cache'
import type { Address } from 'viem'
import type { Network } from '../../chain/network.ts'
import type { WitnessCall } from '../witness.ts'
import type { Reads } from './world.ts'

// What the last run of each kind of call read. An access list lacks what is measured, and a call that needs an earlier one has none.

/** Each list is JSON text, so that its size is plain and a repeat is seen at once. */
const lastReads = new LRUCache<string, string>({ max: 32, maxSize: 2 ** 18, sizeCalculation: (list) => list.length })

export type Lists = [kind: string, list: string][]
type Store = { get(): Promise<Lists>; set(lists: Lists): Promise<void> }

let store: Store | undefined
let restored: Promise<unknown> | undefined

/** The browser stops an idle worker within a minute, so without a store nearly every review would start with none. */
export function keepReadsIn(given: Store): void {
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
  store?.set([...lastReads.rentries()] as Lists).catch(console.error)
}

export async function recallReads(network: Network, calls: WitnessCall[]) {
  await restored
  const list: [Address, string[]][] = JSON.parse(lastReads.get(kindOf(network, calls)) ?? '[]')
  return list.map(([address, slots]) => ({ address, storageKeys: slots.map(BigInt) }))
}
