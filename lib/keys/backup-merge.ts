import type { Address } from 'viem'
import { memoize } from '../chain/rpc/memoize.ts'
import { contractOf } from '../core/action/asset.ts'
import { stringify } from '../core/action/json.ts'
import { invalidParams } from '../core/action/rpc-error.ts'
import { titleOf } from '../core/decode/imported/summary.ts'
import type { Reader, Writer } from '../storage/database.ts'
import { settingsEntries } from '../storage/journal/groups.ts'
import { listBook } from '../storage/settings/book.ts'
import { listChains, maxChains, putChains } from '../storage/settings/chains.ts'
import { listUnreadable, setAsideUnreadable } from '../storage/settings/damaged.ts'
import { defaultChains } from '../storage/settings/default-chains.ts'
import { guardsIfReadable, isSameScope, setGuard } from '../storage/settings/guards.ts'
import {
  digestOf,
  idOf,
  isVersionOf,
  listImportedDecoders,
  putRestoredDecoders,
} from '../storage/settings/imported-decoders.ts'
import { type NftChoice, nftChoices, subjectOf } from '../storage/settings/nfts.ts'
import { policyIfReadable, putPolicy } from '../storage/settings/policy.ts'
import { latestVersion } from '../storage/settings/policy-history.ts'
import { defaultPreferences, preferences } from '../storage/settings/preferences.ts'
import { ownTokens } from '../storage/settings/tokens.ts'
import { isWatched, type Vault } from '../storage/vault.ts'
import type { Backup } from './backup-contents.ts'

// A backup fills in what a working wallet lacks. What the owner has removed or set there comes back only by choice.

/** One thing that the backup has, and the wallet has not or has otherwise. */
export type Difference = {
  id: string
  kind: 'Account' | 'Policy' | 'Chain' | 'Site' | 'Address book' | 'Decoder' | 'Token' | 'NFT' | 'Preference' | 'Guard'
  name: string
  address?: Address
  /** How the backup has it, and how the wallet has it now. */
  theirs?: string
  ours?: string
  /** What the owner did in this wallet, which restoring this would undo. */
  undoes?: 'removal' | 'change'
}

/** The backup's settings, as far as they are to be restored. */
type Restorable = Pick<Backup, 'chains' | 'book' | 'sites' | 'lessons'> & {
  nfts: NftChoice[]
  policy: Backup['policy'][]
  guards: Backup['guards'][]
  tokens: { chainId: string; token: Address }[]
  preferences: Partial<Backup['preferences']>[]
}

type Plan = { [Part in keyof Restorable]: (Difference & { value: Restorable[Part][number] })[] }

/** Whether the owner has set or removed the thing with this id in this wallet. */
export type WasTouched = (id: string) => boolean

const isSame = (one: unknown, other: unknown) => stringify(one) === stringify(other)

const idsOf = ({ id, secrets }: Vault) => secrets.map((secret) => secret.id).concat(id ?? [])

/**
 * Reads from the journal what the owner has touched. If this wallet once held all that the backup holds, because it
 * made that backup or was restored from a later one, then every difference is the owner's doing.
 */
export async function readHistory(backup: Backup, vault: Vault): Promise<WasTouched> {
  const madeAt = Date.parse(backup.createdAt)
  const isSameWallet = idsOf(backup.vault).some((id) => idsOf(vault).includes(id))
  const touched = new Set<string>()
  for await (const entry of settingsEntries()) {
    const { event, at, created_at, requester, chain_id, account, chain_ids = [], entries = [], lessons = [] } = entry
    const msLater = Date.parse(at) - madeAt
    if (event === 'backup_created' && msLater >= 0 && msLater < 60_000) return () => true
    if (isSameWallet && created_at && Date.parse(created_at) >= madeAt) return () => true
    if (event === 'account_removed') touched.add(`account ${account}`)
    if (event === 'site_accounts') touched.add(`site ${requester}`)
    if (event === 'guard_off') touched.add(`guard ${chain_id} ${account}`)
    if (event === 'chains_changed') for (const id of chain_ids) touched.add(`chain ${id}`)
    for (const { chain_id, address } of entries) touched.add(`book ${chain_id} ${address}`)
    for (const { id, digest } of lessons) touched.add(`decoder ${id}`).add(`decoder ${digest}`)
  }
  return (id) => touched.has(id)
}

/** Only hosts are shown, because the rest of an RPC's URL may hold an API key. */
function describeChain({ name, currency, rpcUrls }: Backup['chains'][number]): string {
  const hosts = rpcUrls
    .map((url) => new URL(url))
    .map(({ host, pathname, search }) => (pathname + search === '/' ? host : `${host}/…`))
  return `${name} (${currency.symbol}), through ${hosts.join(', ')}`
}

