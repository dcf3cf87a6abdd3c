import { assetsNamedIn, rewriteAmounts } from '../action/amount-notation.ts'
import { type Asset, assetParts } from '../action/asset.ts'
import { amountValue, ceilingValue, type DisplayContext, formatPercent, plainText, unitOf } from './values.ts'

// A refusal has one sentence, which programs and the journal get too, so it counts in base units and names the
// protocol's fields. This rewrites it for a person. It is for display only, and no decision may depend on it.

const fieldWords: [RegExp, (...groups: string[]) => string][] = [
  [/\bcalls\[(\d+)\]\.method\b/g, (index) => `the function named for call ${Number(index) + 1}`],
  [/\bslippage_bps is (\d+)/g, (bps) => `the stated slippage is ${formatPercent(Number(bps))}`],
  [/(?<=%, but the bounds allow )(\d+)/g, (bps) => formatPercent(Number(bps))],
  [/\b(?:send_max|receive_min|grant_max) does not list (?:it|that)/g, () => 'the request does not declare that'],
  [/\bsend_max\b/g, () => 'the most to be sent'],
  [/\breceive_min\b/g, () => 'the least to be received'],
  [/\bgrant_max\b/g, () => 'the most to be allowed'],
  [/\b(?:the proposal's )?max_fee\b/g, () => "the proposal's fee limit"],
  [/\bthe one that simulation_hash names/g, () => "the requester's"],
  [/\bresult\.allow must be true or false/g, () => 'it must say yes or no'],
  // These are advice for the requester's code. The owner has the card's own way out.
  [/ (?:Use|Propose it under) a new intent_id\.| Use countersign_propose, which waits for them\./g, () => ''],
  [/ Bind the action again\./g, () => ''],
  [/\b(intent|quote|chain)_id\b/g, (noun) => `${noun} id`],
]

/** Text in quotes is a requester's or a contract's, and stays as it was written. */
const quoted = /("(?:[^"\\]|\\.)*")/

const ownParts = (sentence: string) => sentence.split(quoted).filter((_, index) => index % 2 === 0)

export const assetsInSentence = (sentence: string): Asset[] => ownParts(sentence).flatMap(assetsNamedIn)

export function inPlainWords(display: DisplayContext, sentence: string): string {
  // An unlisted token's address is given only at its first mention.
  const named = new Set<Asset>()
  function show(asset: Asset, amount?: bigint): string {
    const isFirst = !named.has(asset)
    named.add(asset)
    const value = (amount !== undefined && amount > 0n ? ceilingValue : amountValue)(display, asset, amount ?? 1n)
    const unlisted = isFirst ? value.unlisted : undefined
    if (amount !== undefined) return plainText({ ...value, unlisted })
    const [parts, { symbol }] = [assetParts(asset), unitOf(display, asset)]
    if (parts.standard === 'native') return display.currency.symbol
    const name = `${symbol ?? `the token ${parts.contract}`}${parts.id === undefined ? '' : ` #${parts.id}`}`
    return symbol && unlisted ? `${name} (unlisted token ${unlisted})` : name
  }
  const reword = (part: string) =>
    fieldWords.reduce(
      (text, [pattern, words]) => text.replace(pattern, (_, ...groups) => words(...groups)),
      rewriteAmounts(part, show, show),
    )
  const plain = sentence
    .split(quoted)
    .map((part, index) => (index % 2 === 0 ? reword(part) : part))
    .join('')
  return plain.startsWith('the ') && !sentence.startsWith('the ') ? `T${plain.slice(1)}` : plain
}
