import { invalidParams } from '../../../core/action/rpc-error.ts'
import { z } from '../../../core/action/zod.ts'
import { newPhrase } from '../../../keys/accounts.ts'
import { createBackup, mergeBackup, previewBackup, restoreBackup } from '../../../keys/backup.ts'
import { deviceAccounts } from '../../../keys/keyless-accounts.ts'
import { lock, unlockWith, vaultStatus, verifyPassword } from '../../../keys/lock.ts'
import { parseSecret, typedSecret } from '../../../keys/secret-input.ts'
import { changePassword, createVault } from '../../../keys/vault.ts'
import { extensionVersion } from '../../../platform/runtime.ts'
import { forgetRemoved } from '../../../portfolio/last-known.ts'
import { read } from '../../../storage/database.ts'
import { append } from '../../../storage/journal/journal.ts'
import { listDamagedVaults, listUnreadable, resetUnreadable } from '../../../storage/settings/damaged.ts'
import { minutesToLock } from '../../../storage/settings/preferences.ts'
import { listAccounts } from '../../../storage/vault.ts'
import { command, guarded, noParams, query } from '../message.ts'
import { watchedAccount, watchedText } from './accounts.ts'

/** `password` decrypts the backup file, and may differ from the wallet's password. */
const backupFile = z.strictObject({ file: z.string(), password: z.string() })

const withPassword = z.strictObject({ password: z.string() })

/** A wallet starts with a secret, with accounts of a device, or with an account to watch. */
const firstAccounts = z.strictObject({ secret: typedSecret, device: deviceAccounts, watch: watchedText }).partial()
const newVault = firstAccounts.extend(withPassword.shape)

async function sourceOf({ secret, device, watch }: z.output<typeof firstAccounts>) {
  if ([secret, device, watch].filter((each) => each !== undefined).length !== 1)
    throw invalidParams('A new wallet needs exactly one of secret, device and watch.')
  return secret ? parseSecret(secret) : (device ?? [await watchedAccount(watch ?? '')])
}

export const vaultMessages = {
  'wallet.version': query('none', noParams, extensionVersion),
  'vault.status': query('none', noParams, vaultStatus),
  /** The unlock screen needs it too, to say how this wallet's accounts come back. */
  'vault.signerKinds': query('none', noParams, async () => [
    ...new Set((await read(listAccounts)).map(({ signer }) => signer.kind)),
  ]),
  'vault.newPhrase': query('none', noParams, () => ({ phrase: newPhrase() })),
  'vault.create': command('none', newVault, async ({ password, ...first }) =>
    unlockWith(await createVault(password, await sourceOf(first)), await minutesToLock()).finally(forgetRemoved),
  ),
  'vault.unlock': command('none', withPassword, async ({ password }) =>
    unlockWith(await verifyPassword(password), await minutesToLock()),
  ),
  'vault.lock': command('none', noParams, lock),
  /** Says that the owner is at work in a page. Like every command, it postpones the auto-lock. */
  'vault.touch': command('unlocked', noParams, () => undefined),
  'vault.changePassword': guarded('password', z.strictObject({ newPassword: z.string() }), async ({ newPassword }) =>
    changePassword(newPassword, await minutesToLock(), (writer) => append(writer, { event: 'password_changed' })),
  ),

  'backup.create': guarded('password', noParams, async () => ({ file: await createBackup() })),
  // Restoring needs no password of the wallet's, because it is refused if a readable vault exists.
  'backup.restore': command('none', backupFile, async ({ file, password }) =>
    unlockWith(await restoreBackup(file, password), await minutesToLock()).finally(forgetRemoved),
  ),
  'backup.preview': command('unlocked', backupFile, ({ file, password }) => previewBackup(file, password)),
  'backup.merge': guarded(
    'password',
    backupFile.extend({ also: z.array(z.string()).optional() }),
    ({ file, password, also }) => mergeBackup(file, password, also),
  ),
  'backup.damage': query('unlocked', noParams, () =>
    read(async (reader) => ({
      vaultsAside: (await listDamagedVaults(reader)).length,
      unreadable: await listUnreadable(reader),
    })),
  ),
  'backup.resetUnreadable': guarded('password', noParams, resetUnreadable),
  'backup.exportDamaged': guarded('password', noParams, async () => ({
    file: JSON.stringify(await read(listDamagedVaults), null, 2),
  })),
}