/** A record that cannot be read counts as empty, and as never touched. */
async function planMerge(reader: Reader, backup: Backup, { accounts }: Vault, wasTouched: WasTouched) {
  const [unreadable, policy, policyNumber, chains, tokens, preferred, book, sites, decoders, guarded, nfts] =
    await Promise.all([
      listUnreadable(reader),
      policyIfReadable(reader),
      latestVersion(reader),
      listChains(reader).catch(() => []),
      ownTokens.get(reader).catch(() => undefined),
      preferences.get(reader).catch(() => undefined),
      listBook(reader),
      reader.objectStore('sites').getAll(),
      listImportedDecoders(reader),
      guardsIfReadable(reader),
      nftChoices.get(reader).catch(() => undefined),
    ])
  const undoes = (isHeld: unknown, isTouched: boolean) => (isHeld ? 'change' : isTouched ? 'removal' : undefined)
  const onChain = memoize(
    (id: number) => `on ${[...chains, ...backup.chains].find((chain) => chain.id === id)?.name ?? `chain ${id}`}`,
  )
  const nameOf = (account: Address) => accounts.find(({ address }) => address === account)?.name ?? account
  const seeing = (shared: Address[]) => `Sees ${shared.map(nameOf).join(', ')}`
  const entries = new Map(book.map((entry) => [`book ${entry.chain_id} ${entry.address}`, entry]))
  const chosenNfts = new Map(nfts?.choices.map((each) => [subjectOf(each), each.choice]))
  const imported = decoders.flatMap(({ decoder }) => decoder ?? [])
  const importedIds = new Set(imported.map(idOf))
  const preference = (
    key: 'autoLockMinutes' | 'sourcify' | 'lookUps' | 'prices' | 'allChains',
    name: string,
    show: (value: unknown) => string,
  ): Plan['preferences'] => {
    const [id, ours, theirs] = [`preference ${key}`, preferred?.[key], backup.preferences[key]]
    if (ours === theirs || (key !== 'sourcify' && theirs === undefined)) return []
    if ((key === 'prices' || key === 'allChains') && show(ours) === show(theirs)) return []
    // The owner may have gone back to the default, so a longer time to lock is never restored unasked.
    const isLonger = key === 'autoLockMinutes' && Number(theirs) > Number(ours)
    // Nor does a backup make this wallet contact a server, or another server, unasked.
    const reachesServer = key === 'sourcify' || (key === 'lookUps' && theirs === true)
    const isSet = reachesServer || (preferred && (wasTouched(id) || isLonger || ours !== defaultPreferences[key]))
    return [
      {
        id,
        kind: 'Preference',
        name,
        theirs: show(theirs),
        ours: preferred && show(ours),
        undoes: undoes(isSet, false),
        value: { [key]: theirs },
      },
    ]
  }

  const signing = accounts.filter((each) => !isWatched(each))
  const theirGuards = backup.guards.filter(({ account }) => signing.some(({ address }) => address === account))

  const plan: Plan = {
    policy: isSame(policy, backup.policy)
      ? []
      : [
          {
            id: 'policy',
            kind: 'Policy',
            name: "The backup's policy",
            undoes: undoes(policy && policyNumber > 1, false),
            value: backup.policy,
          },
        ],
    chains: backup.chains.flatMap((value) => {
      const [id, held] = [`chain ${value.id}`, chains.find((chain) => chain.id === value.id)]
      if (isSame(held, value)) return []
      const isTouched = wasTouched(id) && !unreadable.includes('chains')
      const isOwn = held && (isTouched || !defaultChains.some((bundled) => isSame(bundled, held)))
      const sides = { theirs: describeChain(value), ours: held && describeChain(held) }
      return { id, kind: 'Chain', name: value.name, ...sides, undoes: undoes(isOwn, isTouched), value }
    }),
    sites: backup.sites.flatMap((value) => {
      const [id, held] = [
        `site ${value.origin}`,
        sites.find((site) => site.origin === value.origin && site.accounts.length > 0),
      ]
      // An account that stays removed must not be shown to the site if it is imported again later.
      const shared = value.accounts.filter((address) => accounts.some((account) => account.address === address))
      if (shared.every((address) => held?.accounts.includes(address))) return []
      const sides = { theirs: seeing(shared), ours: held && seeing(held.accounts) }
      return {
        id,
        kind: 'Site',
        name: value.origin,
        ...sides,
        undoes: undoes(held, wasTouched(id)),
        value: { ...value, accounts: shared },
      }
    }),
    book: backup.book.flatMap((value) => {
      const { chain_id, address, name } = value
      const id = `book ${chain_id} ${address}`
      const held = entries.get(id)
      if (held?.name === name && held.payments_only === value.payments_only) return []
      const use = ({ payments_only }: typeof value) =>
        payments_only ? ', for payments only' : held?.payments_only ? ', for calls and allowances too' : ''
      const theirs = `${held ? name : 'Named'} ${onChain(chain_id)}${use(value)}`
      const sides = { theirs, ours: held && held.name + use(held) }
      return { id, kind: 'Address book', name, address, ...sides, undoes: undoes(held, wasTouched(id)), value }
    }),
    lessons: backup.lessons.flatMap((value) => {
      const { lesson } = value
      if (importedIds.has(idOf(lesson))) return []
      const [id, isHeld] = [`decoder ${idOf(lesson)}`, imported.some((held) => isVersionOf(held, lesson))]
      const isTouched = wasTouched(id) || wasTouched(`decoder ${digestOf(lesson)}`)
      return { id, kind: 'Decoder', name: titleOf(lesson), undoes: undoes(isHeld, isTouched), value }
    }),
    tokens: Object.entries(backup.tokens).flatMap(([chainId, listed]) =>
      listed
        .filter((token) => !tokens?.chains[chainId]?.includes(token))
        .map((token) => {
          const [id, name] = [`token ${chainId} ${token}`, `A token ${onChain(Number(chainId))}`]
          const isTouched = tokens !== undefined && wasTouched(id)
          return {
            id,
            kind: 'Token',
            name,
            address: token,
            undoes: undoes(false, isTouched),
            value: { chainId, token },
          }
        }),
    ),
    nfts: (backup.nfts ?? []).flatMap((value) => {
      const { chainId, account, asset, choice } = value
      const id = subjectOf(value)
      const held = chosenNfts.get(id)
      if (held === choice) return []
      const item = asset.split('/')[1]
      const name = `${item ? `NFT #${item}` : 'A collection'} ${onChain(chainId)}`
      const words = { added: 'Added', hidden: 'Hidden' }
      const sides = { theirs: `${words[choice]} for ${nameOf(account)}`, ours: held && words[held] }
      const isTouched = nfts !== undefined && wasTouched(id)
      return { id, kind: 'NFT', name, address: contractOf(asset), ...sides, undoes: undoes(held, isTouched), value }
    }),
    // The backup may lack a guard that a damaged list had, so it takes that list's place only by the owner's choice.
    guards: guarded
      ? theirGuards
          .filter((scope) => !guarded.some(isSameScope(scope)))
          .map((scope) => {
            const [id, name] = [`guard ${scope.chainId} ${scope.account}`, `The guard ${onChain(scope.chainId)}`]
            const address = scope.account
            return { id, kind: 'Guard', name, address, undoes: undoes(false, wasTouched(id)), value: [scope] }
          })
      : [
          {
            id: 'guards',
            kind: 'Guard',
            name: "The backup's list of guarded accounts",
            theirs: `${theirGuards.length} guarded, and every other account unguarded`,
            ours: 'Cannot be read, so nothing can be signed',
            undoes: 'change',
            value: theirGuards,
          },
        ],
    preferences: [
      ...preference('autoLockMinutes', 'Time to lock', (minutes) => `${minutes} min`),
      ...preference('sourcify', 'Sourcify server', (url) => (url ? new URL(String(url)).host : 'The default')),
      ...preference('lookUps', 'Look-ups', (isAllowed) => (isAllowed ? 'On' : 'Off')),
      ...preference('prices', 'Dollar values', (isOn) => (isOn === false ? 'Off' : 'On')),
      ...preference('allChains', 'Chains in the popup', (isAll) => (isAll === false ? 'The selected one' : 'All')),
    ],
  }
  return plan
}

