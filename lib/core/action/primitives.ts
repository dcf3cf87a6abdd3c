import { checksumAddress, type Hex, maxUint256 } from 'viem'
import { z } from './zod.ts'

export const maxPayloadBytes = 128 * 1024

/** Zod's message for a wrong value. `parse` supplies the message for a missing value. */
export const mustBe = (what: string) => ({
  error: ({ input }: { input?: unknown }) => (input === undefined ? undefined : `must be ${what}`),
})

const integerForms = 'a whole number: a decimal or 0x string, or a JSON integer below 2^53'

function isInteger(value: unknown): value is string | number | bigint {
  if (typeof value === 'string') return /^(\d{1,78}|0x[0-9a-f]{1,64})$/i.test(value)
  if (typeof value === 'number') return Number.isSafeInteger(value) && value >= 0
  return typeof value === 'bigint' && value >= 0n
}

function unsigned(max: bigint) {
  return z
    .custom<string | number | bigint>(isInteger, mustBe(integerForms))
    .transform((value) => BigInt(value))
    .refine((value) => value <= max, `must be at most ${max}`)
}

export const uint256 = unsigned(maxUint256)
/** JSON carries these as numbers, so the range ends at 2^53 - 1. */
export const uint64 = unsigned(BigInt(Number.MAX_SAFE_INTEGER)).transform(Number)
export const uint16 = unsigned(65535n).transform(Number)
export const chainId = uint64.refine((id) => id > 0, 'must be above 0')

const hexMatching = (pattern: RegExp, what: string) =>
  z.custom<Hex>((value) => typeof value === 'string' && pattern.test(value), mustBe(what))

const addressText = hexMatching(/^0x[0-9a-fA-F]{40}$/, 'an address: 0x and 40 hex digits')

function hasValidCase(text: Hex): boolean {
  const digits = text.slice(2)
  return digits === digits.toLowerCase() || digits === digits.toUpperCase() || text === checksumAddress(text)
}

/** Every address is checksummed when it is parsed, so the rest of the code compares addresses with `===`. */
export const address = addressText
  .refine(hasValidCase, 'has a wrong checksum: a letter or digit may be mistyped')
  .transform((text) => checksumAddress(text))

export const anyCaseAddress = addressText.transform((text) => checksumAddress(text))

export const lowerHex = (hex: Hex) => hex.toLowerCase() as Hex

export const bytes32 = hexMatching(/^0x[0-9a-fA-F]{64}$/, '32 bytes: 0x and 64 hex digits').transform(lowerHex)

export const bytes = hexMatching(/^0x[0-9a-fA-F]*$/, 'hex that starts with 0x')
  .refine((hex) => hex.length % 2 === 0, 'must have an even number of hex digits')
  .transform(lowerHex)

export const calldata = bytes.refine((hex) => hex.length <= 2 + 2 * maxPayloadBytes, 'must be at most 128 KiB')

export const intentId = z.string().regex(/^[\w.:-]{1,128}$/, 'must be 1 to 128 of A-Z a-z 0-9 _ . : -')
export const quoteId = z.string().regex(/^[\w.:-]{0,128}$/, 'must be empty, or up to 128 of A-Z a-z 0-9 _ . : -')

/** A lone surrogate has no UTF-8 form, so two different strings would share a hash. */
export const hashedText = (max: number) =>
  z
    .string()
    .max(max, `must be at most ${max} characters`)
    .refine((text) => !/\p{Surrogate}/u.test(text), 'must be well-formed Unicode')

/** The length is checked first, so that a huge list is refused without reading its items. */
export const listOf = <Item extends z.ZodType>(item: Item, min: number, max: number) =>
  z
    .custom<unknown[]>(
      (value) => Array.isArray(value) && value.length >= min && value.length <= max,
      mustBe(`a list of ${min} to ${max} items`),
    )
    .pipe(z.array(item))

/** Returns a function that defines a list in which no key repeats. `message` is the error for a repeat. */
export function uniqueLists(max: number, message: string) {
  return <Item extends z.ZodType>(item: Item, keyOf: (item: z.output<Item>) => string) =>
    listOf(item, 0, max).superRefine((list, context) => {
      const repeat = list.map(keyOf).findIndex((key, index, keys) => keys.indexOf(key) < index)
      if (repeat >= 0) context.addIssue({ code: 'custom', path: [repeat], message })
    })
}

export const httpUrl = z
  .string()
  .trim()
  .max(2048)
  .pipe(z.url({ protocol: /^https?$/, error: 'must be a URL that starts with https:// or http://' }))
  // fetch refuses such a URL, so it would look like a server that is always down.
  .refine((url) => !URL.canParse(url) || !(new URL(url).username || new URL(url).password), 'must not hold a user name')
