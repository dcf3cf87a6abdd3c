import { type Address, bytesToHex, type Hex } from 'viem'
import type { CallTrace } from '../witness.ts'

// Storage has no types, so an address has to be told from a number or a hash by its shape and by where it came from.
// Bytes are handled as lower-case hex digits without "0x".

export const digitsOf = (word: bigint) => word.toString(16).padStart(64, '0')

/** Where an address lies in some bytes, counted in digits. It is -1 if they do not hold it. */
export function offsetOf(address: Address, digits: string): number {
  let at = digits.indexOf(address.slice(2))
  while (at % 2 === 1) at = digits.indexOf(address.slice(2), at + 1)
  return at
}

/** Nobody has mined an address that starts with eight zero bytes, so such a value is a number or a placeholder. */
export const asAddress = (digits: string): Address | undefined =>
  digits.length === 40 && !/^0{16}/.test(digits) ? `0x${digits}` : undefined

/** Packed numbers are padded with these bytes, and random ones seldom have any. */
const paddingIn = (digits: string) => (digits.match(/../g) ?? []).filter((byte) => /00|ff/.test(byte)).length

const isHash = (digits: string) => digits.length === 64 && paddingIn(digits) <= 1
const isRandomAfterZeros = (digits: string) => paddingIn(digits.replace(/^(00)+/, '')) <= 1

/** Every run of 20 bytes. */
const windowsOf = (digits: string) =>
  Array.from({ length: digits.length / 2 - 19 }, (_, at) => digits.slice(2 * at, 2 * at + 40))

/** What follows the padding of an ABI word, or a PUSH20. */
const literal = /(?<=0{24}|73)(?!0{16})(?=(.{40}))/g

/** An address that fills a word, but for a flag on either side. */
const alone = /^(?:00)*(?:01)?(.{40})(?:01)?$/

/** The runs of 20 bytes that the call may have copied an address from. */
function sourcesIn(calldata: Hex, { frames, codes, writes }: CallTrace): Set<string> {
  const spelt = [calldata, ...codes.map((code) => bytesToHex(code))].flatMap((hex) =>
    [...hex.matchAll(literal)].flatMap(({ index, 1: digits }) => (index % 2 === 0 && digits) || []),
  )
  // Contracts copy their reward indexes too. Those change as they are copied, and seldom reach 2^128.
  const changed = new Set(writes.map(({ contract, slot }) => `${contract} ${slot}`))
  const stored = frames
    .flatMap(({ reads }) => [...reads].flatMap(([place, value]) => (changed.has(place) ? [] : [value])))
    .flatMap((value) => (value < 2n ** 128n || isHash(digitsOf(value)) ? [] : windowsOf(digitsOf(value))))
    .filter((digits) => !/^0{8}/.test(digits) && isRandomAfterZeros(digits))
  return new Set([...spelt, ...stored, ...frames.flatMap(({ to }) => to?.slice(2) ?? [])])
}

export type AddressFinder = (digits: string) => Address | undefined

/**
 * Finds the address in a stored word or in part of a key. One that starts with zeros, or is packed beside other data, is
 * found only if the call has it elsewhere too: in its calldata, its code or a slot that it read, or as a contract it called.
 */
export function addressFinder(calldata: Hex, trace: CallTrace): AddressFinder {
  let sources: Set<string> | undefined
  function isCopied(digits: string): boolean {
    // An address with leading zeros could as well be a large amount, but an amount in calldata or code is mostly round.
    if (!asAddress(digits) || (digits.startsWith('000') && !isRandomAfterZeros(digits))) return false
    sources ??= sourcesIn(calldata, trace)
    return sources.has(digits)
  }
  return (digits) => {
    if (isHash(digits)) return undefined
    const [best, next] = windowsOf(digits)
      .filter(isCopied)
      .sort((a, b) => paddingIn(a) - paddingIn(b))
    // A window that is off by a byte takes in padding. Two that fit equally well are parts of a longer number.
    if (best && (!next || paddingIn(next) > paddingIn(best))) return asAddress(best)
    const whole = alone.exec(digits)?.[1]
    return whole && paddingIn(whole) <= 1 ? asAddress(whole) : undefined
  }
}
