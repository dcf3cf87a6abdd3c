import type { ReactNode } from 'react'
import type { AmountLine, Figure } from '../../lib/core/card/model.ts'
import { formatDollars } from '../../lib/portfolio/prices/dollars.ts'
import { FigureView } from './figure.tsx'
import type { Valuation } from './valuation.ts'

/** `children` is the fee's editor. */
function Bar({ figures, children }: { figures: ReactNode; children?: ReactNode }) {
  return (
    <dl className="fee-bar" data-fee>
      <dt>Network fee</dt>
      <dd className="fee-figures">{figures}</dd>
      {children && <dd className="row-control">{children}</dd>}
    </dl>
  )
}

type FeeBarProps = { fee: AmountLine; valuation: Valuation; children?: ReactNode }

/** The fee stays above the buttons, however long the card is. A price can be wrong, so the asset is always given. */
export function FeeBar({ fee: { figure, bound }, valuation, children }: FeeBarProps) {
  const both = bound ? [figure, bound] : [figure]
  const inDollars = (each: Figure) => `${each.qualifier} ${valuation.priceOf(each)?.dollars}`
  const isTiny = valuation.priceOf(bound ?? figure)?.dollars === formatDollars(1n)
  const inAsset = (
    <>
      <FigureView figure={figure} hasUnit={!bound} significantDigits={2} />
      {bound && (
        <>
          , <FigureView figure={bound} significantDigits={2} />
        </>
      )}
    </>
  )
  const priced = (
    <>
      {isTiny ? 'under $0.01' : both.map(inDollars).join(', ')} <small className="muted">{inAsset}</small>
    </>
  )
  return <Bar figures={valuation.priceOf(figure) ? priced : inAsset}>{children}</Bar>
}

export const NoFeeBar = () => <Bar figures="none for a signature" />
