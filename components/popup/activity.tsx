import { useState } from 'preact/hooks'
import type { Address } from 'viem'
import type { ActivityItem, Cursor, Status } from '../../lib/assets/activity.ts'
import type { Tone } from '../../lib/card/model.ts'
import { callOwner } from '../../lib/owner/client.ts'
import { useAction } from '../hooks/use-action.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Button } from '../ui/button.tsx'
import { Icon, type IconName } from '../ui/icon.tsx'
import { ErrorNotice, Notice } from '../ui/notice.tsx'
import { Foreign } from '../values/foreign.tsx'
import { Rows } from '../values/rows.tsx'
import { times } from '../values/times.ts'
import { Empty, Figure, LoadedList } from './parts.tsx'

const statuses: Record<Status, { label: string; tone: Tone; icon?: IconName }> = {
  signed: { label: 'Signed', tone: 'plain' },
  pending: { label: 'Pending', tone: 'caution', icon: 'clock' },
  confirmed: { label: 'Confirmed', tone: 'good' },
  differs: { label: 'Not as approved', tone: 'danger', icon: 'alert' },
  reverted: { label: 'Reverted', tone: 'danger', icon: 'alert' },
  partial: { label: 'Partly done', tone: 'danger', icon: 'alert' },
  dropped: { label: 'Dropped', tone: 'plain', icon: 'block' },
  replaced: { label: 'Replaced', tone: 'plain', icon: 'block' },
}

function Replace({ id }: { id: string }) {
  const { run, busy, error } = useAction()
  return (
    <div className="stack entry-actions" aria-busy={busy}>
      <div className="button-row">
        <Button onClick={() => run(() => callOwner('activity.speedUp', { id }))}>Speed up</Button>
        <Button onClick={() => run(() => callOwner('activity.cancel', { id }))}>Cancel</Button>
      </div>
      <ErrorNotice error={error} />
    </div>
  )
}

function Entry({ item }: { item: ActivityItem }) {
  const { id, kind, title, requester, chain, signedAt, status, cause, flows, rows } = item
  const { label, tone, icon } = statuses[status]
  const [main] = flows
  // A message can be very long, so its rows are drawn only when asked for.
  const [isOpen, setIsOpen] = useState(false)
  const said = (name: string, text: string) => ({ label: name, value: { type: 'text' as const, text } })
  const origin = [
    said('Asked by', requester === 'owner' ? 'You' : requester),
    said('Signed', `${times.toTheSecond.format(signedAt)}, on ${chain}`),
  ]
  return (
    <li className="entry" data-status={status}>
      <details onToggle={({ currentTarget }) => setIsOpen(currentTarget.open)}>
        <summary className="item">
          <span className={`badge tone-${tone}`}>
            <Icon name={icon ?? main?.flow ?? 'check'} />
          </span>
          <span className="item-text">
            <span className="item-line">
              <strong>
                <Foreign text={title} />
              </strong>
              {main?.value.type === 'amount' && (
                <span className="item-amount">
                  <Figure {...main.value} />{' '}
                  {main.value.unlisted && <span className="remark tone-caution">unlisted</span>}
                </span>
              )}
            </span>
            <span className="item-detail">
              <span className={`status tone-${tone}`}>{label}</span> · {times.withoutYear.format(signedAt)} ·{' '}
              <Foreign text={kind === 'message' ? requester.replace(/^https:\/\//, '') : chain} />
            </span>
          </span>
        </summary>
        <div className="entry-facts">
          {cause && (
            <Notice tone={tone}>
              <Foreign text={cause} />
            </Notice>
          )}
          {isOpen && <Rows rows={[...origin, ...flows, ...rows]} />}
        </div>
      </details>
      {item.isReplaceable && <Replace id={id} />}
    </li>
  )
}

/** One page and, on request, those after it. Each starts where the one above now ends, so none skips or repeats. */
export function Activity({ account, before }: { account: Address; before?: Cursor }) {
  const page = useOwnerQuery('activity.list', { account, before })
  const [showsOlder, setShowsOlder] = useState(false)
  return (
    <LoadedList query={page}>
      {({ items, next }) =>
        items.length === 0 ? (
          <Empty icon="clock" title="No activity yet">
            What this account signs in Countersign appears here. Payments that it receives do not.
          </Empty>
        ) : (
          <>
            <ul className="items">
              {items.map((item) => (
                <Entry key={item.id} item={item} />
              ))}
            </ul>
            {next && showsOlder && <Activity account={account} before={next} />}
            {next && !showsOlder && (
              <Button look="link" onClick={() => setShowsOlder(true)}>
                Show older
              </Button>
            )}
          </>
        )
      }
    </LoadedList>
  )
}
