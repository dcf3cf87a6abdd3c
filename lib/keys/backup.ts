import type { Hex } from 'viem'
import { invalidParams } from '../core/action/rpc-error.ts'
import { withoutSecrets } from '../core/policy/document.ts'
import { type Reader, read, type Writer, write } from '../storage/database.ts'
import { append, type NewEntry } from '../storage/journal/journal.ts'
import { listBook } from '../storage/settings/book.ts'
import { listChains, putChains } from '../storage/settings/chains.ts'
import { commit } from '../storage/settings/commit.ts'
import { setAside, setAsideUnreadable } from '../storage/settings/damaged.ts'
import { chainsVersion } from '../storage/settings/default-chains.ts'
import { guards, setGuard } from '../storage/settings/guards.ts'
import { listImportedDecoders, putRestoredDecoders } from '../storage/settings/imported-decoders.ts'
import { nftChoices } from '../storage/settings/nfts.ts'
import { lastPolicy, loadPolicy, putPolicy, quorumsToReplace } from '../storage/settings/policy.ts'
import { changesBetween } from '../storage/settings/policy-assets.ts'
import { preferences } from '../storage/settings/preferences.ts'
import { ownTokens } from '../storage/settings/tokens.ts'
import { markApprovalsUsed, usedApprovals } from '../storage/settings/used-approvals.ts'
import { loadVault, passkeyState, putVault, type Vault } from '../storage/vault.ts'
import { type Backup, backupSchema } from './backup-contents.ts'
import { encryptBackup, newerBackup, openBackup } from './backup-file.ts'
import { type Difference, mergeSettings, readHistory, settingsDifferences } from './backup-merge.ts'
import { storedConfirmation } from './confirmed-settings.ts'
import { withVault } from './vault.ts'
import { accountDifferences, gainedAccounts, mergeVault } from './vault-merge.ts'

async function collectBackup(reader: Reader, vault: Vault): Promise<Backup> {
  const decoders = await listImportedDecoders(reader)
  const { choices } = await nftChoices.get(reader)
  return {
    createdAt: new Date().toISOString(),
    vault,
    confirmed: await storedConfirmation(reader),
    usedApprovals: await usedApprovals(reader),
    chains: await listChains(reader),
    chainsVersion,
    policy: await loadPolicy(reader),
    preferences: await preferences.get(reader),
    tokens: (await ownTokens.get(reader)).chains,
    nfts: choices.length > 0 ? choices : undefined,
    guards: (await guards.get(reader)).guarded,
    book: await listBook(reader),
    lessons: decoders.flatMap(({ group, decoder }) => (decoder ? [{ group, lesson: decoder }] : [])),
    sites: await reader.objectStore('sites').getAll(),
    deployments: await reader.objectStore('deployments').getAll(),
    familiar: await reader.objectStore('familiar').getAll(),
    grants: await reader.objectStore('grants').getAll(),
  }
}

/** Returns the text of an encrypted backup file. */
export function createBackup(): Promise<string> {
  return withVault(async (vault, passwordKey) => {
    // The contents are validated here, so that the wallet never writes a backup that it would refuse to restore.
    const backup = backupSchema.parse(await read((reader) => collectBackup(reader, vault)))
    const text = await encryptBackup(vault.password, passwordKey, backup)
    await write((writer) => append(writer, { event: 'backup_created' }))
    return text
  })
}

/** If the backup's policy would loosen the `approvers` rule, the wallet's current policy takes its place. */
async function readBackup(text: string, password: string) {
  const { key, contents } = await openBackup(text, password)
  // Decryption has authenticated the contents, so a shape that does not parse must come from a newer version.
  const { data: backup } = backupSchema.safeParse(contents)
  if (!backup) throw newerBackup()
  const isPolicyKept = (await read((reader) => quorumsToReplace(reader, backup.policy))).length > 0
  return { key, backup: isPolicyKept ? { ...backup, policy: await read(lastPolicy) } : backup, isPolicyKept }
}

/** Adds what the wallet learnt from past requests. The owner never removes any of it. */
async function restorePast(writer: Writer, backup: Backup): Promise<void> {
  await markApprovalsUsed(writer, backup.usedApprovals)
  await Promise.all([
    ...backup.deployments.map((row) => writer.objectStore('deployments').put(row)),
    ...backup.familiar.map((row) => writer.objectStore('familiar').put(row)),
    ...backup.grants.map((grant) => writer.objectStore('grants').put(grant)),
  ])
}

