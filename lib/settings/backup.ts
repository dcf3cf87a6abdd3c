import type { Hex } from 'viem'
import { assetSchema } from '../action/asset.ts'
import { address, chainId } from '../action/primitives.ts'
import { invalidParams } from '../action/rpc-error.ts'
import { z } from '../action/zod.ts'
import { lessonSchema } from '../decode/lessons/lesson.ts'
import { append } from '../journal/journal.ts'
import { policySchema, withoutSecrets } from '../policy/document.ts'
import { type Reader, read, type Writer, write } from '../store/database.ts'
import { mergeVault } from '../vault/accounts.ts'
import { newerBackup, openBackup, sealBackup } from '../vault/backup-file.ts'
import { withVault } from '../vault/change.ts'
import { passkeyState } from '../vault/protection.ts'
import { loadVault, putVault, type Vault, vaultSchema } from '../vault/record.ts'
import { bookEntry, listBook } from './book.ts'
import { chainList, listChains, maxChains, putChains } from './chains.ts'
import { commit } from './commit.ts'
import { confirmedSchema, storedConfirmation } from './confirmed.ts'
import { setAside } from './damaged.ts'
import { listLessons, putLessons } from './lessons.ts'
import { demandsToReplace, lastPolicy, loadPolicy, putPolicy } from './policy.ts'
import { preferences, preferencesSchema } from './preferences.ts'
import { setAsideUnreadable } from './reset.ts'
import { originSchema } from './sites.ts'
import { ownTokens } from './tokens.ts'
import { markApprovalsUsed, usedApprovals, usedSchema } from './used-approvals.ts'

const backupSchema = z.strictObject({
  createdAt: z.iso.datetime(),
  vault: vaultSchema,
  confirmed: confirmedSchema.optional(),
  usedApprovals: usedSchema,
  chains: chainList,
  policy: policySchema,
  preferences: preferencesSchema,
  tokens: z.record(z.string(), z.array(address)),
  book: z.array(bookEntry),
  lessons: z.array(z.object({ group: z.string(), lesson: lessonSchema })),
  sites: z.array(
    z.object({ origin: originSchema, accounts: z.array(address), chainId, connectedAt: z.number().optional() }),
  ),
  deployments: z.array(z.object({ chainId, address, name: z.string(), artifact: z.string().optional() })),
  familiar: z.array(z.object({ address })),
  grants: z.array(z.object({ chainId, account: address, asset: assetSchema, spender: address, grantedAt: z.number() })),
})

type Backup = z.output<typeof backupSchema>

async function gather(reader: Reader, vault: Vault): Promise<Backup> {
  return {
    createdAt: new Date().toISOString(),
    vault,
    confirmed: await storedConfirmation(reader),
    usedApprovals: await usedApprovals(reader),
    chains: await listChains(reader),
    policy: await loadPolicy(reader),
    preferences: await preferences.get(reader),
    tokens: (await ownTokens.get(reader)).chains,
    book: await listBook(reader),
    lessons: (await listLessons(reader)).flatMap(({ group, lesson }) => (lesson ? [{ group, lesson }] : [])),
    sites: await reader.objectStore('sites').getAll(),
    deployments: await reader.objectStore('deployments').getAll(),
    familiar: await reader.objectStore('familiar').getAll(),
    grants: await reader.objectStore('grants').getAll(),
  }
}

/** The text of the file. */
export function createBackup(): Promise<string> {
  return withVault(async (vault, passwordKey) => {
    // Parsed now, so that no file is made that would be refused on the day that it is needed.
    const backup = backupSchema.parse(await read((reader) => gather(reader, vault)))
    const text = await sealBackup(vault.password, passwordKey, backup)
    await write((writer) => append(writer, { event: 'backup_created' }))
    return text
  })
}

