import type { ReactNode } from 'react'
import type { Hex } from 'viem'
import type { FirstView } from '../../lib/core/card/first-view.ts'
import type { Breakdown, Card } from '../../lib/core/card/model.ts'
import { Disclosure } from '../ui/disclosure.tsx'
import { mapByIndex } from '../values/map-by-index.tsx'
import { Rows } from '../values/rows.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { HexView } from '../values/value.tsx'
import { CallTree } from './call-tree.tsx'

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

type CardDetailsProps = { card: Card; details: FirstView['details']; children?: ReactNode }

export function CardDetails({ card, details, children }: CardDetailsProps) {
  return (
    <div className="card-details">
      <Disclosure summary="Details">
        <div data-exact>
          <Rows rows={details.rows} />
        </div>
        <CallTree tree={details.tree} />
        <h2 className="details-heading">What the review hash covers</h2>
        <div data-hashed>
          <Rows rows={card.bound} />
        </div>
      </Disclosure>
      {card.breakdown.length > 0 && (
        <Disclosure summary="Every argument">
          <Breakdowns list={card.breakdown} />
        </Disclosure>
      )}
      {card.notes.length > 0 && (
        <Disclosure summary="Requester's note (not verified)">
          <Rows rows={card.notes} />
        </Disclosure>
      )}
      {children}
      <ReviewHash hash={card.reviewHash} />
    </div>
  )
}

export function ReviewHash({ hash }: { hash: Hex }) {
  return (
    <Disclosure summary={`Review hash ${hash.slice(0, 6)} ${hash.slice(6, 10)}…`}>
      <p className="review-hash">
        <HexView hex={hash} />
      </p>
    </Disclosure>
  )
}