/** For a new profile. Its default chains are dropped, because the owner may have removed them before the backup. */
async function replaceSettings(writer: Writer, backup: Backup): Promise<void> {
  await setAsideUnreadable(writer)
  await preferences.put(writer, backup.preferences)
  await putPolicy(writer, backup.policy)
  await putChains(writer, backup.chains)
  await ownTokens.put(writer, { version: 1, chains: backup.tokens })
  if (backup.nfts) await nftChoices.put(writer, { version: 1, choices: backup.nfts })
  for (const scope of backup.guards) await setGuard(writer, scope, true)
  await putRestoredDecoders(writer, backup.lessons)
  await Promise.all([
    ...backup.book.map((entry) => writer.objectStore('book').put(entry)),
    ...backup.sites.map((site) => writer.objectStore('sites').put(site)),
  ])
}

/** The entry has the policy that is in force afterwards, which the journal's verifier follows. */
function commitRestore(backup: Backup, vault: Vault, change: (writer: Writer) => Promise<void>) {
  const entry: NewEntry = { event: 'backup_restored', created_at: backup.createdAt, ...passkeyState(vault) }
  return commit(entry, async (writer) => {
    await change(writer)
    await putVault(writer, vault)
    await restorePast(writer, backup)
    entry.policy = withoutSecrets(await loadPolicy(writer))
    return 'all'
  })
}

/**
 * Restores over a missing or damaged vault. The backup's password becomes the wallet's, and its key is returned.
 * A damaged vault's settings may be intact, and newer than the backup's, so they are merged as a working wallet's are.
 */
export async function restoreBackup(text: string, password: string): Promise<Hex> {
  const { key, backup } = await readBackup(text, password)
  const wasTouched = await readHistory(backup, backup.vault)
  await commitRestore(backup, backup.vault, async (writer) => {
    const { state } = await loadVault(writer)
    if (state === 'present')
      throw invalidParams('This browser has a working wallet. Unlock it, and restore in Settings.')
    await setAside(writer, 'vault')
    if (backup.confirmed) await writer.objectStore('records').put(backup.confirmed, 'confirmed')
    if (state === 'absent') await replaceSettings(writer, backup)
    else await mergeSettings(writer, backup, backup.vault, wasTouched, ({ undoes }) => !undoes)
  })
  return key
}

/** What merging a backup into this wallet would change, and what it would leave unless the owner chooses otherwise. */
export async function previewBackup(text: string, password: string) {
  const { key, backup, isPolicyKept } = await readBackup(text, password)
  const { differences, accountsLeft } = await withVault(async (before, passwordKey) => {
    const { vault, result: accountsLeft } = await mergeVault(backup.vault, key, [])(before, passwordKey)
    const wasTouched = await readHistory(backup, before)
    const settings = await read((reader) => settingsDifferences(reader, backup, vault, wasTouched))
    return { differences: [...accountDifferences(before, vault, wasTouched), ...settings], accountsLeft }
  })
  const policyChanges = await changesBetween(withoutSecrets(await read(lastPolicy)), withoutSecrets(backup.policy))
  return { createdAt: backup.createdAt, differences, policyChanges, accountsLeft, isPolicyKept }
}

/**
 * Merges a backup into a working wallet, which keeps its password and all of its keys. `also` has the ids of the
 * differences that the owner wants restored although that undoes a removal or a change.
 */
export async function mergeBackup(text: string, password: string, also: string[] = []) {
  const { key, backup, isPolicyKept } = await readBackup(text, password)
  const ticked = new Set(also)
  const isChosen = ({ id, undoes }: Difference) => !undoes || ticked.has(id)
  return withVault(async (before, passwordKey) => {
    const wasTouched = await readHistory(backup, before)
    const whole = await mergeVault(backup.vault, key, [])(before, passwordKey)
    const withheld = accountDifferences(before, whole.vault, wasTouched).flatMap((each) =>
      isChosen(each) ? [] : (each.address ?? []),
    )
    const { vault, result: accountsLeft } = await mergeVault(backup.vault, key, withheld)(before, passwordKey)
    await commitRestore(backup, vault, (writer) => mergeSettings(writer, backup, vault, wasTouched, isChosen))
    return { accountsAdded: gainedAccounts(before, vault).length, accountsLeft, isPolicyKept }
  })
}
