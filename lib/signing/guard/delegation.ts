import { zeroAddress } from 'viem'
import { delegationCall } from '../../core/action/execution.ts'
import { delegate } from '../../core/action/guard/contracts.ts'
import type { GuardScope } from '../../storage/settings/guards.ts'
import { queueAsOwner } from '../owner-requests.ts'

/** Asks for the card that turns the guard on, or that removes any delegation. The setting follows once it is mined. */
export function requestDelegation(scope: GuardScope, isOn: boolean): Promise<string> {
  const draft = { calls: [delegationCall], delegate: isOn ? delegate.address : zeroAddress }
  const preview = { title: isOn ? 'Turn on the guard' : 'Remove the delegation', rows: [] }
  return queueAsOwner(scope, { kind: 'action', draft, preview })
}
