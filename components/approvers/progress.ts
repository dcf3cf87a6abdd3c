import type { InboxItem } from '../../lib/review/inbox/view.ts'

export const when = new Intl.DateTimeFormat('en', {
  month: 'short',
  day: 'numeric',
  hour: 'numeric',
  minute: '2-digit',
})

export type Quorum = NonNullable<InboxItem['quorum']>

export const progressOf = ({ missing }: Quorum) =>
  missing === 0
    ? 'Enough approvers have signed'
    : `Waiting for ${missing} more ${missing === 1 ? 'approver' : 'approvers'}`
