const paths = {
  action: [
    'received',
    'bound',
    'simulated',
    'allowed',
    'in_review',
    'approved',
    'signed',
    'submitted',
    'confirmed',
    'reconciled',
  ],
  message: ['received', 'bound', 'allowed', 'in_review', 'approved', 'signed'],
  coapproval: ['received', 'bound', 'simulated', 'allowed', 'in_review', 'approved', 'signed'],
} as const

export type Kind = keyof typeof paths
export const states = [...paths.action, 'blocked', 'expired', 'rejected', 'failed'] as const
export type State = (typeof states)[number]
export type Failure = 'REVERTED' | 'DROPPED' | 'REPLACED' | 'PARTIAL'

const openStates: readonly State[] = paths.action.slice(0, paths.action.indexOf('signed'))
const unsignedEnds: readonly State[] = ['blocked', 'expired', 'rejected']

/** An open review has been neither signed nor refused. */
export const isOpen = (state: State) => openStates.includes(state)
export const isSigned = (state: State) => !isOpen(state) && !unsignedEnds.includes(state)

export function canMove(kind: Kind, from: State, to: State): boolean {
  const path: readonly State[] = paths[kind]
  if (path.includes(from) && path[path.indexOf(from) + 1] === to) return true
  if (isOpen(from)) return unsignedEnds.includes(to)
  if (kind !== 'action' || !isSigned(from)) return false
  if (to === 'failed') return from === 'signed' || from === 'submitted'
  // A reorg can undo a confirmation or a revert, and a transaction given up as dropped can still be mined.
  return to === 'submitted' && from !== 'submitted'
}

/** The states of a proposal before it has an action, in order. After that, it takes the state of its action. */
const proposalPath = ['queued', 'awaiting_approvers'] as const

/** Only a change of policy is `applied`. */
export type ProposalState = (typeof proposalPath)[number] | 'expired' | 'rejected' | 'applied'

export const isProposalOpen = (state: ProposalState) => proposalPath.some((each) => each === state)

export function canMoveProposal(from: ProposalState, to: ProposalState): boolean {
  const path: readonly ProposalState[] = proposalPath
  if (to === 'applied') return from === 'awaiting_approvers'
  return isProposalOpen(from) && (to === 'expired' || to === 'rejected' || path[path.indexOf(from) + 1] === to)
}
