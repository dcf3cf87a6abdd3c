import type { ComponentChildren } from 'preact'
import type { Hex } from 'viem'
import type { Breakdown, Card } from '../../lib/card/model.ts'
import { Disclosure } from '../ui/disclosure.tsx'
import { each } from '../values/each.tsx'
import { Foreign } from '../values/foreign.tsx'
import { Rows } from '../values/rows.tsx'
import { HexView } from '../values/value.tsx'

function Breakdowns({ list }: { list: Breakdown[] }) {
  return each(list, ({ title, source, rows, children }) => (
    <div className="breakdown">
      <h2>
        <Foreign text={title} />
      </h2>
      <p className="muted">
        <Foreign text={source} />
      </p>
      <Rows rows={rows} />
      <Breakdowns list={children} />
    </div>
  ))
}

export function CardDetails({ card, children }: { card: Card; children: ComponentChildren }) {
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
