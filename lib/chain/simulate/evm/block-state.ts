import { SimpleStateManager } from '@ethereumjs/statemanager'
import { Account, bigIntToUnpaddedBytes, bytesToBigInt, bytesToHex, type Address as EvmAddress } from '@ethereumjs/util'
import { type Address, hexToBytes } from 'viem'
import type { Network } from '../../rpc/network.ts'
import { emptyCodeHash, emptyRoot, stateReader, type VerifiedBlock } from '../../rpc/state.ts'
import { codeByAddress, type KnownAccount, provenByBlock, type Reads } from './cache.ts'

export function addRead(reads: Reads, address: Address, slot?: bigint): void {
  const slots = reads.get(address) ?? new Set()
  reads.set(address, slot === undefined ? slots : slots.add(slot))
}

export const countOf = (reads: Reads) => [...reads.values()].reduce((count, slots) => count + 1 + slots.size, 0)

/** The part of one block's state that has been fetched and checked so far. */
export type BlockState = { accounts: Map<Address, KnownAccount>; load(reads: Reads): Promise<void> }

/** Nodes limit how many slots one eth_getProof may ask for. */
const slotsPerRequest = 100

function inChunks(slots: bigint[]): bigint[][] {
  const count = Math.max(1, Math.ceil(slots.length / slotsPerRequest))
  const starts = Array.from({ length: count }, (_, index) => index * slotsPerRequest)
  return starts.map((start) => slots.slice(start, start + slotsPerRequest))
}

export function openBlockState(network: Network, block: VerifiedBlock): BlockState {
  const reader = stateReader(network, block)
  // A development node's state is never cached, because a developer can change its state without mining a block.
  const mayCache = !block.isDevelopment
  const shared = (mayCache && provenByBlock.get(block.hash)) || new Map<Address, KnownAccount>()
  if (mayCache) provenByBlock.set(block.hash, shared)
  const accounts = new Map(shared)

  async function loadAccount(address: Address, slots: bigint[]): Promise<void> {
    const codeKey = `${network.chain.id} ${address}`
    const cached = accounts.get(address) ?? (mayCache ? codeByAddress.get(codeKey) : undefined)
    if (!cached) reader.prefetchCode(address)
    const reading = await reader.account(address, slots)
    const { codeHash } = reading
    const code = cached?.codeHash === codeHash ? cached.code : hexToBytes(await reader.code(address, codeHash))
    const before = accounts.get(address)
    const proven = reading.proven && before?.proven !== false
    const allSlots = new Map([...(before?.slots ?? []), ...reading.slots])
    const account = { ...(before ?? reading), code, proven, slots: allSlots }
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
    // A false answer from an RPC is reported in preference to a read that only went unanswered.
    const errors = (await Promise.allSettled(loads)).flatMap((each) =>
      each.status === 'rejected' ? [each.reason] : [],
    )
    if (errors.length > 0) throw errors.find((error) => error?.reason === 'PROVIDER_CONFLICT') ?? errors[0]
  }

  return { accounts, load }
}

const isEmpty = ({ nonce, balance, codeHash }: KnownAccount) =>
  nonce === 0n && balance === 0n && codeHash === emptyCodeHash

/** A proof shows empty storage by its root. Without a proof, an account with no nonce and no code cannot have any. */
const hasNoStorage = ({ proven, storageRoot, nonce, codeHash }: KnownAccount) =>
  proven ? storageRoot === emptyRoot : nonce === 0n && codeHash === emptyCodeHash

/**
 * Holds one pass's writes on top of the fetched state. State that has not been fetched reads as empty and is added to
 * `missing`, so that one round trip can fetch many reads. A pass that missed any state has invalid results.
 */
export class Overlay extends SimpleStateManager {
  readonly reads: Reads = new Map()
  readonly missing: Reads = new Map()
  private readonly blockState: BlockState
  private readonly onCode: (address: Address, code: Uint8Array) => Promise<void>

  constructor(blockState: BlockState, onCode: Overlay['onCode']) {
    super()
    this.blockState = blockState
    this.onCode = onCode
  }

  private fetched(address: Address): KnownAccount | undefined {
    const known = this.blockState.accounts.get(address)
    addRead(this.reads, address)
    if (!known) addRead(this.missing, address)
    return known
  }

  override async getAccount(address: EvmAddress): Promise<Account | undefined> {
    if (this.topAccountStack().has(address.toString())) return super.getAccount(address)
    const known = this.fetched(address.toString())
    if (!known || (isEmpty(known) && hasNoStorage(known))) return undefined
    return new Account(known.nonce, known.balance, hexToBytes(known.storageRoot), hexToBytes(known.codeHash))
  }

  override async getCode(address: EvmAddress): Promise<Uint8Array> {
    const isDeleted = this.topAccountStack().has(address.toString()) && !(await super.getAccount(address))
    const stored = () => this.topCodeStack().get(address.toString()) ?? this.fetched(address.toString())?.code
    const code = (!isDeleted && stored()) || new Uint8Array()
    await this.onCode(address.toString(), code)
    return code
  }

  override async deleteAccount(address: EvmAddress): Promise<void> {
    this.topCodeStack().delete(address.toString())
    await this.clearStorage(address)
    await super.deleteAccount(address)
  }

  override async getStorage(address: EvmAddress, key: Uint8Array): Promise<Uint8Array> {
    const written = this.topStorageStack().get(`${address}_${bytesToHex(key)}`)
    if (written) return written
    const known = this.fetched(address.toString())
    if (known && hasNoStorage(known)) return new Uint8Array()
    const slot = bytesToBigInt(key)
    const value = known?.slots.get(slot)
    addRead(this.reads, address.toString(), slot)
    if (value === undefined) addRead(this.missing, address.toString(), slot)
    return bigIntToUnpaddedBytes(value ?? 0n)
  }
}
