import { type Address, zeroAddress } from 'viem'
import type { Beneficiary } from './reading.ts'

// An ABI or a descriptor does not say who gains from a call, but its names nearly always do.

const recipients =
  /^(to|dst|dest|guy|payee)(address|addr|account|es|s)?$|recipient|receiver|beneficiar|onbehalf|refund|newowner|destination(address|account)|^destination$/
const sentTo = /^for$|(send|mint|pay|transfer|sweep|withdraw|deposit|credit)\w*to$|withdraw(al)?addr|depositowner/
const tokens = /(token|asset)s?(in|out)?(address|addr|id)?$/
const spenders = /spender|operator|delegatee|^delegate$|authorized/

/** What the address in an argument or a field of this name stands to gain. Zero usually means the sender. */
export function beneficiaryNamed(name: string, address: Address): Beneficiary[] {
  const word = name.toLowerCase().replace(/[^a-z]/g, '')
  if (address === zeroAddress || tokens.test(word)) return []
  if (recipients.test(word) || sentTo.test(word)) return [{ role: 'recipient', address }]
  return spenders.test(word) ? [{ role: 'spender', address }] : []
}
