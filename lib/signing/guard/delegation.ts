import { zeroAddress } from 'viem'
import { delegationCall } from '../../core/action/execution.ts'
import { delegate } from '../../core/action/guard/contracts.ts'
import type { Subject } from '../../storage/review.ts'
import type { GuardScope } from '../../storage/settings/guards.ts'
import { queueAsOwner } from '../owner-requests.ts'

export function delegationSubject(isOn: boolean): Subject {
  const draft = { calls: [delegationCall], delegate: isOn ? delegate.address : zeroAddress }
  const preview = { title: isOn ? 'Turn on the guard' : 'Remove the delegation', rows: [] }
  return { kind: 'action', draft, preview }
}

/** Asks for the card that turns the guard on, or that removes any delegation. The setting follows once it is mined. */
export const requestDelegation = (scope: GuardScope, isOn: boolean) => queueAsOwner(scope, delegationSubject(isOn))
