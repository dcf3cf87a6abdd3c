import { entropyToMnemonic } from '@scure/bip39'
import { wordlist as english } from '@scure/bip39/wordlists/english'
import { describe, expect, test } from 'vitest'
import { parseKey, parsePhrase } from '../../../lib/keys/secret-input.ts'
import { serveBundledFiles, wordlists } from './bundled.js'

serveBundledFiles()

const phraseIn = (list, seed = 7) =>
  entropyToMnemonic(
    Uint8Array.from({ length: 16 }, (_, index) => (index + 1) * seed * 37),
    list,
  ).normalize('NFKD')
const phrase = phraseIn(english)
const words = phrase.split(' ')
const numbered = words.map((word, index) => `${index + 1}. ${word}`)

test.each([
  ['capitals', phrase.toUpperCase()],
  ['Windows line ends and empty lines', `\ufeff\r\n${words.join('\r\n\r\n')}\r\n`],
  ['commas and quotes', JSON.stringify(words)],
  ['tabs and no-break spaces', words.join('\t\u00a0')],
  ['numbers', numbered.join('\n')],
  ['numbers and no spaces', words.map((word, index) => `${index + 1})${word}`).join('')],
  [
    'two numbered columns',
    numbered
      .slice(0, 6)
      .map((left, index) => `${left}\t${numbered[index + 6]}`)
      .join('\n'),
  ],
])('a phrase with %s', async (_, typed) => {
  expect(await parsePhrase(typed)).toBe(phrase)
})

test.each([
  ['', 'and this has 0.'],
  [words.slice(1).join(' '), 'and this has 11.'],
  [words.with(4, 'countersign').join(' '), 'Word 5 is not a recovery word.'],
  [phraseIn(wordlists.french).split(' ').with(8, 'bonjourr').join(' '), 'Word 9 is not a recovery word.'],
  ['abandon '.repeat(12), 'One may be wrong, or two out of order.'],
  ['abandon '.repeat(1e6), 'too long'],
])('bad phrase %# is explained', async (typed, message) => {
  await expect(parsePhrase(typed)).rejects.toThrow(message)
})

describe.each(Object.entries(wordlists))('%s', (language, list) => {
  const withoutAccents = (text) => text.replace(/[\u0300-\u036f]/g, '').replaceAll('ı', 'i')

  test('has 2048 whole words, which differ in more than their accents', () => {
    expect(new Set(list.map(withoutAccents)).size).toBe(2048)
    expect(list.filter((word) => !/^[\p{Ll}\p{Lo}\p{M}]+$/u.test(word))).toEqual([])
  })

  test('is read composed, in capitals and without accents', async () => {
    for (const own of [phraseIn(list, 1), phraseIn(list, 2)]) {
      const forms = [
        own.normalize('NFC'),
        own.toLocaleUpperCase(language === 'turkish' ? 'tr' : 'en'),
        withoutAccents(own),
      ]
      forms.push(own.replaceAll(' ', language.endsWith('chinese') ? '' : '\u3000'))
      for (const typed of forms) expect(await parsePhrase(typed)).toBe(own)
    }
  })
})

const digits = 'ab'.repeat(32)

test.each([
  digits,
  `0X${digits.toUpperCase()}`,
  ` "0x${digits}"\r\n`,
  `“${digits}”\u200b`,
  digits.match(/.{8}/g).join(' '),
])('a key typed as %j', (typed) => expect(parseKey(typed)).toBe(`0x${digits}`))

test.each([
  [digits.slice(1), 'and this has 63.'],
  [digits.slice(24), 'the length of an address'],
  [digits.replace('a', 'o'), 'only the digits'],
  ['0'.repeat(64), 'not a valid private key'],
  ['f'.repeat(64), 'not a valid private key'],
])('the key %s is refused', (typed, message) => {
  expect(() => parseKey(typed)).toThrow(message)
})
