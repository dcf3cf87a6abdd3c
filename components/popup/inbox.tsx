import { callOwner } from '../../lib/api/owner/client.ts'
import { mayExpireFirst } from '../../lib/core/action/proposal.ts'
import type { InboxItem } from '../../lib/inbox/view.ts'
import { progressOf } from '../approvers/progress.ts'
import { useAction } from '../hooks/use-action.ts'
import { useOwnerQuery } from '../hooks/use-owner-query.ts'
import { DecisionButton } from '../review/decision.tsx'
import { Button } from '../ui/button.tsx'
import { ErrorNotice, Notice } from '../ui/notice.tsx'
import { Warnings } from '../values/rows.tsx'
import { times } from '../values/times.ts'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { Banner, Empty, LoadedList, openSettings, Page } from './layout.tsx'
import { PayeeRequests, usePayeeRequests } from './payee-requests.tsx'
import { InboxTotals, ProposalOutline } from './proposal-outline.tsx'
import type { ScreenProps } from './selection.ts'

export function InboxBanner({ onOpen }: { onOpen: () => void }) {
  const inbox = useOwnerQuery('inbox.list', {})
  if (inbox.state !== 'ready' || inbox.data.length === 0) return null
  const { length } = inbox.data
  return (
    <Banner icon="archive" onClick={onOpen}>
      {length === 1 ? '1 proposal' : `${length} proposals`} in your inbox
    </Banner>
  )
}

const canBeOpened = ({ quorum, isPolicyChange, isPaused }: InboxItem) =>
  !quorum?.missing && !isPolicyChange && !isPaused

function Entry({ item }: { item: InboxItem }) {
  const { id, hash, title, requester, chain, deadline, isOpen, siteIsOn, setback, quorum } = item
  const { duplicate, waitsForLimitUntil, isPaused } = item
  const { run, busy, error } = useAction()
  return (
    <li className="panel proposal" data-proposal={hash} aria-busy={busy}>
      <h2>
        <UntrustedText text={title} />
      </h2>
      <p className="item-detail">
        <strong translate="no">
          <UntrustedText text={requester === 'owner' ? 'You' : requester} />
        </strong>{' '}
        · <UntrustedText text={chain} /> · until {times.withoutYear.format(deadline * 1000)}
      </p>
      <Warnings warnings={duplicate ? [duplicate] : []} />
      <ProposalOutline item={item} />
      {waitsForLimitUntil && (
        <Notice>
          It waits for its agent's daily limit to free up, at {times.withoutYear.format(waitsForLimitUntil * 1000)}.
          {mayExpireFirst(waitsForLimitUntil, deadline) &&
            ' It may expire before you can approve it, so raise the limit or have it proposed again.'}
        </Notice>
      )}
      {isPaused && <Notice>Its agent is paused, so it cannot be signed.</Notice>}
      {quorum && <Notice tone={quorum.missing === 0 ? 'good' : 'plain'}>{progressOf(quorum)}.</Notice>}
      {setback && (
        <Notice tone="caution">
          <UntrustedText text={`It did not go through last time. ${setback}`} />
        </Notice>
      )}
      {siteIsOn && (
        <Notice>
          <UntrustedText text={`The site is now on ${siteIsOn}. Reviewing this switches it back to ${chain}.`} />
        </Notice>
      )}
      <ErrorNotice error={error} />
      <div className="button-row">
        <DecisionButton onPress={() => run(() => callOwner('inbox.reject', { id }))}>Reject</DecisionButton>
        {canBeOpened(item) ? (
          <Button look="primary" onClick={() => run(() => callOwner('inbox.open', { ids: [id] }))}>
            {isOpen ? 'Show its card' : 'Review'}
          </Button>
        ) : (
          <Button look="primary" onClick={() => openSettings(isPaused ? 'agents' : 'approvers')}>
            {quorum?.missing && !isPaused ? 'Collect approvals' : 'Open in Settings'}
          </Button>
        )}
      </div>
    </li>
  )
}

function ReviewAll({ items }: { items: InboxItem[] }) {
  const { run, busy, error } = useAction()
  const ids = items
    .filter((item) => canBeOpened(item) && !item.siteIsOn && !item.waitsForLimitUntil)
    .map(({ id }) => id)
  if (ids.length < 2) return null
  return (
    <div className="popup-actions">
      <ErrorNotice error={error} />
      <Button busy={busy} onClick={() => run(() => callOwner('inbox.open', { ids }))}>
        Review {ids.length === items.length ? 'all ' : ''}
        {ids.length}, one after another
      </Button>
    </div>
  )
}

export function Inbox({ onBack }: ScreenProps) {
  const payees = usePayeeRequests()
  return (
    <Page name="inbox" title="Inbox" aside="All accounts and chains" onBack={onBack}>
      <PayeeRequests requests={payees} />
      <LoadedList query={useOwnerQuery('inbox.list', {})}>
        {(items) =>
          items.length + payees.length === 0 ? (
            <Empty icon="archive" title="Nothing is waiting">
              What agents and sites propose waits here until you review it.
            </Empty>
          ) : (
            <>
              <ul className="proposals">
                <InboxTotals count={items.length} />
                {items.map((item) => (
                  <Entry key={item.id} item={item} />
                ))}
              </ul>
              <ReviewAll items={items} />
            </>
          )
        }
      </LoadedList>
    </Page>
  )
}
