import { type Address, maxUint256, parseUnits } from 'viem'
import { address } from './primitives.ts'
import { invalidParams } from './rpc-error.ts'

// Parsers for what people type or paste. Unclear input is refused with the cause, and never guessed at or rounded.

const maxLength = 256

/** Spaces of every kind, and the invisible marks that copying from a page brings along. */
const blank = /[\s\p{Cf}]+/gu

/** Drops case, accents and spaces. A search then finds an address that was copied in groups of four. */
export const searchable = (text: string) =>
  text
    .normalize('NFKD')
    .replace(/[\s\p{M}\p{Cf}]/gu, '')
    .toLowerCase()

export function parseAddress(text: string): Address {
  if (text.length > maxLength) throw invalidParams('That is too long to be an address.')
  const typed = text.replace(blank, '').replace(/^ethereum:(pay-)?/i, '')
  if (typed === '') throw invalidParams('Enter an address.')
  // In ERC-681's `ethereum:<token>/transfer?address=…` the first address is the token, and `@` names a chain.
  if (/^(0x)?[0-9a-f]{40}[@/?]/i.test(typed)) {
    throw invalidParams('That is a payment link, which can name a token, a chain or an amount. Enter only the address.')
  }
  if (/[:/]0x[0-9a-f]{40}\b/i.test(typed)) {
    throw invalidParams(
      "That has a chain's prefix or a link before the address. Check the chain, and enter only the address.",
    )
  }
  const digits = typed.replace(/^0x/i, '')
  if (!/^[0-9a-f]*$/i.test(digits)) throw invalidParams('An address has only the digits 0 to 9 and the letters a to f.')
  if (digits.length !== 40) throw invalidParams(`An address has 40 characters after 0x, and this has ${digits.length}.`)
  const parsed = address.safeParse(`0x${digits}`)
  if (!parsed.success) throw invalidParams('This address has a wrong checksum: a letter or digit may be mistyped.')
  return parsed.data
}

/** Digits grouped in thousands with one kind of separator, or in Indian lakhs and crores. */
const grouped = /^[1-9]\d{0,2}([ ',._])(\d{3}\1)*\d{3}$|^[1-9]\d?,(\d{2},)+\d{3}$/

/**
 * A single comma or point before three digits may group thousands or start the decimals. The wallet writes decimals
 * after a point, so 1.234 is a decimal. 1.000 and 1.500 stay ambiguous, because a decimal needs no trailing zeros.
 */
const ambiguous = /^([1-9]\d{0,2})(?:,(\d{3})|\.(\d\d0))$/

function splitAmount(typed: string): { whole: string; fraction: string } {
  const [, before, afterComma, afterPoint] = ambiguous.exec(typed) ?? []
  if (before) {
    const after = afterComma ?? afterPoint
    const small = `${before}.${after}`.replace(/\.?0+$/, '')
    throw invalidParams(`Does ${typed} mean ${before}${after} or ${small}? Type the one that you mean.`)
  }
  const [, head = '', mark, tail = ''] = /^(.*)([.,])([\d ]*)$/.exec(typed) ?? []
  const [whole, fraction] = mark && !head.includes(mark) ? [head, tail] : [typed, '']
  const isWellFormed = (/^\d*$/.test(whole) || grouped.test(whole)) && /^(\d{3} )*\d*$/.test(fraction)
  if (!isWellFormed || whole + fraction === '') {
    throw invalidParams('Write the amount in digits, such as 1500 or 0.25.')
  }
  return { whole: whole.replace(/\D/g, ''), fraction: fraction.replaceAll(' ', '').replace(/0+$/, '') }
}

/** Returns base units. Zero is accepted, and the caller decides whether it makes sense. */
export function parseAmount(text: string, decimals: number): bigint {
  if (text.length > maxLength) throw invalidParams('That is too long to be an amount.')
  const typed = text.replace(blank, ' ').replaceAll('’', "'").trim()
  if (typed === '') throw invalidParams('Enter an amount.')
  if (/^[-−]/.test(typed)) throw invalidParams('An amount cannot be negative.')
  const { whole, fraction } = splitAmount(typed)
  if (fraction.length > decimals) {
    throw invalidParams(
      decimals === 0
        ? 'This asset comes in whole units only.'
        : `This asset has ${decimals} decimal ${decimals === 1 ? 'place' : 'places'}, and the amount has ${fraction.length}.`,
    )
  }
  const amount = parseUnits(`${whole || 0}.${fraction || 0}`, decimals)
  if (amount > maxUint256) throw invalidParams('That amount is larger than any that can exist.')
  return amount
}
