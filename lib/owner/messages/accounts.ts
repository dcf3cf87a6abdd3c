import type { Address } from 'viem'
import { parse } from '../../action/parse.ts'
import { address } from '../../action/primitives.ts'
import { z } from '../../action/zod.ts'
import { append } from '../../journal/journal.ts'
import { displayName } from '../../settings/book.ts'
import { selectedAccount, setPreferences } from '../../settings/preferences.ts'
import { withdrawFromAgents } from '../../settings/withdraw.ts'
import { read, type Writer, write } from '../../store/database.ts'
import {
  addSecret,
  deriveAccount,
  removeAccount,
  renameAccount,
  requireAccount,
  revealSecret,
} from '../../vault/accounts.ts'
import { changeVault } from '../../vault/change.ts'
import { listAccounts, requireVault } from '../../vault/record.ts'
import { parseSecret, typedSecret } from '../../vault/typed-secret.ts'
import { command, guarded, nothing, query } from '../message.ts'

const index = z
  .int()
  .min(0)
  .max(2 ** 31 - 1)

const noteAdded = (writer: Writer, added: Address) => append(writer, { event: 'account_added', account: added })

/** Else a site would see the account again, unasked, if it were ever added back. */
async function forgetAccount(writer: Writer, removed: Address): Promise<void> {
  const sites = writer.objectStore('sites')
  for (const site of await sites.getAll()) {
    const accounts = site.accounts.filter((account) => account !== removed)
    await sites.put({ ...site, accounts, connectedAt: accounts.length > 0 ? site.connectedAt : undefined })
  }
  await withdrawFromAgents(writer, (granted) => granted === removed)
  await append(writer, { event: 'account_removed', account: removed })
}

export const accountMessages = {
  'accounts.list': query('unlocked', nothing, () =>
    read(async (reader) => ({
      accounts: await listAccounts(reader),
      selected: (await selectedAccount(reader))?.address,
    })),
  ),
  'accounts.derive': guarded(
    'unlocked',
    z.strictObject({ secret: z.string().optional(), index: index.optional() }),
    async (wanted, passkeyKey) => ({ address: await changeVault(deriveAccount(wanted, passkeyKey), noteAdded) }),
  ),
  'accounts.select': command('unlocked', z.strictObject({ address }), async (chosen) => {
    requireAccount(await read(requireVault), chosen.address)
    await setPreferences({ account: chosen.address })
  }),
  'accounts.import': guarded('unlocked', z.strictObject({ secret: typedSecret }), async ({ secret }) => ({
    address: await changeVault(addSecret(await parseSecret(secret)), noteAdded),
  })),
  'accounts.rename': guarded('unlocked', z.strictObject({ address, name: z.string() }), (chosen) =>
    changeVault(renameAccount(chosen.address, parse(displayName, chosen.name, 'Name'))),
  ),
  'accounts.remove': guarded('password', z.strictObject({ address }), (chosen) =>
    changeVault(removeAccount(chosen.address), (writer) => forgetAccount(writer, chosen.address)),
  ),
  'accounts.reveal': guarded(
    'password',
    z.strictObject({ address, what: z.enum(['phrase', 'key']) }),
    async (chosen, passkeyKey) => {
      const secret = await revealSecret(chosen.address, chosen.what, passkeyKey)
      await write((writer) => append(writer, { event: 'secret_revealed', account: chosen.address, kind: secret.kind }))
      return secret
    },
  ),
}
