import type { Address } from 'viem'
import { parse, quote } from '../../../core/action/parse.ts'
import { address } from '../../../core/action/primitives.ts'
import { invalidParams } from '../../../core/action/rpc-error.ts'
import { z } from '../../../core/action/zod.ts'
import {
  addSecret,
  deriveAccount,
  removeAccount,
  renameAccount,
  requireAccount,
  revealSecret,
} from '../../../keys/accounts.ts'
import { deviceAccounts, type NewKeyless, withKeyless } from '../../../keys/keyless-accounts.ts'
import { parseSecret, typedSecret } from '../../../keys/secret-input.ts'
import { changeVault } from '../../../keys/vault.ts'
import { forgetRemoved } from '../../../portfolio/last-known.ts'
import { findWatched } from '../../../portfolio/watched.ts'
import { read, type Writer, write } from '../../../storage/database.ts'
import { append } from '../../../storage/journal/journal.ts'
import { removeFromAgents } from '../../../storage/settings/agent-cleanup.ts'
import { displayName } from '../../../storage/settings/book.ts'
import { listChains } from '../../../storage/settings/chains.ts'
import { forgetGuards } from '../../../storage/settings/guards.ts'
import { selectedAccount, selectedChain, setPreferences } from '../../../storage/settings/preferences.ts'
import { listAccounts, requireVault } from '../../../storage/vault.ts'
import { command, guarded, noParams, query } from '../message.ts'

const index = z
  .int()
  .min(0)
  .max(2 ** 31 - 1)

const recordAdded = (writer: Writer, added: Address) => append(writer, { event: 'account_added', account: added })

function addWithoutKeys(added: NewKeyless[]): Promise<Address[]> {
  const result = added.map((each) => each.address)
  return changeVault(
    async (vault) => ({ vault: withKeyless(vault, added), result }),
    async (writer) => {
      for (const { address, signer } of added)
        await append(writer, { event: 'account_added', account: address, signer: signer.kind })
    },
  )
}

export const watchedText = z.string().max(512)

/** An account that was found by its ENS name is named after it, if that is a name that an account may have. */
export async function watchedAccount(text: string, name?: string): Promise<NewKeyless> {
  const [chain, chains, accounts] = await read((reader) =>
    Promise.all([selectedChain(reader), listChains(reader), listAccounts(reader)]),
  )
  const { address, ens } = await findWatched(text, chain, chains)
  const chosen = name?.trim() ? parse(displayName, name, 'Name') : displayName.safeParse(ens).data
  if (name?.trim() && accounts.some((each) => each.name === chosen && each.address !== address))
    throw invalidParams(`Another account is already called ${quote(name.trim())}.`)
  return { address, name: chosen, signer: { kind: 'watch' } }
}

/** Removes the account from every site and agent, so that adding it again does not silently restore their access. */
async function revokeAccountAccess(writer: Writer, removed: Address): Promise<void> {
  const sites = writer.objectStore('sites')
  for (const site of await sites.getAll()) {
    const accounts = site.accounts.filter((account) => account !== removed)
    await sites.put({ ...site, accounts, connectedAt: accounts.length > 0 ? site.connectedAt : undefined })
  }
  await removeFromAgents(writer, (granted) => granted === removed)
  await forgetGuards(writer, ({ account }) => account === removed)
  await append(writer, { event: 'account_removed', account: removed })
}

export const accountMessages = {
  'accounts.list': query('unlocked', noParams, () =>
    read(async (reader) => ({
      accounts: await listAccounts(reader),
      selected: (await selectedAccount(reader))?.address,
    })),
  ),
  'accounts.derive': guarded(
    'unlocked',
    z.strictObject({ secret: z.string().optional(), index: index.optional() }),
    async (wanted, passkeyKey) => ({
      address: await changeVault(deriveAccount(wanted, passkeyKey), recordAdded),
    }),
  ),
  'accounts.select': command('unlocked', z.strictObject({ address }), async (chosen) => {
    requireAccount(await read(requireVault), chosen.address)
    await setPreferences({ account: chosen.address })
  }),
  'accounts.import': guarded('unlocked', z.strictObject({ secret: typedSecret }), async ({ secret }) => ({
    address: await changeVault(addSecret(await parseSecret(secret)), recordAdded),
  })),
  'accounts.addDevice': guarded('unlocked', z.strictObject({ accounts: deviceAccounts }), async ({ accounts }) => ({
    addresses: await addWithoutKeys(accounts),
  })),
  'accounts.watch': guarded(
    'unlocked',
    z.strictObject({ text: watchedText, name: z.string().optional() }),
    async ({ text, name }) => {
      const account = await watchedAccount(text, name)
      await addWithoutKeys([account])
      return { address: account.address }
    },
  ),
  'accounts.rename': guarded(
    'unlocked',
    z.strictObject({ address, name: z.string(), was: z.string().optional() }),
    (chosen) => changeVault(renameAccount(chosen.address, parse(displayName, chosen.name, 'Name'), chosen.was)),
  ),
  'accounts.remove': guarded('password', z.strictObject({ address }), (chosen) =>
    changeVault(removeAccount(chosen.address), (writer) => revokeAccountAccess(writer, chosen.address)).finally(
      forgetRemoved,
    ),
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
