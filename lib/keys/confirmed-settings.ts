import { sha256 } from '@noble/hashes/sha2.js'
import { type Address, bytesToHex, type Hex, hexToString, stringToBytes, stringToHex } from 'viem'
import type { Chain } from '../chain/rpc/chain.ts'
import { delegate } from '../core/action/guard/contracts.ts'
import { stringify } from '../core/action/json.ts'
import { hostWithoutKeys } from '../core/action/redact.ts'
import { type Detail, Refusal } from '../core/action/refusal.ts'
import { z } from '../core/action/zod.ts'
import type { Creates } from '../core/decode/reading.ts'
import { loosens } from '../core/policy/comparison.ts'
import { type Policy, policySchema } from '../core/policy/document.ts'
import { type Reader, read, write } from '../storage/database.ts'
import type { Review } from '../storage/review.ts'
import { listBook } from '../storage/settings/book.ts'
import { listChains } from '../storage/settings/chains.ts'
import { chainsVersion, defaultUpgrades } from '../storage/settings/default-chains.ts'
import { type GuardScope, guardScope, guardsIfReadable, isSameScope } from '../storage/settings/guards.ts'
import { lookUpSettings } from '../storage/settings/look-ups.ts'
import { policyIfReadable } from '../storage/settings/policy.ts'
import { ciphertextSchema, isWatched, listAccounts, listPasskeys } from '../storage/vault.ts'
import { decrypt, encrypt } from './cipher.ts'
import { isStillDelegated } from './confirmed-guards.ts'

// A script in an extension page can write to the database without going through the worker. So the wallet keeps a
// fingerprint of each setting that the owner confirmed with a passkey, encrypted under the passkey key. Any setting
// added or loosened since then blocks passkey approvals. A label is part of its fingerprint, so labels must not change.

export type ConfirmableSetting = Detail & {
  fingerprint: string
  deployed?: Address
  isPolicy?: true
  lostGuard?: GuardScope
}
type CurrentSettings = { settings: ConfirmableSetting[]; policy: Policy | null; guards?: GuardScope[] }
/** `guards` were on when the passkey was last used, or it approved turning them on. */
type Confirmed = { fingerprints: string[]; policy: Policy | null; guards: GuardScope[] }

export const confirmedSchema = z.strictObject({ version: z.literal(1), sealed: ciphertextSchema })
const contents = z.strictObject({
  fingerprints: z.array(z.string()),
  policy: policySchema.nullable(),
  guards: z.array(guardScope).default([]),
  chainsVersion: z.literal([1, chainsVersion]).default(1),
})
const purpose = 'confirmed settings 1'

function setting(label: string, value: string, ...hiddenInputs: unknown[]): ConfirmableSetting {
  const fingerprint = bytesToHex(sha256(stringToBytes(stringify([label, value, ...hiddenInputs])))).slice(2, 34)
  return { label, value, fingerprint }
}

const chainSetting = ({ id, name, rpcUrls, currency }: Chain) =>
  setting('Chain', [name, ...rpcUrls].join(' '), id, currency)

/**
 * An owner who confirmed a former default chain has confirmed today's in its place. No other chain gains by this, so a
 * script still cannot put a default where the owner chose other RPCs, nor bring the former default back.
 */
function upgradeFingerprint(fingerprint: string): string {
  const upgrade = defaultUpgrades.find(({ was }) => chainSetting(was).fingerprint === fingerprint)
  return upgrade ? chainSetting(upgrade.now).fingerprint : fingerprint
}

/** A deployment is confirmed when signed but stored only when mined, so fingerprints with this prefix are kept. */
const deploymentPrefix = 'deployment '

function deployment(chainId: number, { address, name, artifact }: Creates): ConfirmableSetting {
  const { fingerprint, ...shown } = setting('Deployment', `${name} ${address} on chain ${chainId}`, artifact)
  return { ...shown, fingerprint: deploymentPrefix + fingerprint, deployed: address }
}

const lostGuardSetting = (scope: GuardScope): ConfirmableSetting => ({
  ...setting('Guard turned off', `${scope.account} on chain ${scope.chainId}`),
  lostGuard: scope,
})

