import { address } from '../../action/primitives.ts'
import { invalidParams } from '../../action/rpc-error.ts'
import { z } from '../../action/zod.ts'
import { selectedAccount, setPreferences } from '../../settings/preferences.ts'
import { read } from '../../store/database.ts'
import { deriveAccount } from '../../vault/accounts.ts'
import { listAccounts } from '../../vault/record.ts'
import { command, nothing, query } from '../message.ts'

const index = z
  .int()
  .min(0)
  .max(2 ** 31 - 1)

export const accountMessages = {
  'accounts.list': query('unlocked', nothing, () =>
    read(async (reader) => ({
      accounts: await listAccounts(reader),
      selected: (await selectedAccount(reader))?.address,
    })),
  ),
  'accounts.derive': command(
    'unlocked',
    z.strictObject({ secret: z.string().optional(), index: index.optional() }),
    async (wanted) => ({ address: await deriveAccount(wanted) }),
  ),
  'accounts.select': command('unlocked', z.strictObject({ address }), async (chosen) => {
    if (!(await read(listAccounts)).some((account) => account.address === chosen.address)) {
      throw invalidParams(`${chosen.address} is not an account of this wallet.`)
    }
    await setPreferences({ account: chosen.address })
  }),
}
