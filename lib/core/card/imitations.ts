import type { Row, Warning } from './model.ts'
import type { DisplayContext } from './values.ts'

/** Warns of each unlisted token among the rows' amounts that has the symbol of a listed one, or of the native asset. */
export function imitationWarnings({ directory, currency }: DisplayContext, rows: Row[]): Warning[] {
  const unlisted = rows.flatMap(({ value }) => (value.type === 'amount' && value.unlisted ? [value.unit] : []))
  if (unlisted.length === 0) return []
  const symbols = [currency.symbol, ...[...directory.values()].flatMap(({ token }) => token?.symbol ?? [])]
  return unlisted.flatMap((unit): Warning[] => {
    const real = symbols.find((symbol) => symbol.toUpperCase() === unit.trim().toUpperCase())
    const text = `This is not the well-known ${real}. It is another token that uses the same name, and it may be worthless.`
    return real ? [{ text, tone: 'danger' }] : []
  })
}
