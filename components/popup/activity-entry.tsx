import { useState } from 'react'
import { callOwner } from '../../lib/api/owner/client.ts'
import type { Row, Tone } from '../../lib/core/card/model.ts'
import { textRow } from '../../lib/core/card/values.ts'
import type { ActivityItem, Party } from '../../lib/portfolio/activity.ts'
import { resemblances, type Status, statusLabel } from '../../lib/portfolio/activity-labels.ts'
import type { Dust } from '../../lib/portfolio/history/dust.ts'
import { useAction } from '../hooks/use-action.ts'
import { useExplorer } from '../hooks/use-explorer.ts'
import { Button } from '../ui/button.tsx'
import { CopyButton } from '../ui/copy-button.tsx'
import { Icon, type IconName } from '../ui/icon.tsx'
import { ErrorNotice, Notice } from '../ui/notice.tsx'
import { TokenLogo } from '../values/logo.tsx'
import { Rows } from '../values/rows.tsx'
import { times } from '../values/times.ts'
import { UntrustedText } from '../values/untrusted-text.tsx'
import { briefNumber } from './brief-number.ts'

const dustKinds: Record<Dust, { title: string; cause: string }> = {
  zero: { title: 'Empty transfer', cause: 'Nothing moved. Anyone can log this, to plant an address in your history.' },
  tiny: { title: 'Tiny transfer', cause: 'A stranger sent next to nothing, as thieves do to plant an address.' },
  lookalike: {
    title: 'Look-alike address',
    cause: 'This address starts and ends like one that you know. Never pay it.',
  },
  claim: {
    title: 'Unproven transfer',
    cause: 'An unlisted token says that you sent it. Fake tokens say so to plant an address in your history.',
  },
  unasked: {
    title: 'Unlisted token',
    cause: 'Anyone can send a token, under any name. Visit no site that it names. If you expected it, add the token.',
  },
}

