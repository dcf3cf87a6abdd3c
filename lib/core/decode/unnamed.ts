import { type Address, checksumAddress, slice } from 'viem'
import type { Unread } from '../action/refusal.ts'
import { type CallInput, complete } from './decoder.ts'
import { field } from './fields.ts'
import { isPlaceholder } from './parties.ts'
import { caution, type Reading } from './reading.ts'

// The reading of a call that nothing names. It claims nothing, and signing/checks/unnamed.ts judges its effects.

export const unknownFunction = (calldata: string, target?: Address) =>
  `Countersign cannot read the function with selector ${calldata.slice(0, 10)} on ${target}.`

const notRead = caution(
  'Countersign cannot read this function. The guard holds it to the amounts on this card, and to nothing else.',
)

export function readUnnamed(call: CallInput, unread: Unread): Reading {
  const draft = {
    intent: 'Call an unknown function',
    payment: { label: 'Value sent', exact: true },
    fields: [field.bytes('Calldata', call.calldata)],
    cautions: [notRead],
  }
  const source = { method: slice(call.calldata, 0, 4), source: 'Its effects alone', isBuiltIn: false }
  return { ...complete(draft, call, source, '0x'), unread, isUnknown: true }
}

/** The arguments that have the form of an address. One that is packed or encoded otherwise is not found. */
export function addressesIn({ unread }: Reading): Address[] {
  const words = unread && 'calldata' in unread ? unread.calldata.slice(10).match(/.{64}/g) : []
  return [...new Set(words)]
    .filter((word) => /^0{24}(?!0{10})/.test(word))
    .map((word) => checksumAddress(`0x${word.slice(24)}`))
    .filter((address) => !isPlaceholder(address))
}
