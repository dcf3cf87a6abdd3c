import { address, chainId } from '../../../core/action/primitives.ts'
import { z } from '../../../core/action/zod.ts'
import { requestDelegation } from '../../../signing/guard/delegation.ts'
import { command } from '../message.ts'

const scope = z.strictObject({ chainId, account: address })

export const guardMessages = {
  'guard.turnOn': command('unlocked', scope, async (chosen) => ({ id: await requestDelegation(chosen, true) })),
  'guard.remove': command('unlocked', scope, async (chosen) => ({ id: await requestDelegation(chosen, false) })),
}
