import type { Address } from 'viem'
import { address, chainId } from '../../core/action/primitives.ts'
import { z } from '../../core/action/zod.ts'
import type { Reader, Writer } from '../database.ts'
import { append } from '../journal/journal.ts'
import { storedRecord } from '../records.ts'
import { advanceVersion } from './commit.ts'

// The accounts that the owner has guarded. This is the owner's choice, and not what the chain says: if the two differ,
// an action that needs the guard is refused, and is never sent without it.

export type GuardScope = { chainId: number; account: Address }

export const guardScope = z.strictObject({ chainId, account: address })

export const guards = storedRecord(
  'guards',
  z.strictObject({ version: z.literal(1), guarded: z.array(guardScope) }),
  { version: 1, guarded: [] },
  'Reset them in Settings, under Backup, and turn the guard on again.',
)

export const isSameScope = (a: GuardScope) => (b: GuardScope) => a.chainId === b.chainId && a.account === b.account

export const hasGuard = async (reader: Reader, scope: GuardScope) =>
  (await guards.get(reader)).guarded.some(isSameScope(scope))

export const guardsIfReadable = async (reader: Reader) => (await guards.get(reader).catch(() => undefined))?.guarded

/** It advances the chain's policy version, so nothing that was bound before is signed under the other setting. */
export async function setGuard(writer: Writer, { chainId, account }: GuardScope, isOn: boolean): Promise<void> {
  const { guarded } = await guards.get(writer)
  const others = guarded.filter((each) => !isSameScope({ chainId, account })(each))
  const wasOn = others.length < guarded.length
  if (wasOn === isOn) return
  await guards.put(writer, { version: 1, guarded: isOn ? [...others, { chainId, account }] : others })
  await advanceVersion(writer, [chainId])
  await append(writer, { event: isOn ? 'guard_on' : 'guard_off', chain_id: chainId, account })
}

/** For accounts or chains that are removed. A damaged list stays as it is, for the owner to reset. */
export async function forgetGuards(writer: Writer, isGone: (scope: GuardScope) => boolean): Promise<void> {
  for (const scope of (await guardsIfReadable(writer))?.filter(isGone) ?? []) await setGuard(writer, scope, false)
}
