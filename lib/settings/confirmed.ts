import { sha256 } from '@noble/hashes/sha2.js'
import { type Address, bytesToHex, type Hex, hexToString, stringToBytes, stringToHex } from 'viem'
import { stringify } from '../action/json.ts'
import { type Detail, Refusal } from '../action/refusal.ts'
import { z } from '../action/zod.ts'
import type { Creates } from '../decode/reading.ts'
import { loosens } from '../policy/comparison.ts'
import { type Policy, policySchema } from '../policy/document.ts'
import { type Reader, read, write } from '../store/database.ts'
import { listPasskeys } from '../vault/protection.ts'
import { listAccounts } from '../vault/record.ts'
import { seal, sealedSchema, unseal } from '../vault/seal.ts'
import { listBook } from './book.ts'
import { listChains } from './chains.ts'
import { policyIfReadable } from './policy.ts'

// A script in a page of the extension can write the database behind the worker's back. So what the owner confirmed
// with a passkey is sealed under the passkey key, and whatever has been added or loosened since stops its approvals.

export type Setting = Detail & { fingerprint: string; deployed?: Address }
type Snapshot = { settings: Setting[]; policy: Policy | null }
type Confirmed = { fingerprints: string[]; policy: Policy | null }

export const confirmedSchema = z.strictObject({ version: z.literal(1), sealed: sealedSchema })
const contents = z.strictObject({ fingerprints: z.array(z.string()), policy: policySchema.nullable() })
const purpose = 'confirmed settings 1'

function setting(label: string, value: string, ...unshown: unknown[]): Setting {
  const fingerprint = bytesToHex(sha256(stringToBytes(stringify([label, value, ...unshown])))).slice(2, 34)
  return { label, value, fingerprint }
}

/** Such a fingerprint is sealed when its deployment is signed, and must outlast the wait until that is mined. */
const lasting = 'deployment '

function deployment(chainId: number, { address, name, artifact }: Creates): Setting {
  const { fingerprint, ...shown } = setting('Deployment', `${name} ${address} on chain ${chainId}`, artifact)
  return { ...shown, fingerprint: lasting + fingerprint, deployed: address }
}

async function snapshotOf(reader: Reader): Promise<Snapshot> {
  const [accounts, passkeys, chains, book, agents, lessons, deployments, policy] = await Promise.all([
    listAccounts(reader),
    listPasskeys(reader),
    // Chains that cannot be read stop every review by themselves.
    listChains(reader).catch(() => []),
    listBook(reader),
    reader.objectStore('agents').getAll(),
    reader.objectStore('lessons').getAll(),
    reader.objectStore('deployments').getAll(),
    policyIfReadable(reader),
  ])
  const settings = [
    ...accounts.map(({ name, address }) => setting('Account', `${name} ${address}`)),
    ...passkeys.map(({ name, public_key }) => setting('Passkey', name, public_key)),
    ...chains.map(({ id, name, rpcUrls, currency }) => setting('Chain', [name, ...rpcUrls].join(' '), id, currency)),
    ...book.map(({ name, address, chain_id }) => setting('Address book', `${name} ${address} on chain ${chain_id}`)),
    ...agents.map((agent) => setting('Agent', agent.name, agent.credentialHash, agent.accounts, agent.chainIds)),
    ...lessons.map(({ id, group, lesson }) => setting('Taught contract', group || id, lesson)),
    ...deployments.map((row) => deployment(row.chainId, row)),
  ]
  return { settings, policy }
}

export const storedConfirmation = async (reader: Reader) =>
  confirmedSchema.safeParse(await reader.objectStore('records').get('confirmed')).data

/** A record that is missing or does not open confirms nothing. */
async function load(passkeyKey: Hex): Promise<Confirmed> {
  const stored = await read(storedConfirmation)
  const opened = stored && (await unseal(passkeyKey, purpose, stored.sealed).catch(() => undefined))
  return opened ? contents.parse(JSON.parse(hexToString(opened))) : { fingerprints: [], policy: null }
}

