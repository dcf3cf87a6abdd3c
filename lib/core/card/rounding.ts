import { parseUnits } from 'viem'
import type { Figure } from './model.ts'
import { formatAmount } from './values.ts'

/** An exact amount with no more decimals than this is short enough to read, and may have to match an invoice. */
const maxExactDecimals = 6

/** The decimals that keep so many significant digits. Cents are always kept, and the whole part is never touched. */
function decimalsToKeep(whole: string, fraction: string, significantDigits: number): number {
  if (whole !== '0') return Math.max(2, significantDigits + 1 - whole.length)
  return fraction.search(/[1-9]/) + significantDigits
}

/**
 * A figure as the first view shows it. Rounding never flatters: a cost goes up, a gain goes down, and nothing becomes
 * zero. So "at most" and "at least" stay true, and an exact amount that is rounded is marked with ≈.
 */
export function rounded(
  { amount, qualifier, rounding }: Figure,
  significantDigits = 4,
): { qualifier?: string; number: string } {
  const digits = amount.number.replaceAll(',', '')
  const [, whole = '', fraction = ''] = /^(\d+)\.(\d+)$/.exec(digits) ?? []
  const kept = decimalsToKeep(whole, fraction, significantDigits)
  if (fraction.length <= Math.max(kept, qualifier ? 0 : maxExactDecimals)) return { qualifier, number: amount.number }
  const down = parseUnits(`${whole}.${fraction.slice(0, kept)}`, kept)
  return { qualifier: qualifier ?? '≈', number: formatAmount(rounding === 'up' ? down + 1n : down, kept) }
}
