import type { Address } from 'viem'
import type { CallTrace } from '../witness.ts'
import { type AddressFinder, asAddress, digitsOf, offsetOf } from './addresses.ts'

// Works back from a slot to the keys of the mappings that lead to it, through the hashes that the call computed. It
// does not depend on the order or the packing of a hash's input, in which Solidity, Vyper and Solady differ.

/** `others` are the addresses among the keys besides the account. `hashes` counts the hashes that lead to the slot. */
export type SlotKeys = { hasAccount: boolean; others: Address[]; hashes: number }

/** A struct's fields and an array's items lie after their hash, by fewer than this many bits. */
const offsetBits = 32n

/** No real layout nests deeper, or has more addresses among its keys. */
const [maxHashes, maxOthers] = [8, 8]

/** An input of more than three words describes a thing, such as an order or a transfer, and is no list of keys. */
const maxKeyDigits = 3 * 64

const none: SlotKeys = { hasAccount: false, others: [], hashes: 0 }

function merged(parts: SlotKeys[]): SlotKeys {
  return {
    hasAccount: parts.some(({ hasAccount }) => hasAccount),
    others: [...new Set(parts.flatMap(({ others }) => others))].slice(0, maxOthers),
    hashes: Math.max(0, ...parts.map(({ hashes }) => hashes)),
  }
}

export function keyReader(account: Address, { preimages }: CallTrace, addressIn: AddressFinder) {
  const byRange = new Map([...preimages].map(([hash, input]) => [hash >> offsetBits, input]))
  const inputOf = (word: bigint) => byRange.get(word >> offsetBits) ?? byRange.get((word >> offsetBits) - 1n)
  const read = new Map<string, SlotKeys>()

  /** `digits` are a word, or what packed input has on one side of the account. */
  function keysInPart(digits: string, depth: number): SlotKeys {
    const at = offsetOf(account, digits)
    if (at >= 0) {
      const sides = [digits.slice(0, at), digits.slice(at + 40)]
      return { ...merged(sides.map((side) => keysInPart(side, depth))), hasAccount: true }
    }
    const input = digits.length >= 64 ? inputOf(BigInt(`0x${digits.slice(-64)}`)) : undefined
    if (input && depth < maxHashes) {
      return merged([keysInInput(input.slice(2), depth + 1), keysInPart(digits.slice(0, -64), depth)])
    }
    const other = asAddress(digits.replace(/^0{24}(?=.{40}$)/, '')) ?? addressIn(digits)
    return other ? { ...none, others: [other] } : none
  }

  function keysInInput(digits: string, depth: number): SlotKeys {
    const known = read.get(digits)
    if (known) return known
    const parts = digits.length % 64 === 0 ? (digits.match(/.{64}/g) ?? []) : [digits]
    const { hasAccount, others, hashes } = merged(parts.map((part) => keysInPart(part, depth)))
    const keys = { hasAccount, others: digits.length > maxKeyDigits ? [] : others, hashes: hashes + 1 }
    read.set(digits, keys)
    return keys
  }

  return (slot: bigint): SlotKeys => keysInPart(digitsOf(slot), 0)
}
