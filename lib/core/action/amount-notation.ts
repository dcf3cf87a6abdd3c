import type { Asset } from './asset.ts'

// Refusals and the journal are read by programs too, so they write an amount in a formal notation:
// `<base units> of <asset>`, such as `1500000 of erc20:0xa0b8…`. The notation is read back for display only, to show
// the owner token units. No check or decision may depend on it.

const token = String.raw`(?:erc20|permit2):0x[0-9a-f]{40}|erc(?:721|1155):0x[0-9a-f]{40}(?:/\d{1,78})?`
/** `native` is also an English word, so without an amount it counts only after words that lead to an asset. */
const notation = new RegExp(
  String.raw`\b(?:(\d{1,78}) of (native|${token})|(${token}|(?<=amount of |pays )native))\b`,
  'g',
)

export const amountOf = (amount: bigint | string, asset: Asset) => `${amount} of ${asset}`

export const assetsNamedIn = (text: string) =>
  [...text.matchAll(notation)].map(([, , counted, bare]) => (counted ?? bare) as Asset)

type Show = (asset: Asset, amount: bigint) => string | undefined

/** Replaces each amount by what `show` returns, and each asset without one by its `name`. The rest stays as written. */
export function rewriteAmounts(text: string, show: Show, name?: (asset: Asset) => string): string {
  return text.replace(
    notation,
    (written, amount: string | undefined, counted: Asset, bare: Asset) =>
      (amount === undefined ? name?.(bare) : show(counted, BigInt(amount))) ?? written,
  )
}