/** The wallet's own policy is kept where the backup's would loosen `approvers`. */
async function readBackup(
  text: string,
  password: string,
): Promise<{ key: Hex; backup: Backup; isPolicyKept: boolean }> {
  const { key, contents } = await openBackup(text, password)
  // The cipher has shown that the contents are as they were written, so a shape unknown here is a later one.
  const { data: backup } = backupSchema.safeParse(contents)
  if (!backup) throw newerBackup()
  const isPolicyKept = (await read((reader) => demandsToReplace(reader, backup.policy))).length > 0
  return { key, backup: isPolicyKept ? { ...backup, policy: await read(lastPolicy) } : backup, isPolicyKept }
}

async function restoreChains(writer: Writer, restored: Backup['chains'], held: Backup['chains']): Promise<void> {
  const kept = held.filter(({ id }) => !restored.some((chain) => chain.id === id))
  if (restored.length + kept.length > maxChains) {
    throw invalidParams(`With this backup there would be over ${maxChains} chains. Remove some, then try again.`)
  }
  await putChains(writer, [...restored, ...kept])
}

async function restoreTokens(writer: Writer, restored: Backup['tokens']): Promise<void> {
  const held = (await ownTokens.get(writer)).chains
  const joined = Object.entries(restored).map(([id, tokens]) => [id, [...new Set([...tokens, ...(held[id] ?? [])])]])
  await ownTokens.put(writer, { version: 1, chains: { ...held, ...Object.fromEntries(joined) } })
}

/** Where both have an entry, the backup's is taken. What only the wallet has, it keeps. */
async function restoreSettings(writer: Writer, backup: Backup, isFresh: boolean): Promise<void> {
  // A fresh profile has only the default chains, and the owner may have removed those on purpose.
  const heldChains = isFresh ? [] : await listChains(writer).catch(() => [])
  await setAsideUnreadable(writer)
  await preferences.put(writer, backup.preferences)
  await putPolicy(writer, backup.policy)
  await restoreChains(writer, backup.chains, heldChains)
  await restoreTokens(writer, backup.tokens)
  await markApprovalsUsed(writer, backup.usedApprovals)
  await Promise.all([
    ...backup.book.map((entry) => writer.objectStore('book').put(entry)),
    ...backup.lessons.map(({ group, lesson }) => putLessons(writer, [lesson], group)),
    ...backup.sites.map((site) => writer.objectStore('sites').put(site)),
    ...backup.deployments.map((row) => writer.objectStore('deployments').put(row)),
    ...backup.familiar.map((row) => writer.objectStore('familiar').put(row)),
    ...backup.grants.map((grant) => writer.objectStore('grants').put(grant)),
  ])
}

function commitRestore(
  { createdAt, policy }: Backup,
  vault: Vault,
  change: (writer: Writer) => Promise<void>,
): Promise<void> {
  return commit(
    { event: 'backup_restored', created_at: createdAt, policy: withoutSecrets(policy), ...passkeyState(vault) },
    async (writer) => {
      await change(writer)
      return 'all'
    },
  )
}

/** For a profile with no vault, or a damaged one. Returns the key of the backup's password, now the wallet's. */
export async function restoreBackup(text: string, password: string): Promise<Hex> {
  const { key, backup } = await readBackup(text, password)
  await commitRestore(backup, backup.vault, async (writer) => {
    const { state } = await loadVault(writer)
    if (state === 'present')
      throw invalidParams('This browser has a working wallet. Unlock it, and restore in Settings.')
    await setAside(writer, 'vault')
    await putVault(writer, backup.vault)
    if (backup.confirmed) await writer.objectStore('records').put(backup.confirmed, 'confirmed')
    await restoreSettings(writer, backup, state === 'absent')
  })
  return key
}

/** For a working wallet, which keeps its password and every key. */
export async function mergeBackup(text: string, password: string) {
  const { key, backup, isPolicyKept } = await readBackup(text, password)
  return withVault(async (before, passwordKey) => {
    const { vault, result } = await mergeVault(backup.vault, key)(before, passwordKey)
    await commitRestore(backup, vault, async (writer) => {
      await putVault(writer, vault)
      await restoreSettings(writer, backup, false)
    })
    return { accountsAdded: result.added, accountsLeft: result.left, isPolicyKept }
  })
}