export async function settingsDifferences(reader: Reader, backup: Backup, vault: Vault, wasTouched: WasTouched) {
  const plan = await planMerge(reader, backup, vault, wasTouched)
  return Object.values(plan).flatMap((part) => part.map(({ value: _, ...difference }): Difference => difference))
}

/** `vault` is the one that the wallet has after the restore. */
export async function mergeSettings(
  writer: Writer,
  backup: Backup,
  vault: Vault,
  wasTouched: WasTouched,
  isChosen: (each: Difference) => boolean,
) {
  const plan = await planMerge(writer, backup, vault, wasTouched)
  const held = await listChains(writer).catch(() => [])
  await setAsideUnreadable(writer, plan.guards.some(isChosen) ? undefined : 'guards')
  const chosen = <Value>(part: (Difference & { value: Value })[]) => part.filter(isChosen).map(({ value }) => value)

  const chains = new Map([...held, ...chosen(plan.chains)].map((chain) => [chain.id, chain]))
  if (chains.size > maxChains)
    throw invalidParams(`With this backup there would be over ${maxChains} chains. Remove some, then try again.`)
  await putChains(writer, [...chains.values()])

  for (const scope of chosen(plan.guards).flat()) if (chains.has(scope.chainId)) await setGuard(writer, scope, true)

  const tokens = { ...(await ownTokens.get(writer)).chains }
  for (const { chainId, token } of chosen(plan.tokens)) tokens[chainId] = [...(tokens[chainId] ?? []), token]
  await ownTokens.put(writer, { version: 1, chains: tokens })

  const nfts = [...(await nftChoices.get(writer)).choices, ...chosen(plan.nfts)]
  await nftChoices.put(writer, {
    version: 1,
    choices: [...new Map(nfts.map((each) => [subjectOf(each), each])).values()],
  })

  await preferences.put(writer, Object.assign({ ...(await preferences.get(writer)) }, ...chosen(plan.preferences)))
  for (const policy of chosen(plan.policy)) await putPolicy(writer, policy)
  await putRestoredDecoders(writer, chosen(plan.lessons))
  await Promise.all(chosen(plan.book).map((entry) => writer.objectStore('book').put(entry)))
  await Promise.all(chosen(plan.sites).map((site) => writer.objectStore('sites').put(site)))
}
