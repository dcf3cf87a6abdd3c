import type { Failure } from '../core/action/states.ts'
import type { Remark } from '../core/card/model.ts'

// The words that the popup shows and that the worker searches.

export type Status =
  | 'signed'
  | 'unsigned'
  | 'pending'
  | 'unfollowed'
  | 'confirmed'
  | 'differs'
  | Lowercase<Failure>
  // These say what the transaction that took its nonce did. Where no RPC could tell, it is `unknown`.
  | 'sped_up'
  | 'cancelled'
  | 'too_late'
  | 'not_needed'
  | 'unknown'
  // It is known only from the chain's logs.
  | 'logged'

/** What an address starts and ends like: one that the owner knows or has paid, or only another in the list. */
export type Resemblance = 'known' | 'listed'

const statusLabels: Record<Status, string> = {
  logged: 'Confirmed',
  signed: 'Signed',
  pending: 'Pending',
  confirmed: 'Confirmed',
  differs: 'Not as approved',
  reverted: 'Reverted',
  partial: 'Partly done',
  dropped: 'Dropped',
  replaced: 'Replaced',
  cancelled: 'Cancelled',
  sped_up: 'Sped up',
  not_needed: 'Not needed',
  too_late: 'Too late',
  unknown: 'Outcome unknown',
  unfollowed: 'No longer followed',
  unsigned: 'Not given out',
}

export const statusLabel = ({ status, byGuard }: { status: Status; byGuard?: true }) =>
  statusLabels[status] + (byGuard ? ' by the guard' : '')

export const resemblances: Record<Resemblance, Remark> = {
  known: { text: 'resembles another address that you know', tone: 'danger' },
  listed: { text: 'resembles another address in this list', tone: 'caution' },
}
