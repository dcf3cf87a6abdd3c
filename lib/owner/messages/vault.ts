import type { Hex } from 'viem'
import { z } from '../../action/zod.ts'
import { preferences } from '../../settings/preferences.ts'
import { read } from '../../store/database.ts'
import { createVault, newPhrase } from '../../vault/accounts.ts'
import { lock, unlockWith, vaultStatus, verifyPassword } from '../../vault/lock.ts'
import type { Secret } from '../../vault/secrets.ts'
import { parseKey, parsePhrase } from '../../vault/typed-secret.ts'
import { command, nothing, query } from '../message.ts'

const newPassword = z.string().min(8, 'must be at least 8 characters')

const typedSecret = z.discriminatedUnion('kind', [
  z.strictObject({ kind: z.literal('phrase'), phrase: z.string().max(4096) }),
  z.strictObject({ kind: z.literal('key'), key: z.string().max(4096) }),
])

function toSecret(typed: z.output<typeof typedSecret>): Secret {
  return typed.kind === 'key'
    ? { kind: 'key', key: parseKey(typed.key) }
    : { kind: 'phrase', phrase: parsePhrase(typed.phrase) }
}

const unlock = async (key: Hex) => unlockWith(key, (await read(preferences.get)).autoLockMinutes)

export const vaultMessages = {
  'vault.status': query('none', nothing, vaultStatus),
  'vault.newPhrase': query('none', nothing, () => ({ phrase: newPhrase() })),
  'vault.create': command(
    'none',
    z.strictObject({ password: newPassword, secret: typedSecret }),
    async ({ password, secret }) => unlock(await createVault(password, toSecret(secret))),
  ),
  'vault.unlock': command('none', z.strictObject({ password: z.string() }), async ({ password }) =>
    unlock(await verifyPassword(password)),
  ),
  'vault.lock': command('none', nothing, lock),
}
