import { sha256 } from '@noble/hashes/sha2.js'
import { type Address, bytesToHex, type Hex, hexToString, stringToBytes, stringToHex } from 'viem'
import type { Chain } from '../chain/rpc/chain.ts'
import { stringify } from '../core/action/json.ts'
import { hostWithoutKeys } from '../core/action/redact.ts'
import { type Detail, Refusal } from '../core/action/refusal.ts'
import { z } from '../core/action/zod.ts'
import type { Creates } from '../core/decode/reading.ts'
import { loosens } from '../core/policy/comparison.ts'
import { type Policy, policySchema } from '../core/policy/document.ts'
import { type Reader, read, write } from '../storage/database.ts'
import { listBook } from '../storage/settings/book.ts'
import { listChains } from '../storage/settings/chains.ts'
import { chainsVersion, defaultUpgrades } from '../storage/settings/default-chains.ts'
import { lookUpSettings } from '../storage/settings/look-ups.ts'
import { policyIfReadable } from '../storage/settings/policy.ts'
import { ciphertextSchema, listAccounts, listPasskeys } from '../storage/vault.ts'
import { decrypt, encrypt } from './cipher.ts'

// A script in an extension page can write to the database without going through the worker. So the wallet keeps a
// fingerprint of each setting that the owner confirmed with a passkey, encrypted under the passkey key. Any setting
// added or loosened since then blocks passkey approvals. A label is part of its fingerprint, so labels must not change.

export type ConfirmableSetting = Detail & { fingerprint: string; deployed?: Address; isPolicy?: true }
type CurrentSettings = { settings: ConfirmableSetting[]; policy: Policy | null }
type Confirmed = { fingerprints: string[]; policy: Policy | null }

export const confirmedSchema = z.strictObject({ version: z.literal(1), sealed: ciphertextSchema })
const contents = z.strictObject({
  fingerprints: z.array(z.string()),
  policy: policySchema.nullable(),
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

async function currentSettings(reader: Reader): Promise<CurrentSettings> {
  const [accounts, passkeys, chains, book, agents, decoders, deployments, policy, lookUps] = await Promise.all([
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
  ])
  const settings = [
    ...accounts.map(({ name, address }) => setting('Account', `${name} ${address}`)),
    ...passkeys.map(({ name, public_key }) => setting('Passkey', name, public_key)),
    ...chains.map(chainSetting),
    ...book.map(({ name, address, chain_id }) => setting('Address book', `${name} ${address} on chain ${chain_id}`)),
    ...agents.map((agent) => setting('Agent', agent.name, agent.credentialHash, agent.accounts, agent.chainIds)),
    ...decoders.map(({ id, group, lesson }) => setting('Taught contract', group || id, lesson)),
    ...deployments.map((row) => deployment(row.chainId, row)),
    ...(lookUps?.isAllowed ? [setting('Look-ups', hostWithoutKeys(lookUps.server), lookUps.server)] : []),
  ]
  return { settings, policy }
}

export const storedConfirmation = async (reader: Reader) =>
  confirmedSchema.safeParse(await reader.objectStore('records').get('confirmed')).data

/** If the record is missing or cannot be decrypted, no setting counts as confirmed. */
async function load(passkeyKey: Hex): Promise<Confirmed> {
  const stored = await read(storedConfirmation)
  const opened = stored && (await decrypt(passkeyKey, purpose, stored.sealed).catch(() => undefined))
  if (!opened) return { fingerprints: [], policy: null }
  const { fingerprints, policy, chainsVersion: version } = contents.parse(JSON.parse(hexToString(opened)))
  return { fingerprints: version === chainsVersion ? fingerprints : fingerprints.map(upgradeFingerprint), policy }
}

async function save(passkeyKey: Hex, confirmed: Confirmed): Promise<void> {
  const sealed = await encrypt(passkeyKey, purpose, stringToHex(JSON.stringify({ ...confirmed, chainsVersion })))
  await write((writer) => writer.objectStore('records').put({ version: 1, sealed }, 'confirmed'))
}

/** The settings added or loosened since the last confirmation. Removing or tightening one needs no confirmation. */
function unconfirmedIn({ settings, policy }: CurrentSettings, confirmed: Confirmed): ConfirmableSetting[] {
  const known = new Set(confirmed.fingerprints)
  const added = settings.filter(({ fingerprint }) => !known.has(fingerprint))
  if (!policy || !loosens(confirmed.policy, policy)) return added
  return [{ ...setting('Policy', 'Some rule is looser', policy), isPolicy: true }, ...added]
}

export const listUnconfirmed = async (passkeyKey: Hex) =>
  unconfirmedIn(await read(currentSettings), await load(passkeyKey))

/** Confirms the current settings, except the unconfirmed ones for which `isWithheld` is true. */
export async function confirmSettings(passkeyKey: Hex, isWithheld = (_: ConfirmableSetting) => false): Promise<void> {
  const [current, before] = [await read(currentSettings), await load(passkeyKey)]
  const withheld = unconfirmedIn(current, before).filter(isWithheld)
  const skipped = new Set(withheld.map(({ fingerprint }) => fingerprint))
  const present = current.settings.map(({ fingerprint }) => fingerprint).filter((each) => !skipped.has(each))
  const deployments = before.fingerprints.filter((each) => each.startsWith(deploymentPrefix))
  const policy = withheld.some(({ isPolicy }) => isPolicy) ? before.policy : (current.policy ?? before.policy)
  await save(passkeyKey, { fingerprints: [...new Set([...present, ...deployments])], policy })
}

/** Runs `change` and confirms the settings that it changed. Settings that were already unconfirmed stay so. */
export async function withConfirmation<Result>(passkeyKey: Hex, change: () => Promise<Result>): Promise<Result> {
  const unconfirmed = await listUnconfirmed(passkeyKey)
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

type ApprovedRequest = { chainId: number; parties?: Address[]; creates?: (Creates | undefined)[] }

/** Refuses a passkey approval while any setting is unconfirmed, and confirms the contracts that it deploys. */
export async function requireConfirmed(passkeyKey: Hex, { chainId, parties = [], creates = [] }: ApprovedRequest) {
  const [current, confirmed] = await Promise.all([read(currentSettings), load(passkeyKey)])
  // A password-only account deploys without a passkey, so a deployment counts only if this request involves it.
  const isRelevant = ({ deployed }: ConfirmableSetting) => !deployed || parties.includes(deployed)
  const unconfirmed = unconfirmedIn(current, confirmed).filter(isRelevant)
  if (unconfirmed.length > 0) {
    const message = 'Settings were changed without the passkey. The owner can check them in Settings, under Security.'
    const details = unconfirmed.slice(0, 10).map(({ label, value }) => ({ label, value }))
    throw new Refusal('POLICY_UNAVAILABLE', message, { rule: 'require_passkey', details })
  }
  const created = creates.flatMap((each) => (each ? [deployment(chainId, each).fingerprint] : []))
  // A policy that was tightened without the passkey is recorded here, so that the looser one cannot return unnoticed.
  const policy = current.policy ?? confirmed.policy
  if (created.length === 0 && stringify(policy) === stringify(confirmed.policy)) return
  await save(passkeyKey, { fingerprints: [...confirmed.fingerprints, ...created], policy })
}