const statuses: Record<Status, { tone: Tone; icon?: IconName }> = {
  logged: { tone: 'good' },
  signed: { tone: 'plain' },
  pending: { tone: 'caution', icon: 'clock' },
  confirmed: { tone: 'good' },
  differs: { tone: 'danger', icon: 'alert' },
  reverted: { tone: 'danger', icon: 'alert' },
  partial: { tone: 'danger', icon: 'alert' },
  dropped: { tone: 'plain', icon: 'block' },
  replaced: { tone: 'plain', icon: 'block' },
  cancelled: { tone: 'plain', icon: 'block' },
  sped_up: { tone: 'good', icon: 'check' },
  not_needed: { tone: 'plain', icon: 'check' },
  too_late: { tone: 'caution', icon: 'alert' },
  unknown: { tone: 'caution', icon: 'alert' },
  unfollowed: { tone: 'caution', icon: 'alert' },
  unsigned: { tone: 'plain', icon: 'block' },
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

const briefTime = (at: number) =>
  (new Date(at).getFullYear() === new Date().getFullYear() ? times.withoutYear : times.date).format(at)

const signs = { out: '−', in: '+', grant: '' }

/** A short form of one of the entry's rows. `isBound`: it is what was approved, and not what was mined. */
function Amount({ row: { value, flow }, isBound }: { row: Row; isBound: boolean }) {
  if (value.type !== 'amount') return null
  return (
    <span className="entry-amount" data-flow={flow} data-unlisted={value.unlisted && true}>
      <span>
        {flow && /^[\d,.]*[1-9]/.test(value.number) && (isBound && flow === 'in' ? '≈ ' : signs[flow])}
        {briefNumber(value.number)}
      </span>{' '}
      <span className="entry-unit">
        <UntrustedText text={value.unit} kind="symbol" />
      </span>
    </span>
  )
}

/** Thieves imitate four or five digits at each end, so this shows more, and the open entry shows them all. */
function PartyName({ party: { relation, address, name, others } }: { party: Party }) {
  return (
    <>
      <span>{relation}</span>{' '}
      {name ? <UntrustedText text={name} /> : <code>{`${address.slice(0, 10)}…${address.slice(-8)}`}</code>}
      {others > 0 && <span> and {others} more</span>}
    </>
  )
}

function Picture({ item: { chainId, asset, flows, status, dust } }: { item: ActivityItem }) {
  const { tone, icon } = statuses[status]
  const [main] = flows
  const name = dust ? 'block' : (icon ?? main?.flow ?? 'check')
  const badge = (
    <span className={`badge tone-${icon ? tone : 'plain'}`}>
      <Icon name={name} />
    </span>
  )
  if (dust || !asset || main?.value.type !== 'amount') return badge
  return (
    <span className="entry-picture">
      <TokenLogo chainId={chainId} asset={asset} symbol={main.value.unit} />
      {badge}
    </span>
  )
}

function Links({ item: { chainId, hash, party } }: { item: ActivityItem }) {
  const explorer = useExplorer(chainId)
  return (
    <div className="entry-links">
      {hash && explorer && (
        <a className="button button-link" href={explorer.transaction(hash)} target="_blank" rel="noreferrer">
          View on {explorer.host}
        </a>
      )}
      {hash && <CopyButton text={hash}>Copy hash</CopyButton>}
      {/* Copying from a history is how people come to pay a planted address, so only a named one can be copied. */}
      {party?.name && <CopyButton text={party.address}>Copy address</CopyButton>}
    </div>
  )
}

function originOf({ requester, chain, signedAt, isTimeEstimated, flows, dust }: ActivityItem): Row[] {
  const time = isTimeEstimated ? `About ${times.date.format(signedAt)}` : times.toTheSecond.format(signedAt)
  const when = `${time}, on ${chain}`
  if (requester) return [textRow('Asked by', requester === 'owner' ? 'You' : requester), textRow('Signed', when)]
  const isSent = !dust && flows.some(({ flow }) => flow === 'out')
  const by = textRow('Sent by', 'Another wallet with this account, or a spender that it allowed')
  return [textRow('Mined', when), ...(isSent ? [by] : [])]
}

export function Entry({ item, canSign }: { item: ActivityItem; canSign: boolean }) {
  const { kind, requester, chain, signedAt, isTimeEstimated, status, party, dust, flows, rows } = item
  const { received = [] } = item
  const { tone } = statuses[status]
  const resemblance = !dust && party?.resembles && resemblances[party.resembles]
  const { title, cause } = dust ? dustKinds[dust] : item
  const [main] = flows
  const gain = main?.flow === 'out' ? [...received, ...flows].find(({ flow }) => flow === 'in') : undefined
  const isBound = (row: Row) => kind !== 'transfer' && !received.includes(row)
  const isUnlisted = [main, gain].some((row) => row?.value.type === 'amount' && row.value.unlisted)
  const site = requester && requester !== 'owner' ? requester.replace(/^https:\/\//, '') : undefined
  // A message can be very long, so its rows are rendered only while the entry is expanded.
  const [isOpen, setIsOpen] = useState(false)
  return (
    <li className="entry" data-status={status} data-dust={dust}>
      <details onToggle={({ currentTarget }) => setIsOpen(currentTarget.open)}>
        <summary className="item">
          <Picture item={item} />
          <span className="entry-text">
            <span className="entry-line">
              <strong>
                <UntrustedText text={title} />
              </strong>
              {main && <Amount row={main} isBound={isBound(main)} />}
            </span>
            {!dust && (party || gain) && (
              <span className="entry-line entry-second">
                <span className="entry-party">{party && <PartyName party={party} />}</span>
                {gain && <Amount row={gain} isBound={isBound(gain)} />}
              </span>
            )}
            <span className="item-detail">
              {status !== 'logged' && (
                <>
                  <span className={`status tone-${tone}`}>{statusLabel(item)}</span> ·{' '}
                </>
              )}
              {isTimeEstimated ? `About ${times.date.format(signedAt)}` : briefTime(signedAt)} ·{' '}
              <UntrustedText text={kind === 'message' ? (site ?? chain) : chain} />
              {!dust && isUnlisted && <span className="status-note tone-caution"> · unlisted</span>}
            </span>
            {resemblance && (
              <span className={`item-detail status-note tone-${resemblance.tone}`}>{resemblance.text}</span>
            )}
          </span>
        </summary>
        <div className="entry-facts">
          {cause && (
            <Notice tone={dust ? 'caution' : tone}>
              <UntrustedText text={cause} />
            </Notice>
          )}
          {resemblance && (
            <Notice tone={resemblance.tone}>
              Two addresses start and end alike. One may imitate the other, and logs cannot tell which. Before you pay
              either, get the address from the payee.
            </Notice>
          )}
          {isOpen && <Rows rows={[...originOf(item), ...flows, ...received, ...rows]} />}
          {isOpen && <Links item={item} />}
        </div>
      </details>
      {item.isCancellable && canSign && <SpeedUpOrCancel item={item} />}
      {item.isCancellable && !canSign && (
        <p className="entry-actions muted">Speeding it up or cancelling it needs the account’s key.</p>
      )}
    </li>
  )
}