async function currentSettings(reader: Reader): Promise<CurrentSettings> {
  const [accounts, passkeys, chains, book, agents, decoders, deployments, policy, lookUps, guards] = await Promise.all([
    listAccounts(reader),
    listPasskeys(reader),
    // An unreadable chain list already blocks every review, so it needs no fingerprint.
    listChains(reader).catch(() => []),
    listBook(reader),
    reader.objectStore('agents').getAll(),
    reader.objectStore('lessons').getAll(),
    reader.objectStore('deployments').getAll(),
    policyIfReadable(reader),
    lookUpSettings(reader).catch(() => undefined),
    guardsIfReadable(reader),
  ])
  const settings = [
    ...accounts.map((each) => setting(isWatched(each) ? 'Watched account' : 'Account', `${each.name} ${each.address}`)),
    ...passkeys.map(({ name, public_key }) => setting('Passkey', name, public_key)),
    ...chains.map(chainSetting),
    ...book.map(({ name, address, chain_id, payments_only }) =>
      setting(payments_only ? 'Payee' : 'Address book', `${name} ${address} on chain ${chain_id}`),
    ),
    ...agents.map((agent) => setting('Agent', agent.name, agent.credentialHash, agent.accounts, agent.chainIds)),
    ...decoders.map(({ id, group, lesson }) => setting('Taught contract', group || id, lesson)),
    ...deployments.map((row) => deployment(row.chainId, row)),
    ...(lookUps?.isAllowed ? [setting('Look-ups', hostWithoutKeys(lookUps.server), lookUps.server)] : []),
  ]
  return { settings, policy, guards }
}

export const storedConfirmation = async (reader: Reader) =>
  confirmedSchema.safeParse(await reader.objectStore('records').get('confirmed')).data

/** If the record is missing or cannot be decrypted, no setting counts as confirmed. */
async function load(passkeyKey: Hex): Promise<Confirmed> {
  const stored = await read(storedConfirmation)
  const opened = stored && (await decrypt(passkeyKey, purpose, stored.sealed).catch(() => undefined))
  if (!opened) return { fingerprints: [], policy: null, guards: [] }
  const { fingerprints, chainsVersion: version, ...rest } = contents.parse(JSON.parse(hexToString(opened)))
  return { fingerprints: version === chainsVersion ? fingerprints : fingerprints.map(upgradeFingerprint), ...rest }
}

async function save(passkeyKey: Hex, confirmed: Confirmed): Promise<void> {
  const sealed = await encrypt(passkeyKey, purpose, stringToHex(JSON.stringify({ ...confirmed, chainsVersion })))
  await write((writer) => writer.objectStore('records').put({ version: 1, sealed }, 'confirmed'))
}

/** The settings added or loosened since the last confirmation. Losing a guard is the one removal that loosens. */
function unconfirmedIn({ settings, policy, guards }: CurrentSettings, confirmed: Confirmed): ConfirmableSetting[] {
  const known = new Set(confirmed.fingerprints)
  // A list that cannot be read blocks every review, and resetting it needs the passkey.
  const lost = confirmed.guards.filter((scope) => guards && !guards.some(isSameScope(scope))).map(lostGuardSetting)
  const added = [...settings.filter(({ fingerprint }) => !known.has(fingerprint)), ...lost]
  if (!policy || !loosens(confirmed.policy, policy)) return added
  return [{ ...setting('Policy', 'Some rule is looser', policy), isPolicy: true }, ...added]
}

const allUnconfirmed = async (passkeyKey: Hex) => unconfirmedIn(await read(currentSettings), await load(passkeyKey))

/** It leaves out a lost guard whose delegation has gone too. */
export async function listUnconfirmed(passkeyKey: Hex): Promise<ConfirmableSetting[]> {
  const all = await allUnconfirmed(passkeyKey)
  const counts = await Promise.all(
    all.map(({ lostGuard }) => !lostGuard || isStillDelegated(lostGuard).catch(() => true)),
  )
  return all.filter((_, index) => counts[index])
}