async function save(passkeyKey: Hex, confirmed: Confirmed): Promise<void> {
  const sealed = await seal(passkeyKey, purpose, stringToHex(JSON.stringify(confirmed)))
  await write((writer) => writer.objectStore('records').put({ version: 1, sealed }, 'confirmed'))
}

/** Removing an entry, or tightening the policy, lets nothing more through, and needs no confirming. */
function unconfirmedIn({ settings, policy }: Snapshot, confirmed: Confirmed): Setting[] {
  const known = new Set(confirmed.fingerprints)
  const looser = policy && loosens(confirmed.policy, policy) ? [setting('Policy', 'Some rule is looser', policy)] : []
  return [...looser, ...settings.filter(({ fingerprint }) => !known.has(fingerprint))]
}

export const listUnconfirmed = async (passkeyKey: Hex) => unconfirmedIn(await read(snapshotOf), await load(passkeyKey))

/** Confirms the settings as they now are, but for those that `isWithheld` names. */
export async function confirmSettings(passkeyKey: Hex, isWithheld = (_: Setting) => false): Promise<void> {
  const [snapshot, before] = [await read(snapshotOf), await load(passkeyKey)]
  const withheld = unconfirmedIn(snapshot, before).filter(isWithheld)
  const skipped = new Set(withheld.map(({ fingerprint }) => fingerprint))
  const present = snapshot.settings.map(({ fingerprint }) => fingerprint).filter((each) => !skipped.has(each))
  await save(passkeyKey, {
    fingerprints: [...new Set([...present, ...before.fingerprints.filter((each) => each.startsWith(lasting))])],
    policy: withheld.some(({ label }) => label === 'Policy') ? before.policy : (snapshot.policy ?? before.policy),
  })
}

/** Confirms what `change` does, and nothing that was slipped in before it. */
export async function confirming<Result>(passkeyKey: Hex, change: () => Promise<Result>): Promise<Result> {
  const slipped = await listUnconfirmed(passkeyKey)
  const fingerprints = new Set(slipped.map(({ fingerprint }) => fingerprint))
  // The owner saw a new policy only as its difference from the one before, which hides what was loosened in that.
  const isPolicySlipped = slipped.some(({ label }) => label === 'Policy')
  try {
    return await change()
  } finally {
    await confirmSettings(passkeyKey, (each) =>
      each.label === 'Policy' ? isPolicySlipped : fingerprints.has(each.fingerprint),
    )
  }
}

type Approved = { chainId: number; parties?: Address[]; creates?: (Creates | undefined)[] }

/** An account under the password alone deploys without a passkey, so a deployment matters only where it takes part. */
export async function requireConfirmed(passkeyKey: Hex, { chainId, parties = [], creates = [] }: Approved) {
  const [snapshot, confirmed] = await Promise.all([read(snapshotOf), load(passkeyKey)])
  const unconfirmed = unconfirmedIn(snapshot, confirmed).filter(
    ({ deployed }) => !deployed || parties.includes(deployed),
  )
  if (unconfirmed.length > 0) {
    const message = 'Settings were changed without the passkey. The owner can check them in Settings, under Security.'
    const details = unconfirmed.slice(0, 10).map(({ label, value }) => ({ label, value }))
    throw new Refusal('POLICY_UNAVAILABLE', message, { rule: 'require_passkey', details })
  }
  const created = creates.flatMap((each) => (each ? [deployment(chainId, each).fingerprint] : []))
  // A policy that was tightened with a click is sealed now, so that it cannot be put back unnoticed.
  const policy = snapshot.policy ?? confirmed.policy
  if (created.length === 0 && stringify(policy) === stringify(confirmed.policy)) return
  await save(passkeyKey, { fingerprints: [...confirmed.fingerprints, ...created], policy })
}
