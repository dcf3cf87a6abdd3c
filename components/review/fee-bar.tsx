import type { ReactNode } from 'react'
import type { AmountLine } from '../../lib/core/card/model.ts'
import { FigureView, type Valuation } from './figure.tsx'

type FeeBarProps = { fee: AmountLine; valuation: Valuation; children?: ReactNode }

/** The fee stays above the buttons, however long the card is. `children` is its editor. */
export function FeeBar({ fee: { label, figure, bound }, children }: FeeBarProps) {
  return (
    <dl className="fee-bar" data-fee>
      <dt>{label}</dt>
      <dd className="fee-figures">
        <FigureView figure={figure} />{' '}
        {bound && (
          <span className="muted">
            <FigureView figure={bound} hasUnit={false} />
          </span>
        )}
      </dd>
      {children && <dd className="row-control">{children}</dd>}
    </dl>
  )
}

export function NoFeeBar() {
  return (
    <dl className="fee-bar" data-fee>
      <dt>Network fee</dt>
      <dd className="fee-figures">none for a signature</dd>
    </dl>
  )
}