/** Confirms the current settings, except the unconfirmed ones for which `isWithheld` is true. */
export async function confirmSettings(passkeyKey: Hex, isWithheld = (_: ConfirmableSetting) => false): Promise<void> {
  const [current, before] = [await read(currentSettings), await load(passkeyKey)]
  const withheld = unconfirmedIn(current, before).filter(isWithheld)
  const skipped = new Set(withheld.map(({ fingerprint }) => fingerprint))
  const present = current.settings.map(({ fingerprint }) => fingerprint).filter((each) => !skipped.has(each))
  const deployments = before.fingerprints.filter((each) => each.startsWith(deploymentPrefix))
  const policy = withheld.some(({ isPolicy }) => isPolicy) ? before.policy : (current.policy ?? before.policy)
  const guards = [...(current.guards ?? before.guards), ...withheld.flatMap(({ lostGuard }) => lostGuard ?? [])]
  await save(passkeyKey, { fingerprints: [...new Set([...present, ...deployments])], policy, guards })
}

/** Runs `change` and confirms the settings that it changed. Settings that were already unconfirmed stay so. */
export async function withConfirmation<Result>(passkeyKey: Hex, change: () => Promise<Result>): Promise<Result> {
  const unconfirmed = await allUnconfirmed(passkeyKey)
  const fingerprints = new Set(unconfirmed.map(({ fingerprint }) => fingerprint))
  // The owner sees a new policy only as a diff, which would hide an unconfirmed loosening in the policy before it.
  const wasPolicyUnconfirmed = unconfirmed.some(({ isPolicy }) => isPolicy)
  try {
    return await change()
  } finally {
    await confirmSettings(passkeyKey, (each) =>
      each.isPolicy ? wasPolicyUnconfirmed : fingerprints.has(each.fingerprint),
    )
  }
}

type ApprovedRequest = Pick<Review, 'chainId' | 'account' | 'subject' | 'parties' | 'creates'>

/**
 * Refuses a passkey approval while any setting is unconfirmed, and confirms the contracts that it deploys and the guard
 * that it turns on. `head` is the block at which an action was checked.
 */
export async function requireConfirmed(passkeyKey: Hex, request: ApprovedRequest, head?: number) {
  const { chainId, account, subject, parties = [], creates = [] } = request
  const [current, confirmed] = await Promise.all([read(currentSettings), load(passkeyKey)])
  const all = unconfirmedIn(current, confirmed)
  const scope = { chainId, account }
  const to = subject.kind === 'action' ? subject.guard?.delegate : undefined
  // A lost guard matters only to the actions that it would have checked, and a new delegation is the way to repair it.
  const lost =
    subject.kind === 'action' && !to && all.find(({ lostGuard }) => lostGuard && isSameScope(scope)(lostGuard))
  const wasDeleted = lost && (await isStillDelegated(scope, head))
  // A password-only account deploys without a passkey, so a deployment counts only if this request involves it.
  const unconfirmed = all.filter((each) =>
    each.lostGuard ? each === lost && wasDeleted : !each.deployed || parties.includes(each.deployed),
  )
  if (unconfirmed.length > 0) {
    const message = 'Settings were changed without the passkey. The owner can check them in Settings, under Security.'
    const details = unconfirmed.slice(0, 10).map(({ label, value }) => ({ label, value }))
    throw new Refusal('POLICY_UNAVAILABLE', message, { rule: 'require_passkey', details })
  }
  const created = creates.flatMap((each) => (each ? [deployment(chainId, each).fingerprint] : []))
  // A policy that was tightened without the passkey is recorded here, so that the looser one cannot return unnoticed.
  const policy = current.policy ?? confirmed.policy
  const guards = [
    ...confirmed.guards.filter((each) => !(lost && isSameScope(scope)(each))),
    ...(current.guards ?? []),
    ...(to === delegate.address ? [scope] : []),
  ].filter((each, index, listed) => listed.findIndex(isSameScope(each)) === index)
  if (created.length === 0 && stringify([policy, guards]) === stringify([confirmed.policy, confirmed.guards])) return
  await save(passkeyKey, { fingerprints: [...confirmed.fingerprints, ...created], policy, guards })
}
