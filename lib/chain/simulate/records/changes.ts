import type { Address, Hex } from 'viem'
import type { CallTrace, StorageWrite } from '../witness.ts'
import { addressFinder, asAddress, digitsOf, offsetOf } from './addresses.ts'
import { keyReader, type SlotKeys } from './keys.ts'

/** A changed slot, read for what it has to do with the account. Addresses are in lower case. */
export type Change = StorageWrite & {
  keys: SlotKeys
  heldAccount: boolean
  holdsAccount: boolean
  /** An address other than the account that the slot holds, and did not hold before. */
  newcomer?: Address
}

export const holds = (word: bigint, address: Address) => offsetOf(address, digitsOf(word)) >= 0

/** Returns the changes that belong to the account, and the reader of any slot's keys. */
export function accountChangesIn(trace: CallTrace, account: Address, calldata: Hex) {
  const addressIn = addressFinder(calldata, trace)
  const keysOf = keyReader(account, trace, addressIn)

  function newcomerIn({ before, after }: StorageWrite): Address | undefined {
    if (holds(after, account)) return undefined
    const at = offsetOf(account, digitsOf(before))
    const address = at >= 0 ? asAddress(digitsOf(after).slice(at, at + 40)) : addressIn(digitsOf(after))
    return address && !holds(before, address) ? address : undefined
  }

  const changes = trace.writes.flatMap((write): Change[] => {
    // An account that has delegated to code (EIP-7702) has storage of its own.
    const keys = { ...keysOf(write.slot), ...(write.contract === account && { hasAccount: true }) }
    const [heldAccount, holdsAccount] = [holds(write.before, account), holds(write.after, account)]
    if (!keys.hasAccount && !heldAccount && !holdsAccount) return []
    return [{ ...write, keys, heldAccount, holdsAccount, newcomer: newcomerIn(write) }]
  })
  return { changes, keysOf }
}
