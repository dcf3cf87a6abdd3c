import type { InboxItem } from '../../lib/inbox/view.ts'

export type Quorum = NonNullable<InboxItem['quorum']>

export const progressOf = ({ missing }: Quorum) =>
  missing === 0
    ? 'Enough approvers have signed'
    : `Waiting for ${missing} more ${missing === 1 ? 'approver' : 'approvers'}`
