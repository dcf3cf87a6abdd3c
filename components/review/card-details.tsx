import type { ReactNode } from 'react'
import type { Hex } from 'viem'
import type { Breakdown, Card } from '../../lib/core/card/model.ts'
import { Disclosure } from '../ui/disclosure.tsx'
import { mapByIndex } from '../values/map-by-index.tsx'
import { Rows } from '../values/rows.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { HexView } from '../values/value.tsx'

function Breakdowns({ list }: { list: Breakdown[] }) {
  return mapByIndex(list, ({ title, source, rows, children }) => (
    <div className="breakdown">
      <h2>
        <UntrustedText text={title} />
      </h2>
      <p className="muted">
        <UntrustedText text={source} />
      </p>
      <Rows rows={rows} />
      <Breakdowns list={children} />
    </div>
  ))
}

export function CardDetails({ card, children }: { card: Card; children?: ReactNode }) {
  return (
    <div className="card-details">
      {card.notes.length > 0 && (
        <Disclosure summary="Requester's note (not verified)">
          <Rows rows={card.notes} />
        </Disclosure>
      )}
      {card.breakdown.length > 0 && (
        <Disclosure summary="Every argument">
          <Breakdowns list={card.breakdown} />
        </Disclosure>
      )}
      <Disclosure summary="Bound fields">
        <Rows rows={card.bound} />
      </Disclosure>
      {children}
    </div>
  )
}

export function ReviewHash({ hash }: { hash: Hex }) {
  return (
    <p className="review-hash">
      <span>Review hash</span> <HexView hex={hash} />
    </p>
  )
}
