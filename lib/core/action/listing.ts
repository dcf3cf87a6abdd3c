import { isOpen, isSigned, type ProposalState, type State, states } from './states.ts'

// How a requester chooses among its proposals.

/** The most proposals on one page of a list. */
export const maxListedProposals = 100

type ListedState = State | ProposalState

const isWaiting = (state: ListedState) => state === 'queued' || state === 'awaiting_approvers' || isOpen(state as State)

/** `waiting` can still be signed, `signed` is any state from the signature on, and `unsigned` has ended without one. */
export const stateGroupOf = (state: ListedState) =>
  isWaiting(state) ? 'waiting' : isSigned(state as State) ? 'signed' : 'unsigned'

export const stateFilters = ['waiting', 'unsigned', 'queued', 'awaiting_approvers', ...states] as const
export type StateFilter = (typeof stateFilters)[number]
