import { SimpleStateManager } from '@ethereumjs/statemanager'
import { Account, bigIntToUnpaddedBytes, bytesToBigInt, bytesToHex, type Address as EvmAddress } from '@ethereumjs/util'
import { type Address, hexToBytes } from 'viem'
import type { Block } from '../../rpc/blocks.ts'
import type { Network } from '../../rpc/network.ts'
import { emptyCodeHash } from '../../rpc/state.ts'
import { type KnownAccount, provenByBlock, type Reads } from './cache.ts'
import { isCodeKnown, recallCode, rememberCode } from './code-cache.ts'
import { type AccountReading, allOrConflict, stateReader } from './state-reader.ts'
import type { Tracer } from './tracer.ts'

export function addRead(reads: Reads, address: Address, slot?: bigint): void {
  const slots = reads.get(address) ?? new Set()
  reads.set(address, slot === undefined ? slots : slots.add(slot))
}

export const countOf = (reads: Reads) => [...reads.values()].reduce((count, slots) => count + 1 + slots.size, 0)

/** The part of one block's state that has been fetched and checked so far. */
export type BlockState = {
  accounts: Map<Address, KnownAccount>
  /** The code of the `people` among them is not asked for unless their proofs show some. */
  load(reads: Reads, people?: Address[]): Promise<void>
}

/** Nodes limit how many slots one eth_getProof may ask for. */
const slotsPerRequest = 100

function inChunks(slots: bigint[]): bigint[][] {
  const count = Math.max(1, Math.ceil(slots.length / slotsPerRequest))
  const starts = Array.from({ length: count }, (_, index) => index * slotsPerRequest)
  return starts.map((start) => slots.slice(start, start + slotsPerRequest))
}

export function openBlockState(network: Network, block: Block): BlockState {
  const reader = stateReader(network, block)
  // A development node's state is never cached, because a developer can change its state without mining a block.
  const mayCache = !block.isDevelopment
  const shared = (mayCache && provenByBlock.get(block.hash)) || new Map<Address, KnownAccount>()
  if (mayCache) provenByBlock.set(block.hash, shared)
  const accounts = new Map(shared)

  async function keep(reading: AccountReading): Promise<void> {
    const { address, codeHash } = reading
    const known = accounts.get(address)?.code ?? (mayCache ? await recallCode(codeHash) : undefined)
    const code = known ?? hexToBytes(await reader.code(address, codeHash))
    const before = accounts.get(address)
    const proven = reading.proven && before?.proven !== false
    const provenButBalance = [before ?? reading, reading].every((each) => each.proven || each.provenButBalance)
    const slots = new Map([...(before?.slots ?? []), ...reading.slots])
    const account = { ...(before ?? reading), code, proven, provenButBalance, slots }
    accounts.set(address, account)
    if (!mayCache) return
    rememberCode(network.chain.id, address, codeHash, code)
    if (proven) shared.set(address, account)
  }

  async function load(reads: Reads, people: Address[] = []): Promise<void> {
    const wanted = [...reads].flatMap(([address, all]) => {
      const known = accounts.get(address)
      const missing = [...all].filter((slot) => !known?.slots.has(slot))
      return known && missing.length === 0 ? [] : inChunks(missing).map((slots) => ({ address, slots }))
    })
    const contracts = [...reads.keys()].filter((address) => !accounts.has(address) && !people.includes(address))
    const areKnown = await Promise.all(contracts.map((each) => mayCache && isCodeKnown(network.chain.id, each)))
    const reading = reader.accounts(wanted)
    for (const [index, address] of contracts.entries()) if (!areKnown[index]) reader.prefetchCode(address)
    await allOrConflict((await reading).map(keep))
  }

  return { accounts, load }
}

const isEmpty = ({ nonce, balance, codeHash }: KnownAccount) =>
  nonce === 0n && balance === 0n && codeHash === emptyCodeHash

/**
 * Holds one pass's writes on top of the fetched state. State that has not been fetched reads as empty and is added to
 * `missing`, so that one round trip can fetch many reads. A pass that missed any state has invalid results.
 */
export class Overlay extends SimpleStateManager {
  readonly reads: Reads = new Map()
  readonly missing: Reads = new Map()
  /** Set while a traced transaction runs. */
  tracer?: Tracer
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
    if (!known || (isEmpty(known) && known.hasNoStorage)) return undefined
    return new Account(known.nonce, known.balance, hexToBytes(known.storageRoot), hexToBytes(known.codeHash))
  }

  override async getCode(address: EvmAddress): Promise<Uint8Array> {
    const isDeleted = this.topAccountStack().has(address.toString()) && !(await super.getAccount(address))
    const stored = () => this.topCodeStack().get(address.toString()) ?? this.fetched(address.toString())?.code
    const code = (!isDeleted && stored()) || new Uint8Array()
    await this.onCode(address.toString(), code)
    this.tracer?.noteCode(code)
    return code
  }

  override async deleteAccount(address: EvmAddress): Promise<void> {
    this.topCodeStack().delete(address.toString())
    await this.clearStorage(address)
    await super.deleteAccount(address)
  }

  override async getStorage(address: EvmAddress, key: Uint8Array): Promise<Uint8Array> {
    const value = this.storageAt(address, key)
    this.tracer?.noteRead(address.toString(), key, value)
    return value
  }

  override async putStorage(address: EvmAddress, key: Uint8Array, value: Uint8Array): Promise<void> {
    this.tracer?.noteWrite(address.toString(), key, this.storageAt(address, key), value)
    await super.putStorage(address, key, value)
  }

  private storageAt(address: EvmAddress, key: Uint8Array): Uint8Array {
    const written = this.topStorageStack().get(`${address}_${bytesToHex(key)}`)
    if (written) return written
    const known = this.fetched(address.toString())
    if (known?.hasNoStorage) return new Uint8Array()
    const slot = bytesToBigInt(key)
    const value = known?.slots.get(slot)
    addRead(this.reads, address.toString(), slot)
    if (value === undefined) addRead(this.missing, address.toString(), slot)
    return bigIntToUnpaddedBytes(value ?? 0n)
  }
}
