import { validateMnemonic } from '@scure/bip39'
import { wordlist } from '@scure/bip39/wordlists/english'
import type { Hex } from 'viem'
import { invalidParams } from '../action/rpc-error.ts'

// Secrets as people paste them. No message quotes what was typed.

const phraseLengths = [12, 15, 18, 21, 24]

/** A numbered list may have been copied from two columns, so its numbers give the order. */
function inNumberedOrder(text: string): string[] | undefined {
  const pairs = [...text.matchAll(/(\d+)[^\p{L}\d]*([\p{L}\p{M}]+)/gu)]
  const words = pairs.toSorted((a, b) => Number(a[1]) - Number(b[1]))
  return words.every((pair, index) => Number(pair[1]) === index + 1) ? words.map((pair) => pair[2] ?? '') : undefined
}

export function parsePhrase(typed: string): string {
  const text = typed.normalize('NFKD').toLowerCase()
  const found = text.match(/[\p{L}\p{M}]+/gu) ?? []
  const numbered = inNumberedOrder(text)
  const words = numbered?.length === found.length ? numbered : found
  if (!phraseLengths.includes(words.length)) {
    throw invalidParams(`A recovery phrase has 12, 15, 18, 21 or 24 words, and this has ${words.length}.`)
  }
  const unknown = words.findIndex((word) => !wordlist.includes(word))
  if (unknown >= 0) throw invalidParams(`Word ${unknown + 1} is not a recovery word. Check its spelling.`)
  const phrase = words.join(' ')
  if (!validateMnemonic(phrase, wordlist)) {
    throw invalidParams('These words do not form a recovery phrase. One may be wrong, or two out of order.')
  }
  return phrase
}

const curveOrder = 0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141n

export function parseKey(typed: string): Hex {
  const digits = typed
    .replace(/[\s"'\p{Cf}]/gu, '')
    .toLowerCase()
    .replace(/^0x/, '')
  if (!/^[0-9a-f]*$/.test(digits)) throw invalidParams('A private key holds only the digits 0-9 and the letters a-f.')
  if (digits.length !== 64) {
    const hint = digits.length === 40 ? ' That is the length of an address.' : ''
    throw invalidParams(`A private key has 64 hex digits, and this has ${digits.length}.${hint}`)
  }
  const key: Hex = `0x${digits}`
  if (BigInt(key) === 0n || BigInt(key) >= curveOrder) throw invalidParams('This number is not a valid private key.')
  return key
}
