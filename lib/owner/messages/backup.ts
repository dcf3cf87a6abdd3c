import { z } from '../../action/zod.ts'
import { createBackup, mergeBackup, restoreBackup } from '../../settings/backup.ts'
import { listDamagedVaults } from '../../settings/damaged.ts'
import { minutesToLock } from '../../settings/preferences.ts'
import { listUnreadable, resetUnreadable } from '../../settings/reset.ts'
import { read } from '../../store/database.ts'
import { unlockWith } from '../../vault/lock.ts'
import { command, guarded, nothing, query } from '../message.ts'

/** `password` is the file's own, which need not be the wallet's. */
const backupFile = z.strictObject({ file: z.string(), password: z.string() })

export const backupMessages = {
  'backup.create': guarded('password', nothing, async () => ({ file: await createBackup() })),
  // Needs no authority because it refuses wherever there is a vault that a password could open.
  'backup.restore': command('none', backupFile, async ({ file, password }) =>
    unlockWith(await restoreBackup(file, password), await minutesToLock()),
  ),
  'backup.merge': guarded('password', backupFile, ({ file, password }) => mergeBackup(file, password)),
  'backup.damage': query('unlocked', nothing, () =>
    read(async (reader) => ({
      vaultsAside: (await listDamagedVaults(reader)).length,
      unreadable: await listUnreadable(reader),
    })),
  ),
  'backup.resetUnreadable': guarded('password', nothing, resetUnreadable),
  'backup.exportDamaged': guarded('password', nothing, async () => ({
    file: JSON.stringify(await read(listDamagedVaults), null, 2),
  })),
}
