import { SimpleStateManager } from '@ethereumjs/statemanager'
import { Account, bigIntToUnpaddedBytes, bytesToBigInt, bytesToHex, type Address as EvmAddress } from '@ethereumjs/util'
import { type Address, hexToBytes } from 'viem'
import { emptyCodeHash, emptyRoot } from '../../chain/proofs.ts'
import { addRead, type KnownAccount, type Reads, type World } from './world.ts'

const isEmpty = ({ nonce, balance, codeHash }: KnownAccount) =>
  nonce === 0n && balance === 0n && codeHash === emptyCodeHash

/** A proof shows it by the root. Otherwise: only a contract, or an account that has delegated, can have written any. */
const hasNoStorage = ({ proven, storageRoot, nonce, codeHash }: KnownAccount) =>
  proven ? storageRoot === emptyRoot : nonce === 0n && codeHash === emptyCodeHash

/**
 * One pass's writes, over the fetched state. What has not been fetched reads as empty and is noted in `missing`,
 * so that one pass finds many reads for one trip. A pass that missed anything is worthless but for that list.
 */
export class Overlay extends SimpleStateManager {
  readonly reads: Reads = new Map()
  readonly missing: Reads = new Map()
  private readonly world: World
  private readonly onCode: (address: Address, code: Uint8Array) => void

  constructor(world: World, onCode: Overlay['onCode']) {
    super()
    this.world = world
    this.onCode = onCode
  }

  private fetched(address: Address): KnownAccount | undefined {
    const known = this.world.accounts.get(address)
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
    this.onCode(address.toString(), code)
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
