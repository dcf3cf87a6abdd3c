import type { EVMResult, Message } from '@ethereumjs/evm'
import { bytesToBigInt, bytesToHex } from '@ethereumjs/util'
import { type Address, type Hex, keccak256 } from 'viem'
import { Abstention, type CallTrace, type Frame, type StorageWrite } from '../witness.ts'

// Notes what one transaction does to storage. It listens to the state, to call frames and to the hash function, so it
// adds nothing to the EVM's other steps.

/** A longer input is a document such as an order, whose hash is an id and not a place in a mapping. */
const maxPreimageBytes = 256

/** A transaction may leave this many hashes, frames and reads, so that a contract cannot fill the worker's memory. */
const maxEntries = 20_000

type OpenWrite = StorageWrite & { key: Uint8Array }

export class Tracer {
  private readonly preimages = new Map<bigint, Hex>()
  private readonly writes = new Map<string, OpenWrite>()
  private readonly codes = new Set<Uint8Array>()
  private readonly created = new Map<Address, Hex>()
  private readonly frames: Frame[] = []
  private readonly stack: Frame[] = []
  private entries = 0

  private hasRoom = () => ++this.entries + this.preimages.size <= maxEntries

  hash(input: Uint8Array): Uint8Array {
    const hash = keccak256(input, 'bytes')
    if (input.length <= maxPreimageBytes && this.preimages.size <= maxEntries)
      this.preimages.set(bytesToBigInt(hash), bytesToHex(input))
    return hash
  }

  /** In a delegatecall, `to` is the contract whose storage is used. A deployment has none. */
  enter({ to, data, depth }: Message): void {
    // Only the transaction's own calls keep their data, by which a probe's queries are told apart.
    const input = depth <= 1 && data.length <= maxPreimageBytes ? bytesToHex(data) : undefined
    const frame = { to: to?.toString(), depth, input, reads: new Map() }
    this.stack.push(frame)
    if (this.hasRoom()) this.frames.push(frame)
  }

  leave({ createdAddress, execResult: { exceptionError, returnValue } }: EVMResult): void {
    this.stack.pop()
    if (createdAddress && !exceptionError) this.created.set(createdAddress.toString(), bytesToHex(returnValue))
  }

  noteCode(code: Uint8Array): void {
    if (code.length > 0) this.codes.add(code)
  }

  noteRead(contract: Address, key: Uint8Array, value: Uint8Array): void {
    const { reads } = this.stack[1] ?? this.stack[0] ?? {}
    const place = `${contract} ${bytesToBigInt(key)}`
    if (reads && !reads.has(place) && this.hasRoom()) reads.set(place, bytesToBigInt(value))
  }

  noteWrite(contract: Address, key: Uint8Array, old: Uint8Array, value: Uint8Array): void {
    const slot = bytesToBigInt(key)
    const before = this.writes.get(`${contract} ${slot}`)?.before ?? bytesToBigInt(old)
    const path = this.stack.flatMap(({ to }) => to ?? [])
    const callers = path.slice(0, path.includes(contract) ? path.indexOf(contract) : undefined)
    this.writes.set(`${contract} ${slot}`, { contract, slot, key, before, after: bytesToBigInt(value), callers })
  }

  /** Each slot is read again once the transaction has ended, because a frame that wrote to it may have reverted. */
  async finish(storageAt: (contract: Address, key: Uint8Array) => Promise<Uint8Array>): Promise<CallTrace> {
    if (!this.hasRoom()) throw new Abstention(`a call makes more than ${maxEntries} hashes, calls and reads`)
    const writes: StorageWrite[] = []
    for (const { key, ...write } of this.writes.values()) {
      const after = bytesToBigInt(await storageAt(write.contract, key))
      if (after !== write.before) writes.push({ ...write, after, callers: after === write.after ? write.callers : [] })
    }
    return { writes, preimages: this.preimages, frames: this.frames, codes: [...this.codes], created: this.created }
  }
}
