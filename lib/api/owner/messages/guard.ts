import { zeroAddress } from 'viem'
import { delegate } from '../../../core/action/guard/contracts.ts'
import { address, chainId } from '../../../core/action/primitives.ts'
import { invalidParams } from '../../../core/action/rpc-error.ts'
import { z } from '../../../core/action/zod.ts'
import { requireAccount } from '../../../keys/accounts.ts'
import { openView } from '../../../portfolio/chain-view.ts'
import { readDelegation } from '../../../portfolio/delegation.ts'
import { listEarlier } from '../../../portfolio/payment.ts'
import { requestDelegation } from '../../../signing/guard/delegation.ts'
import { type Reader, read, write } from '../../../storage/database.ts'
import { requireChain } from '../../../storage/settings/chains.ts'
import { type GuardScope, hasGuard, setGuard } from '../../../storage/settings/guards.ts'
import { requireVault } from '../../../storage/vault.ts'
import { command, guarded, query } from '../message.ts'
import { showEntry } from './queue.ts'

const scope = z.strictObject({ chainId, account: address })

async function chainOf({ chainId, account }: GuardScope) {
  requireAccount(await read(requireVault), account)
  return requireChain(chainId)
}

const delegationOf = async (chosen: GuardScope) => readDelegation(await openView(await chainOf(chosen)), chosen.account)

/** The change of delegation that waits for the owner's answer, or to be mined. */
async function pendingChange(reader: Reader, { chainId, account }: GuardScope) {
  for (const { id, subject, delivery } of await listEarlier(reader, chainId, account)) {
    const to = subject.kind === 'action' && (subject.guard ?? subject.draft)?.delegate
    if (to) return { id, turnsOn: to !== zeroAddress, isSent: delivery !== undefined }
  }
  return undefined
}

/** Asking again for what is under way shows its card, and queues no other. */
const requestChange = (turnsOn: boolean) => (chosen: GuardScope) =>
  navigator.locks.request('delegation', async () => {
    await chainOf(chosen)
    const pending = await read((reader) => pendingChange(reader, chosen))
    if (!pending) return { id: await requestDelegation(chosen, turnsOn) }
    if (pending.turnsOn !== turnsOn)
      throw invalidParams("Another change of this account's delegation is under way. Finish or cancel it first.")
    if (!pending.isSent) await showEntry(pending.id)
    return { id: pending.id }
  })

/** It sends nothing, so it is the way out for an account that cannot pay for a transaction. */
async function turnOff(chosen: GuardScope): Promise<void> {
  const found = await delegationOf(chosen)
  if (found.delegate === delegate.address && found.lacking.length === 0)
    throw invalidParams('The guard is in place on this chain. To turn it off, remove its delegation.')
  await write((writer) => setGuard(writer, chosen, false))
}

export const guardMessages = {
  'guard.setting': query('unlocked', scope, (chosen) =>
    read(async (reader) => ({ isOn: await hasGuard(reader, chosen), pending: await pendingChange(reader, chosen) })),
  ),
  'guard.delegation': query('unlocked', scope, delegationOf),
  'guard.turnOn': command('unlocked', scope, requestChange(true)),
  'guard.remove': command('unlocked', scope, requestChange(false)),
  'guard.turnOff': guarded('password', scope, turnOff),
}
