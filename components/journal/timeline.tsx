import type { Breakdown, Card, Tone } from '../../lib/core/card/model.ts'
import type { TimelineItem } from '../../lib/storage/journal/timeline.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Button } from '../ui/button.tsx'
import { Disclosure } from '../ui/disclosure.tsx'
import { ErrorBoundary } from '../ui/error-boundary.tsx'
import { Heading } from '../ui/heading.tsx'
import { Icon, type IconName } from '../ui/icon.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { mapByIndex } from '../values/map-by-index.tsx'
import { Rows, Warnings } from '../values/rows.tsx'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { Payment, Requester, StatusBadge, Timestamp, Undrawable } from './labels.tsx'

type OnOpen = (of: string | undefined) => void

const marks: Record<Tone, IconName | undefined> = { plain: undefined, good: 'check', caution: 'alert', danger: 'alert' }

function Arguments({ list }: { list: Breakdown[] }) {
  return mapByIndex(list, ({ title, rows, children }) => (
    <>
      <h3>
        <UntrustedText text={title} />
      </h3>
      <Rows rows={rows} />
      <Arguments list={children} />
    </>
  ))
}

function ShownCard({ card }: { card: Card }) {
  return (
    <Disclosure summary="The card as it was shown">
      <div className="timeline-item-fold">
        <Warnings warnings={card.warnings} />
        <Rows rows={[...card.rows, ...card.notes]} />
        <Arguments list={card.breakdown} />
        <h3>What the review hash covers</h3>
        <Rows rows={card.bound} />
      </div>
    </Disclosure>
  )
}

export function TimelineItemView({ item, since, onOpen }: { item: TimelineItem; since: string; onOpen: OnOpen }) {
  const { at, title, tone, sentence, facts, details, card, successor } = item
  const mark = marks[tone]
  return (
    <li className="timeline-item">
      <span className={`timeline-item-mark tone-${tone}`}>{mark && <Icon name={mark} />}</span>
      <div className="timeline-item-text">
        <div className="timeline-item-head">
          <h2>{title}</h2>
          <Timestamp at={at} since={since} />
        </div>
        {sentence && (
          <p>
            <UntrustedText text={sentence} />
          </p>
        )}
        <Rows rows={facts} />
        {card && <ShownCard card={card} />}
        {details.length > 0 && (
          <Disclosure summary="Details">
            <div className="timeline-item-fold">
              <Rows rows={details} />
            </div>
          </Disclosure>
        )}
        {successor && (
          <Button look="link" onClick={() => onOpen(successor)}>
            Open the review that took its place
          </Button>
        )}
      </div>
    </li>
  )
}

/** The events of one journal group. `of` is a review's id, or the group's sequence number. */
export function Timeline({ of, onOpen }: { of: string | number; onOpen: OnOpen }) {
  return (
    <section className="settings-section">
      <div className="actions">
        <Button look="link" onClick={() => onOpen(undefined)}>
          <Icon name="left" />
          Back to the journal
        </Button>
      </div>
      <Loaded query={useOwnerQuery('journal.timeline', { of })}>
        {({ title, amount, requester, standing, at, items }) => (
          <>
            <div className="section-head">
              <Heading>
                <UntrustedText text={title} />
              </Heading>
              {standing && <StatusBadge {...standing} />}
              <p className="lead journal-group-about">
                <Payment amount={amount} />
                <Timestamp at={at} />
                <Requester name={requester} />
              </p>
            </div>
            <ol className="group timeline">
              {items.map((item) => (
                <ErrorBoundary key={item.seq} fallback={<Undrawable seq={item.seq} />}>
                  <TimelineItemView item={item} since={at} onOpen={onOpen} />
                </ErrorBoundary>
              ))}
            </ol>
          </>
        )}
      </Loaded>
    </section>
  )
}
