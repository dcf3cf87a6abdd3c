import { useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { Tone } from '../../lib/core/card/model.ts'
import type { ActivityItem, Cursor, Status } from '../../lib/portfolio/activity.ts'
import { type Account, isWatched } from '../../lib/storage/vault.ts'
import { useAction } from '../hooks/use-action.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { Button } from '../ui/button.tsx'
import { Icon, type IconName } from '../ui/icon.tsx'
import { ErrorNotice, Notice } from '../ui/notice.tsx'
import { Rows } from '../values/rows.tsx'
import { times } from '../values/times.ts'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { AmountFigure, Empty, LoadedList } from './layout.tsx'

const statuses: Record<Status, { label: string; tone: Tone; icon?: IconName }> = {
  signed: { label: 'Signed', tone: 'plain' },
  pending: { label: 'Pending', tone: 'caution', icon: 'clock' },
  confirmed: { label: 'Confirmed', tone: 'good' },
  differs: { label: 'Not as approved', tone: 'danger', icon: 'alert' },
  reverted: { label: 'Reverted', tone: 'danger', icon: 'alert' },
  partial: { label: 'Partly done', tone: 'danger', icon: 'alert' },
  dropped: { label: 'Dropped', tone: 'plain', icon: 'block' },
  replaced: { label: 'Replaced', tone: 'plain', icon: 'block' },
  cancelled: { label: 'Cancelled', tone: 'plain', icon: 'block' },
  sped_up: { label: 'Sped up', tone: 'good', icon: 'check' },
  not_needed: { label: 'Not needed', tone: 'plain', icon: 'check' },
  too_late: { label: 'Too late', tone: 'caution', icon: 'alert' },
  unknown: { label: 'Outcome unknown', tone: 'caution', icon: 'alert' },
  unfollowed: { label: 'No longer followed', tone: 'caution', icon: 'alert' },
  unsigned: { label: 'Not given out', tone: 'plain', icon: 'block' },
}

function SpeedUpOrCancel({ item: { id, isReplaceable } }: { item: ActivityItem }) {
  const { run, busy, error } = useAction()
  return (
    <div className="stack entry-actions" aria-busy={busy}>
      <div className="button-row">
        {isReplaceable && <Button onClick={() => run(() => callOwner('activity.speedUp', { id }))}>Speed up</Button>}
        <Button onClick={() => run(() => callOwner('activity.cancel', { id }))}>Cancel</Button>
      </div>
      <ErrorNotice error={error} />
    </div>
  )
}

function Entry({ item, canSign }: { item: ActivityItem; canSign: boolean }) {
  const { kind, title, requester, chain, signedAt, status, byGuard, cause, flows, rows } = item
  const { label, tone, icon } = statuses[status]
  const [main] = flows
  // A message can be very long, so its rows are rendered only while the entry is expanded.
  const [isOpen, setIsOpen] = useState(false)
  const textRow = (name: string, text: string) => ({ label: name, value: { type: 'text' as const, text } })
  const origin = [
    textRow('Asked by', requester === 'owner' ? 'You' : requester),
    textRow('Signed', `${times.toTheSecond.format(signedAt)}, on ${chain}`),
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
                <UntrustedText text={title} />
              </strong>
              {main?.value.type === 'amount' && (
                <span className="item-amount">
                  <AmountFigure {...main.value} />{' '}
                  {main.value.unlisted && <span className="remark tone-caution">unlisted</span>}
                </span>
              )}
            </span>
            <span className="item-detail">
              <span className={`status tone-${tone}`}>{byGuard ? `${label} by the guard` : label}</span> ·{' '}
              {times.withoutYear.format(signedAt)} ·{' '}
              <UntrustedText text={kind === 'message' ? requester.replace(/^https:\/\//, '') : chain} />
            </span>
          </span>
        </summary>
        <div className="entry-facts">
          {cause && (
            <Notice tone={tone}>
              <UntrustedText text={cause} />
            </Notice>
          )}
          {isOpen && <Rows rows={[...origin, ...flows, ...rows]} />}
        </div>
      </details>
      {item.isCancellable && canSign && <SpeedUpOrCancel item={item} />}
      {item.isCancellable && !canSign && (
        <p className="entry-actions muted">Speeding it up or cancelling it needs the account’s key.</p>
      )}
    </li>
  )
}

/** One page of activity. The next page follows this one's live cursor, so new entries cause no gap or repeat. */
export function Activity({ account, before }: { account: Account; before?: Cursor }) {
  const page = useOwnerQuery('activity.list', { account: account.address, before })
  const [showsOlder, setShowsOlder] = useState(false)
  return (
    <LoadedList query={page}>
      {({ items, next }) =>
        items.length === 0 ? (
          <Empty icon="clock" title={isWatched(account) ? 'No activity here' : 'No activity yet'}>
            {isWatched(account)
              ? 'Only what is signed in Countersign is listed, and this account is watch-only. A block explorer has its history.'
              : 'What this account signs in Countersign appears here. Payments that it receives do not.'}
          </Empty>
        ) : (
          <>
            <ul className="items">
              {items.map((item) => (
                <Entry key={item.id} item={item} canSign={!isWatched(account)} />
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
