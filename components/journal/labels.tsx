import type { Headline } from '../../lib/storage/journal/headlines.ts'
import type { ListedGroup } from '../../lib/storage/journal/list.ts'
import { times } from '../values/times.ts'
import { UntrustedText } from '../values/untrusted-text.tsx'

/** Shows a date and time, or only the time if it falls on the same day as `since`. */
export function Timestamp({ at, since }: { at: string; since?: string }) {
  const time = new Date(at)
  const isSameDay = since !== undefined && new Date(since).toDateString() === time.toDateString()
  return (
    <time dateTime={at} title={at}>
      {times[isSameDay ? 'clock' : 'toTheMinute'].format(time)}
    </time>
  )
}

export const Payment = ({ amount, party }: Pick<ListedGroup, 'amount' | 'party'>) =>
  (amount ?? party) ? <UntrustedText text={[amount, party].filter(Boolean).join(' ')} /> : null

export const Undrawable = ({ seq }: { seq: number }) => (
  <li className="journal-undrawable muted">Entry {seq} cannot be shown. Export the journal to read it.</li>
)

export const StatusBadge = ({ title, tone }: Headline) => <span className={`standing tone-${tone}`}>{title}</span>

/** Shows nothing for a request that the owner made in the wallet itself. */
export const Requester = ({ name }: { name: string | undefined }) =>
  name && name !== 'owner' ? <UntrustedText text={name} /> : null
