import type { ProposalState, State } from '../../core/action/states.ts'
import type { Tone } from '../../core/card/model.ts'
import type { JournalEntry } from './entry.ts'

// The titles that the journal page shows for entries, and the short status that it shows for a whole request.

export type Headline = { title: string; tone: Tone }
type Wording = [title: string, tone?: Tone]

/** `reconciled` always has a verdict, which is its title. */
export const states: Record<string, Wording> = {
  queued: ['Passed a trial, and put in your inbox'],
  awaiting_approvers: ['Needs second approvers'],
  applied: ['Applied, with its approvals', 'good'],
  received: ['Request received'],
  bound: ['Fixed under its review hash'],
  simulated: ['Decoded and simulated'],
  allowed: ['Allowed by your policy'],
  in_review: ['Shown to you'],
  approved: ['Approved', 'good'],
  signed: ['Checked again, and cleared for signing'],
  submitted: ['Offered to the network'],
  confirmed: ['Confirmed', 'good'],
  blocked: ['Blocked', 'danger'],
  expired: ['Ended without a signature', 'caution'],
  rejected: ['You rejected it'],
  failed: ['Failed', 'danger'],
} satisfies Record<Exclude<State | ProposalState, 'reconciled'>, Wording>

const verdicts: Record<string, Wording> = {
  within: ['Ended within the bounds that you approved', 'good'],
  outside: ['Did not end as you approved', 'danger'],
  unclear: ['May not have ended as you approved', 'caution'],
}

/** Every event but `transition` and `partly_reconciled`, whose titles are those of their state or verdict. */
export const events: Record<string, Wording> = {
  handed_over: ['Checked again, and handed to your device'],
  stored: ['Signed'],
  released: ['Signed, and given to the requester', 'good'],
  withheld: ['No signature was given out', 'caution'],
  sending: ['Offered to the network'],
  sent: ['Accepted by the network'],
  send_rejected: ['Turned down by the network', 'caution'],
  mined: ['Mined'],
  measured: ['Outcome measured'],
  reorged: ['Its block was removed from the chain', 'caution'],
  outbid: ['A replacement was signed'],
  halted: ['Sending stopped, because the clock was set back', 'caution'],
  abandoned: ['No longer watched: its chain was reset or removed'],
  unfollowed: ['No longer followed: its chain was removed', 'caution'],
  followed_again: ['Followed again: its chain is back'],
  displacing: ['You chose to replace a transaction of another wallet', 'caution'],
  rebound: ['Bound again, as a new review'],
  declined: ['You chose not to review it again'],
  withdrawn: ['No longer open to another review'],
  prepare_refused: ['Refused to prepare a transaction', 'danger'],
  propose_refused: ['Refused a proposal', 'danger'],
  approval_added: ['An approver signed', 'good'],
  opened: ['You opened it'],
  reported: ['A requester reported a refusal of its own', 'caution'],
  flood_cut_off: ['A flood of requests was cut off', 'caution'],
  site_accounts: ['Site access changed'],
  chains_changed: ['Chains changed'],
  policy_set: ['Policy changed'],
  book_added: ['Saved to the address book'],
  book_widened: ['A payee may also be called or granted to', 'caution'],
  book_removed: ['Removed from the address book'],
  taught: ['Taught to read a contract'],
  forgotten: ['Forgot how to read a contract'],
  look_ups_set: ['Look-ups changed'],
  guard_on: ['Guard turned on'],
  guard_off: ['Guard turned off'],
  account_added: ['Account added'],
  account_removed: ['Account removed'],
  agent_paired: ['Agent paired'],
  agent_access_changed: ['Agent access changed'],
  agent_paused: ['Agent paused'],
  agent_resumed: ['Agent resumed'],
  payee_requested: ['An agent asked for a payee'],
  payee_accepted: ['You accepted a payee'],
  payee_rejected: ['You rejected a payee'],
  payee_request_ended: ['A request for a payee ended'],
  agent_revoked: ['Agent revoked'],
  passkeys_changed: ['Passkeys changed'],
  password_changed: ['Password changed'],
  journal_archived: ['Old entries were moved to an archive'],
  backup_created: ['Backup created'],
  backup_restored: ['Backup restored'],
  settings_reset: ['Damaged settings were reset', 'caution'],
  secret_revealed: ['A phrase or key was shown', 'caution'],
  record_set_aside: ['A damaged setting was set aside', 'caution'],
  clock_set_back: ["This device's clock was set back", 'caution'],
}

/** For a name that no table lists, such as one from a newer version: `vault_moved` becomes "Vault moved". */
export const humanise = (name: string) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll('_', ' ')

export function headlineOf({ event, state = 'received', from, verdict, receipt, reason }: JournalEntry): Headline {
  const isTransition = event === 'transition'
  if (receipt?.status === false) return { title: 'Mined, and reverted', tone: 'danger' }
  if (reason === 'REPLACED') return { title: 'Another transaction took its place', tone: 'caution' }
  if (isTransition && state === 'submitted' && from !== 'signed') return { title: 'Pending again', tone: 'caution' }
  const wording = (verdict && verdicts[verdict]) ?? (isTransition ? states[state] : events[event])
  const [title, tone = 'plain'] = wording ?? [humanise(isTransition ? state : event)]
  return { title, tone }
}

const statuses: Partial<Record<State | ProposalState, Wording>> = {
  queued: ['In your inbox'],
  awaiting_approvers: ['Needs approvers'],
  applied: ['Applied', 'good'],
  in_review: ['Waiting for you'],
  approved: ['Approved'],
  signed: ['Signing'],
  submitted: ['Pending'],
  confirmed: ['Confirmed', 'good'],
  reconciled: ['Confirmed', 'good'],
  blocked: ['Blocked', 'danger'],
  expired: ['Expired', 'caution'],
  rejected: ['Rejected'],
  failed: ['Failed', 'danger'],
}

/** Stored for a proposal that was opened. The list replaces it by the status of the proposal's review. */
export const openedStatus = 'Opened'

function statusAfter({ event, state, reason, verdict, successor }: Partial<JournalEntry>): Wording | undefined {
  if (verdict === 'outside') return ['Outside bounds', 'danger']
  if (verdict === 'unclear') return ['Unclear', 'caution']
  if (event === 'unfollowed') return ['No longer followed', 'caution']
  if (event === 'followed_again') return ['Pending']
  if (event === 'handed_over') return ['With your device']
  if (event === 'released') return ['Signed', 'good']
  if (event === 'withheld') return ['Not given out', 'caution']
  if (event === 'prepare_refused' || event === 'propose_refused') return ['Refused', 'danger']
  if (event === 'opened') return [openedStatus]
  if (event !== 'transition' || !state) return undefined
  if (successor) return ['Sent to the inbox']
  if (reason === 'SUPERSEDED' || reason === 'CANCELLED') return [humanise(reason.toLowerCase())]
  // It may have been sped up, and "Failed" would invite the owner to pay again.
  if (reason === 'REPLACED') return ['Replaced', 'caution']
  if (reason === 'PARTIAL') return ['Partly done', 'danger']
  return statuses[state] ?? ['Checking']
}

/** The request's status after this entry, or `undefined` if the entry does not change it. */
export function statusOf(entry: Partial<JournalEntry>): Headline | undefined {
  const [title, tone = 'plain'] = statusAfter(entry) ?? []
  return title ? { title, tone } : undefined
}
