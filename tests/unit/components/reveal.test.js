import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { reveal } from '../../../components/values/reveal.ts'

const drawn = (text, kind = 'prose') =>
  reveal(text, kind)
    .map((piece) => piece.text)
    .join('')

describe('ordinary text is left alone', () => {
  test.each([
    ['English', 'Sign in to app.example\n\nNonce: 12\r\n\tIssued at noon'],
    ['a sign-in message with no statement', '0xf39F\n\n\nURI: https://app.example'],
    ['Russian', 'Подтвердите перевод 5 USDC на ERC-20-кошелёк'],
    ['Greek', 'Καλημέρα κόσμε'],
    ['Chinese around a Latin word', '请使用USDC支付。\u3000谢谢'],
    ['French', 'Déjà signé\u202F: 1\u00A0000 €'],
    ['Vietnamese with combining accents', 'Tiếng Việt'.normalize('NFD')],
    ['Hebrew', 'שלום עולם'],
    ['Persian with a non-joiner', 'می\u200Cخواهم'],
    ['Hindi with a joiner', 'क्\u200Dष'],
    ['emoji', 'gm 👩‍👩‍👧 ❤️ 1️⃣ 👍🏽 🇳🇴 🏴󠁧󠁢󠁳󠁣󠁴󠁿'],
  ])('%s', (_, text) => expect(reveal(text, 'prose')).toEqual([{ at: 0, text }]))

  test.each(['USDC', 'USDC.e', 'base units', 'USD₮0', '比特币', '🚀'])('the symbol %s', (text) =>
    expect(reveal(text, 'symbol')).toEqual([{ at: 0, text }]),
  )
})

describe('what would hide, reorder or imitate is described', () => {
  test.each([
    ['a direction override', 'pay \u202Eevil', 'pay [U+202E]evil'],
    ['a zero-width space', 'a\u200Bb', 'a[U+200B]b'],
    ['a joiner between Latin letters', 'a\u200Db', 'a[U+200D]b'],
    ['controls', '\0\u001B[0m\rx', '[U+0000][U+001B][0m[U+000D]x'],
    ['a line separator', 'a\u2028b', 'a[U+2028]b'],
    ['a blank that counts as a letter', 'a\u3164b', 'a[U+3164]b'],
    ['a blank Braille cell', '\u2800', '[U+2800]'],
    ['tags after an emoji', '👍\u{E0068}\u{E0069}', '👍[U+E0068][U+E0069]'],
    ['half a surrogate pair', 'a\uD83D', 'a[U+D83D]'],
    ['a tower of accents', `a${'\u0301'.repeat(5)}b`, `a${'[U+0301]'.repeat(5)}b`],
    ['blank lines', `a${'\n'.repeat(61)}b`, 'a[60 blank lines]b'],
    ['blank lines that hold spaces', `a${'\r\n \t'.repeat(4)}b`, 'a[3 blank lines] \tb'],
    ['a run of spaces', `a${' '.repeat(80)}b`, 'a[80 spaces]b'],
    ['a Cyrillic letter in a Latin word', 'p\u0430ypal.com', 'p[\u0430 U+0430]ypal.com'],
    ['a Greek letter in a Latin word', 't\u03BFken', 't[\u03BF U+03BF]ken'],
    ['a mathematical letter', 'US\u{1D5A3}C', 'US[\u{1D5A3} U+1D5A3]C'],
  ])('%s', (_, text, expected) => expect(drawn(text)).toBe(expected))

  test('a line break where one line is expected', () =>
    expect(drawn('Vault\nRecipient', 'line')).toBe('Vault[U+000A]Recipient'))

  test('a symbol with no Latin letter to give it away', () =>
    expect(drawn('\u0415\u0422\u041D', 'symbol')).toBe('[\u0415 U+0415][\u0422 U+0422][\u041D U+041D]'))

  test('text that imitates a description is not flagged as one', () =>
    expect(reveal('[U+202E]', 'prose')).toEqual([{ at: 0, text: '[U+202E]' }]))
})

test('no direction control is ever drawn, and what is not flagged is the original', () => {
  const unit = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 2 }),
    fc.constantFrom(...'\u202E\u2066\u200F\u061C\u200D\u0301\n aя👩م'),
  )
  const kinds = fc.constantFrom('prose', 'line', 'symbol')
  const property = fc.property(fc.string({ unit, maxLength: 40 }), kinds, (text, kind) => {
    const pieces = reveal(text, kind)
    expect(drawn(text, kind)).not.toMatch(/\p{Bidi_Control}/u)
    expect(pieces[0]?.at ?? text.length).toBe(0)
    pieces.forEach((piece, index) => {
      if (!piece.flag) expect(piece.text).toBe(text.slice(piece.at, pieces[index + 1]?.at))
    })
  })
  fc.assert(property, { seed: 1, numRuns: 2000 })
})

test('text that takes the short cut is split as it would be beside text that does not', () => {
  const unit = fc.oneof(fc.string({ maxLength: 3 }), fc.constantFrom(...'·’“”…→−', ' '.repeat(12)))
  const property = fc.property(
    fc.string({ unit, minLength: 1 }),
    fc.constantFrom('prose', 'line', 'symbol'),
    (text, kind) => {
      expect(drawn(`${text}.比`, kind)).toBe(`${drawn(text, kind)}.比`)
    },
  )
  fc.assert(property, { seed: 1, numRuns: 1000 })
})

test.each(['a', '\u200B', '\n', ' ', '\u0301'])('a message of the largest size, all %j, is one piece', (character) =>
  expect(reveal(character.repeat(128 * 1024), 'prose')).toHaveLength(1),
)
