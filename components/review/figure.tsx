import type { Figure } from '../../lib/core/card/model.ts'
import { rounded } from '../../lib/core/card/rounding.ts'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { Digits } from '../values/value.tsx'
import type { Valuation } from './valuation.ts'

type FigureProps = { figure: Figure; hasUnit?: boolean; significantDigits?: number }

export function FigureView({ figure, hasUnit = true, significantDigits }: FigureProps) {
  const { qualifier, number } = rounded(figure, significantDigits)
  const isLong = number.length + figure.amount.unit.length + (qualifier?.length ?? 0) / 2 > 13
  return (
    <span className={isLong ? 'figure-text figure-long' : 'figure-text'}>
      {qualifier && <span className="qualifier">{qualifier} </span>}
      <Digits number={number} />
      {hasUnit && (
        <>
          {' '}
          <span className="unit">
            <UntrustedText text={figure.amount.unit} kind="symbol" />
          </span>
        </>
      )}
    </span>
  )
}

export function Dollars({ figure, valuation }: { figure: Figure; valuation: Valuation }) {
  const price = valuation.priceOf(figure)
  if (!price) return null
  return (
    <span className="dollars" title={`By ${price.feed}`} data-dollars>
      {price.dollars}
    </span>
  )
}
