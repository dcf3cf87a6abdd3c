import { quote } from '../action/parse.ts'
import { Refusal } from '../action/refusal.ts'
import { isSigned } from '../action/states.ts'
import { formatTime } from '../card/values.ts'
import { chainName } from '../settings/chains.ts'
import { policyVersion } from '../settings/commit.ts'
import { connectionOf } from '../settings/sites.ts'
import { nowSeconds } from '../store/clock.ts'
import type { Reader } from '../store/database.ts'
import type { Bound, Review } from '../store/review.ts'
import { pendingOf } from '../track/delivery.ts'
import { listAccounts } from '../vault/record.ts'

// The checks that need only the database and the clock. The transaction that consumes an approval runs them again.

export type Asker = Pick<Review, 'requester' | 'intentId' | 'chainId' | 'account'>

export const owner = 'owner'

export async function requireConnected(reader: Reader, { requester, account }: Asker): Promise<void> {
  const accounts =
    requester === owner
      ? (await listAccounts(reader)).map(({ address }) => address)
      : (await connectionOf(reader, requester)).accounts
  if (!accounts.includes(account)) throw new Refusal('CANCELLED', `The account ${account} was disconnected or removed.`)
}

export function chainNotGranted(requester: string, chainId: number): Refusal {
  const wayOut = 'The owner can grant it in Settings, under Agents.'
  return new Refusal('CHAIN_MISMATCH', `Chain ${chainId} is not granted to ${requester}. ${wayOut}`)
}

export async function requireCurrentChain(reader: Reader, { requester, chainId }: Asker): Promise<void> {
  if (requester === owner) return
  const { chain, chains } = await connectionOf(reader, requester)
  if ((chains ?? [chain]).some(({ id }) => id === chainId)) return
  if (chains) throw chainNotGranted(requester, chainId)
  const wanted = await chainName(reader, chainId)
  throw new Refusal(
    'CHAIN_MISMATCH',
    `The request is for ${wanted} (${chainId}), but the site is on ${chain.name} (${chain.id}).`,
  )
}

export async function requireUnusedIntent(reader: Reader, { requester, intentId }: Asker): Promise<void> {
  const revisions = await reader.objectStore('reviews').index('intent').getAll([requester, intentId])
  if (!revisions.some(({ state }) => isSigned(state))) return
  throw new Refusal('INTENT_ALREADY_SIGNED', `The intent ${quote(intentId)} was already signed. Use a new intent_id.`)
}

export function expiryOf({ expires_at }: Bound): Refusal | undefined {
  return expires_at > nowSeconds() ? undefined : new Refusal('EXPIRED', `It expired at ${formatTime(expires_at)}.`)
}

/** A hash that has once expired stays so, whatever the clock says now. */
export async function requireUnexpired(reader: Reader, { requester, hash }: Review, bound: Bound): Promise<void> {
  const expiry = expiryOf(bound)
  if (expiry) throw expiry
  const earlier = hash ? await reader.objectStore('reviews').index('hash').getAll([requester, hash]) : []
  const expired = earlier.find(({ refusal }) => refusal?.reason === 'EXPIRED')?.refusal
  if (expired) throw new Refusal('EXPIRED', expired.message)
}

export function changeFrom({ policy_version }: Bound, current: string): Refusal | undefined {
  if (current === policy_version) return undefined
  return new Refusal('POLICY_CHANGED', "The policy, the address book or the chain's RPCs changed after this was bound.")
}

export const policyChangeOf = async (reader: Reader, bound: Bound) =>
  changeFrom(bound, await policyVersion(reader, bound.chain_id))

export async function requireCurrentPolicy(reader: Reader, bound: Bound): Promise<void> {
  const change = await policyChangeOf(reader, bound)
  if (change) throw change
}

/** A replacement exists to compete with what is pending. */
export async function requireNonePending(reader: Reader, { subject, chainId, account }: Review): Promise<void> {
  if (subject.kind !== 'action' || subject.replaces || (await pendingOf(reader, chainId, account)).length === 0) return
  throw new Refusal('NONCE_CHANGED', 'An earlier transaction of this account is not mined yet.')
}
