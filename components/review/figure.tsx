import type { Figure } from '../../lib/core/card/model.ts'
import { rounded } from '../../lib/core/card/rounding.ts'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { Digits } from '../values/value.tsx'
import type { Valuation } from './valuation.ts'

export function FigureView({ figure, hasUnit = true }: { figure: Figure; hasUnit?: boolean }) {
  const { qualifier, number } = rounded(figure)
  return (
    <span className={number.length + figure.amount.unit.length > 20 ? 'figure-text figure-long' : 'figure-text'}>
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
