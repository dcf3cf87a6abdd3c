import { z } from '../../action/zod.ts'
import { append } from '../../journal/journal.ts'
import { minutesToLock } from '../../settings/preferences.ts'
import { newPhrase } from '../../vault/accounts.ts'
import { changePassword, createVault } from '../../vault/change.ts'
import { lock, unlockWith, vaultStatus, verifyPassword } from '../../vault/lock.ts'
import { parseSecret, typedSecret } from '../../vault/typed-secret.ts'
import { command, guarded, nothing, query } from '../message.ts'

const withPassword = z.strictObject({ password: z.string() })

export const vaultMessages = {
  'vault.status': query('none', nothing, vaultStatus),
  'vault.newPhrase': query('none', nothing, () => ({ phrase: newPhrase() })),
  'vault.create': command('none', withPassword.extend({ secret: typedSecret }), async ({ password, secret }) =>
    unlockWith(await createVault(password, await parseSecret(secret)), await minutesToLock()),
  ),
  'vault.unlock': command('none', withPassword, async ({ password }) =>
    unlockWith(await verifyPassword(password), await minutesToLock()),
  ),
  'vault.lock': command('none', nothing, lock),
  'vault.changePassword': guarded('password', z.strictObject({ newPassword: z.string() }), async ({ newPassword }) =>
    changePassword(newPassword, await minutesToLock(), (writer) => append(writer, { event: 'password_changed' })),
  ),
}
