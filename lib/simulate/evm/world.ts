import { LRUCache } from 'lru-cache'
import { type Address, type Hex, hexToBytes } from 'viem'
import { isLocal } from '../../chain/chain.ts'
import type { Network } from '../../chain/network.ts'
import { type Anchor, type Reading, stateReader } from '../../chain/state.ts'

/** Storage slots by account. Addresses are in lower case throughout the EVM. */
export type Reads = Map<Address, Set<bigint>>

export function addRead(reads: Reads, address: Address, slot?: bigint): void {
  const slots = reads.get(address) ?? new Set()
  reads.set(address, slot === undefined ? slots : slots.add(slot))
}

export const countOf = (reads: Reads) => [...reads.values()].reduce((count, slots) => count + 1 + slots.size, 0)

export type KnownAccount = Reading & { code: Uint8Array }

/** As much of one block's state as has been fetched and checked. */
export type World = { accounts: Map<Address, KnownAccount>; load(reads: Reads): Promise<void> }

// Only what was proven is kept between reviews, and nothing of a local chain, whose state changes under one block.
const provenByBlock = new LRUCache<Hex, Map<Address, KnownAccount>>({ max: 4 })
const codeByAddress = new LRUCache<string, { codeHash: Hex; code: Uint8Array }>({ max: 256 })

/** Nodes limit the slots of one eth_getProof. */
const slotsPerRequest = 100

function inChunks(slots: bigint[]): bigint[][] {
  const count = Math.max(1, Math.ceil(slots.length / slotsPerRequest))
  return Array.from({ length: count }, (_, index) =>
    slots.slice(index * slotsPerRequest, (index + 1) * slotsPerRequest),
  )
}

export function openWorld(network: Network, block: Anchor): World {
  const reader = stateReader(network, block)
  const mayCache = !isLocal(network.chain)
  const shared = (mayCache && provenByBlock.get(block.hash)) || new Map<Address, KnownAccount>()
  if (mayCache) provenByBlock.set(block.hash, shared)
  const accounts = new Map(shared)

  async function loadAccount(address: Address, slots: bigint[]): Promise<void> {
    const codeKey = `${network.chain.id} ${address}`
    const had = accounts.get(address) ?? (mayCache ? codeByAddress.get(codeKey) : undefined)
    if (!had) reader.orderCode(address)
    const reading = await reader.account(address, slots)
    const { codeHash } = reading
    const code = had?.codeHash === codeHash ? had.code : hexToBytes(await reader.code(address, codeHash))
    const before = accounts.get(address)
    const proven = reading.proven && before?.proven !== false
    const account = {
      ...(before ?? reading),
      code,
      proven,
      slots: new Map([...(before?.slots ?? []), ...reading.slots]),
    }
    accounts.set(address, account)
    if (!mayCache || !proven) return
    shared.set(address, account)
    codeByAddress.set(codeKey, { codeHash, code })
  }

  async function load(reads: Reads): Promise<void> {
    const loads = [...reads].flatMap(([address, slots]) => {
      const known = accounts.get(address)
      const missing = [...slots].filter((slot) => !known?.slots.has(slot))
      return known && missing.length === 0 ? [] : inChunks(missing).map((chunk) => loadAccount(address, chunk))
    })
    // A lie must be reported even if another read went unanswered first.
    const faults = (await Promise.allSettled(loads)).flatMap((each) =>
      each.status === 'rejected' ? [each.reason] : [],
    )
    if (faults.length > 0) throw faults.find((fault) => fault?.reason === 'PROVIDER_CONFLICT') ?? faults[0]
  }

  return { accounts, load }
}
