import type { Headline } from '../../lib/journal/headlines.ts'
import { Foreign } from '../values/foreign.tsx'
import { times } from '../values/times.ts'

/** Given `since`, the date is left out unless it is another day. */
export function When({ at, since }: { at: string; since?: string }) {
  const time = new Date(at)
  const isSameDay = since !== undefined && new Date(since).toDateString() === time.toDateString()
  return (
    <time dateTime={at} title={at}>
      {times[isSameDay ? 'clock' : 'toTheMinute'].format(time)}
    </time>
  )
}

export const Standing = ({ title, tone }: Headline) => <span className={`standing tone-${tone}`}>{title}</span>

/** The owner's own requests name no one. */
export const Requester = ({ name }: { name: string | undefined }) =>
  name && name !== 'owner' ? <Foreign text={name} /> : null
