import { validateMnemonic } from '@scure/bip39'
import type { Hex } from 'viem'
import { invalidParams } from '../core/action/rpc-error.ts'
import { z } from '../core/action/zod.ts'
import { openKeystore } from './keystore.ts'
import { isPrivateKey, type Secret } from './secrets.ts'
import { englishWordlist, otherWordlists, type Wordlist } from './wordlists.ts'

// Parses secrets in the forms that people paste. No error message quotes the input, since the input is secret.

const maxLength = 4096
const phraseLengths = [12, 15, 18, 21, 24]

/** A numbered list may have been copied from two columns, so its numbers give the order. */
function inNumberedOrder(text: string): string[] | undefined {
  const pairs = [...text.matchAll(/(\d+)[^\p{L}\d]*([\p{L}\p{M}]+)/gu)]
  const words = pairs.toSorted((a, b) => Number(a[1]) - Number(b[1]))
  return words.every((pair, index) => Number(pair[1]) === index + 1) ? words.map((pair) => pair[2] ?? '') : undefined
}

function splitWords(typed: string): string[] {
  // A Chinese word is one character, and is often written with no space after it.
  const text = typed.normalize('NFKD').replace(/\p{Script=Han}/gu, '$& ')
  const found = text.match(/[\p{L}\p{M}]+/gu) ?? []
  const numbered = inNumberedOrder(text)
  return numbered?.length === found.length ? numbered : found
}

/** The valid phrases that `words` form in any of these wordlists, each in its wordlist's own spelling. */
function phrasesIn(lists: Wordlist[], words: string[]): string[] {
  const phrases = lists.flatMap((list) => {
    const phrase = words.map((word) => list.spell(word) ?? '?').join(' ')
    return validateMnemonic(phrase, list.words) ? [phrase] : []
  })
  return [...new Set(phrases)]
}

function explainFault(lists: Wordlist[], words: string[]): string {
  const unknownIn = (list: Wordlist) => words.flatMap((word, index) => (list.spell(word) ? [] : [index + 1]))
  const [closest = []] = lists.map(unknownIn).toSorted((a, b) => a.length - b.length)
  return closest.length > 0
    ? `Word ${closest[0]} is not a recovery word. Check its spelling.`
    : 'These words do not form a recovery phrase. One may be wrong, or two out of order.'
}

/** Keys are derived from the phrase's exact text, so this returns the words as the wordlist spells them. */
export async function parsePhrase(typed: string): Promise<string> {
  if (typed.length > maxLength) throw invalidParams('That is too long to be a recovery phrase.')
  const words = splitWords(typed)
  if (!phraseLengths.includes(words.length)) {
    throw invalidParams(`A recovery phrase has 12, 15, 18, 21 or 24 words, and this has ${words.length}.`)
  }
  const asTyped = words.join(' ').toLowerCase()
  const english = englishWordlist()
  if (validateMnemonic(asTyped, english.words)) return asTyped

  const lists = [english, ...(await otherWordlists())]
  const [phrase, ...others] = phrasesIn(lists, words)
  if (!phrase) throw invalidParams(explainFault(lists, words))
  if (others.length === 0) return phrase
  if ([phrase, ...others].includes(asTyped)) return asTyped
  throw invalidParams('These words are a phrase in more than one language. Type them with their exact accents.')
}

export function parseKey(typed: string): Hex {
  if (typed.length > maxLength) throw invalidParams('That is too long to be a private key.')
  const digits = typed
    .replace(/[\s"'“”‘’\p{Cf}]/gu, '')
    .toLowerCase()
    .replace(/^0x/, '')
  if (!/^[0-9a-f]*$/.test(digits)) throw invalidParams('A private key holds only the digits 0-9 and the letters a-f.')
  if (digits.length !== 64) {
    const hint = digits.length === 40 ? ' That is the length of an address.' : ''
    throw invalidParams(`A private key has 64 hex digits, and this has ${digits.length}.${hint}`)
  }
  const key: Hex = `0x${digits}`
  if (!isPrivateKey(key)) throw invalidParams('This number is not a valid private key.')
  return key
}

export const typedSecret = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('phrase'), phrase: z.string(), passphrase: z.string().max(maxLength).optional() }),
  z.strictObject({ kind: z.literal('key'), key: z.string() }),
  z.strictObject({ kind: z.literal('keystore'), file: z.string(), password: z.string() }),
])

export async function parseSecret(typed: z.output<typeof typedSecret>): Promise<Secret> {
  if (typed.kind === 'key') return { kind: 'key', key: parseKey(typed.key) }
  if (typed.kind === 'keystore') return { kind: 'key', key: await openKeystore(typed.file, typed.password) }
  // A passphrase is not trimmed or lower-cased, because its spaces and capitals change the keys.
  const passphrase = typed.passphrase?.normalize('NFKD') || undefined
  return { kind: 'phrase', phrase: await parsePhrase(typed.phrase), passphrase }
}
