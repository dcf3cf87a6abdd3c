/** `prose` may span lines. A `line` may not. A `symbol` names a token, so any letter outside ASCII is suspect. */
export type TextKind = 'prose' | 'line' | 'symbol'

/** A run of text, at offset `at` in the original. If it has a `flag`, its text describes the original characters. */
export type Piece = { at: number; text: string; flag?: 'hidden' | 'lookalike' | 'blank' }

const scripts = (...names: string[]) => names.map((name) => String.raw`\p{Script=${name}}`).join('')

// These alphabets have letters that look like Latin ones. The ranges below are styled and full-width Latin letters.
const lookalikeScripts = scripts('Cyrillic', 'Greek', 'Armenian', 'Cherokee', 'Coptic', 'Lisu', 'Canadian_Aboriginal')
const styledLatin = String.raw`\u0251\u0261\u1D00-\u1D2B\u2100-\u217F\uFF21-\uFF5A\u{1D400}-\u{1D7FF}`
const passesForLatin = new RegExp(`[${lookalikeScripts}${styledLatin}]`, 'v')
const oddInSymbol = new RegExp(String.raw`[^\p{ASCII}${scripts('Han', 'Hiragana', 'Katakana', 'Hangul')}\u30FC]`, 'v')
const latin = new RegExp(scripts('Latin'), 'v')

// Persian and the Indic scripts spell ordinary words with the zero-width joiners.
const joining = `[${scripts('Arabic', 'Devanagari', 'Bengali', 'Kannada', 'Malayalam', 'Sinhala', 'Telugu')}]`
const ordinarySpace = String.raw`[ \u00A0\u202F\u3000]`
const invisible = String.raw`[[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800\uFFFC]--${ordinarySpace}]`
const gap = String.raw`[\t${ordinarySpace}]`
const widestGap = 23

const tokenPattern = [
  String.raw`(?<blank>\r?\n(?:${gap}*\r?\n){3,})`,
  `(?<spaces>${gap}{${widestGap + 1},})`,
  String.raw`(?<layout>\r?\n|\t)`,
  String.raw`(?<stacked>\p{M}{5,})`,
  // A valid emoji is kept whole, joiners included. The look-ahead saves trying every emoji on ordinary text.
  String.raw`(?=[\p{Emoji}--\p{ASCII}]|[#*0-9]\uFE0F)\p{RGI_Emoji}`,
  String.raw`(?<=${joining})[\u200C\u200D](?=${joining})`,
  String.raw`(?<hidden>[${invisible}--[\n\t]])`,
  String.raw`(?<word>(?:(?!\p{M}{5})[[\p{L}\p{M}\p{N}]--${invisible}]){1,256})`,
].join('|')

const codePoint = (character: string) => `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}`
const spelled = (characters: string) => Array.from(characters, (character) => `[${codePoint(character)}]`).join('')

function* wordPieces(word: string, start: number, kind: TextKind): Generator<Piece> {
  const suspect = kind === 'symbol' ? oddInSymbol : passesForLatin
  if (!suspect.test(word) || (kind !== 'symbol' && !latin.test(word))) return yield { at: start, text: word }
  let at = start
  for (const letter of word) {
    yield suspect.test(letter)
      ? { at, text: `[${letter} ${codePoint(letter)}]`, flag: 'lookalike' }
      : { at, text: letter }
    at += letter.length
  }
}

function* pieces(text: string, kind: TextKind): Generator<Piece> {
  let end = 0
  for (const { 0: found, index: at, groups = {} } of text.matchAll(new RegExp(tokenPattern, 'gv'))) {
    if (at > end) yield { at: end, text: text.slice(end, at) }
    end = at + found.length
    if (groups.word) yield* wordPieces(found, at, kind)
    else if (groups.blank) yield { at, text: `[${found.split('\n').length - 2} blank lines]`, flag: 'blank' }
    else if (groups.spaces) yield { at, text: `[${found.length} spaces]`, flag: 'hidden' }
    else if (groups.hidden || groups.stacked || (groups.layout && kind !== 'prose'))
      yield { at, text: spelled(found), flag: 'hidden' }
    else yield { at, text: found }
  }
  if (end < text.length) yield { at: end, text: text.slice(end) }
}

/** Most text is printable ASCII with the wallet's own punctuation, and has nothing to reveal. */
const plain = /^[ -~·’“”…→−]+$/
const wideGap = ' '.repeat(widestGap + 1)

/** Splits text into what can be drawn as it is, and descriptions of what would hide, reorder or imitate. */
export function reveal(text: string, kind: TextKind): Piece[] {
  if (text === '') return []
  if (plain.test(text) && !text.includes(wideGap)) return [{ at: 0, text }]
  const merged: Piece[] = []
  for (const piece of pieces(text, kind)) {
    const last = merged.at(-1)
    if (last && last.flag === piece.flag) last.text += piece.text
    else merged.push(piece)
  }
  return merged
}
