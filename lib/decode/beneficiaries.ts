import { type Address, zeroAddress } from 'viem'
import type { Beneficiary } from './reading.ts'

// An ABI or a descriptor does not say who gains from a call, but its names nearly always do.

const recipients =
  /^(to|dst|dest|guy|payee)(address|addr|account)?$|recipient|receiver|beneficiar|onbehalf|refund|newowner|destination(address|account)/
const spenders = /spender|operator|delegatee|authorized/

/** What the address in an argument or a field of this name stands to gain. Zero usually means the sender. */
export function beneficiaryNamed(name: string, address: Address): Beneficiary[] {
  const word = name.toLowerCase().replace(/[^a-z]/g, '')
  if (address === zeroAddress || word.includes('token')) return []
  if (recipients.test(word)) return [{ role: 'recipient', address }]
  return spenders.test(word) ? [{ role: 'spender', address }] : []
}
