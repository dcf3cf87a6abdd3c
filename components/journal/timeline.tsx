import type { Breakdown, Card, Tone } from '../../lib/card/model.ts'
import type { Moment } from '../../lib/journal/timeline.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Button } from '../ui/button.tsx'
import { Disclosure } from '../ui/disclosure.tsx'
import { Heading } from '../ui/heading.tsx'
import { Icon, type IconName } from '../ui/icon.tsx'
import { Loaded } from '../ui/loaded.tsx'
import { each } from '../values/each.tsx'
import { Foreign } from '../values/foreign.tsx'
import { Flows, Rows, Warnings } from '../values/rows.tsx'
import { Requester, Standing, When } from './parts.tsx'

type OnOpen = (of: string | undefined) => void

const marks: Record<Tone, IconName | undefined> = { plain: undefined, good: 'check', caution: 'alert', danger: 'alert' }

function Arguments({ list }: { list: Breakdown[] }) {
  return each(list, ({ title, rows, children }) => (
    <>
      <h3>
        <Foreign text={title} />
      </h3>
      <Rows rows={rows} />
      <Arguments list={children} />
    </>
  ))
}

function ShownCard({ card }: { card: Card }) {
  return (
    <Disclosure summary="The card as it was shown">
      <div className="moment-fold">
        <Warnings warnings={card.warnings} />
        <Flows rows={card.rows.filter((row) => row.flow)} />
        <Rows rows={[...card.rows.filter((row) => !row.flow), ...card.notes]} />
        <Arguments list={card.breakdown} />
        <h3>Bound fields</h3>
        <Rows rows={card.bound} />
      </div>
    </Disclosure>
  )
}

function MomentView({ moment, since, onOpen }: { moment: Moment; since: string; onOpen: OnOpen }) {
  const { at, title, tone, sentence, facts, details, card, successor } = moment
  const mark = marks[tone]
  return (
    <li className="moment">
      <span className={`moment-mark tone-${tone}`}>{mark && <Icon name={mark} />}</span>
      <div className="moment-text">
        <div className="moment-head">
          <h2>{title}</h2>
          <When at={at} since={since} />
        </div>
        {sentence && (
          <p>
            <Foreign text={sentence} />
          </p>
        )}
        <Rows rows={facts} />
        {card && <ShownCard card={card} />}
        {details.length > 0 && (
          <Disclosure summary="Details">
            <div className="moment-fold">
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

/** `of` is a review's id, or a topic's number. */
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
        {({ title, amount, requester, standing, at, moments }) => (
          <>
            <div className="section-head">
              <Heading>
                <Foreign text={title} />
              </Heading>
              {standing && <Standing {...standing} />}
              <p className="lead topic-about">
                {amount && <Foreign text={amount} />}
                <When at={at} />
                <Requester name={requester} />
              </p>
            </div>
            <ol className="group timeline">
              {moments.map((moment) => (
                <MomentView key={moment.seq} moment={moment} since={at} onOpen={onOpen} />
              ))}
            </ol>
          </>
        )}
      </Loaded>
    </section>
  )
}
