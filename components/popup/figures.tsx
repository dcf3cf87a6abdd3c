import type { AmountValue } from '../../lib/core/card/model.ts'
import { formatDollars } from '../../lib/portfolio/prices/dollars.ts'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { briefNumber } from './brief-number.ts'

/** An amount for a row of a list. The asset's own screen has it whole. */
export function ShortAmount({ number, unit }: Pick<AmountValue, 'number' | 'unit'>) {
  return (
    <span className="figure">
      {briefNumber(number)} <UntrustedText text={unit} kind="symbol" />
    </span>
  )
}

/** The cents are drawn quietly. */
export function DollarFigure({ value }: { value: bigint }) {
  const written = formatDollars(value)
  const [, dollars = written, cents] = /^(\$[\d,]+)(\.\d\d)$/.exec(written) ?? []
  return (
    <span className="figure">
      {dollars}
      {cents && <span className="cents">{cents}</span>}
    </span>
  )
}
