import { signsAuthorizations } from '../../../core/action/device.ts'
import { delegate } from '../../../core/action/guard/contracts.ts'
import { invalidParams } from '../../../core/action/rpc-error.ts'
import { requireAccount } from '../../../keys/accounts.ts'
import { openView } from '../../../portfolio/chain-view.ts'
import { guardSetting, pendingChange, readDelegation } from '../../../portfolio/delegation.ts'
import { requestDelegation } from '../../../signing/guard/delegation.ts'
import { read, write } from '../../../storage/database.ts'
import { requireChain } from '../../../storage/settings/chains.ts'
import { type GuardScope, guardScope, setGuard } from '../../../storage/settings/guards.ts'
import { requireVault, signerKindOf } from '../../../storage/vault.ts'
import { command, guarded, query } from '../message.ts'
import { showEntry } from './queue.ts'

async function chainOf({ chainId, account }: GuardScope) {
  requireAccount(await read(requireVault), account)
  return requireChain(chainId)
}

async function statusOf(chosen: GuardScope) {
  const [chain, setting] = await Promise.all([chainOf(chosen), guardSetting(chosen)])
  return { ...setting, ...(await readDelegation(await openView(chain), chosen.account)) }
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

/** It sends nothing, so it is the way out for an account that cannot pay for a transaction, or cannot sign its removal. */
async function turnOff(chosen: GuardScope): Promise<void> {
  const found = await statusOf(chosen)
  const canRemove = signsAuthorizations(await read((reader) => signerKindOf(reader, chosen.account)))
  if (canRemove && found.delegate === delegate.address && found.lacking.length === 0)
    throw invalidParams('The guard is in place on this chain. To turn it off, remove its delegation.')
  await write((writer) => setGuard(writer, chosen, false))
}

export const guardMessages = {
  'guard.setting': query('unlocked', guardScope, guardSetting),
  'guard.status': query('unlocked', guardScope, statusOf),
  'guard.turnOn': command('unlocked', guardScope, requestChange(true)),
  'guard.remove': command('unlocked', guardScope, requestChange(false)),
  'guard.turnOff': guarded('password', guardScope, turnOff),
}
