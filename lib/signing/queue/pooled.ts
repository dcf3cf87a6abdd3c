import type { Address } from 'viem'
import { headOf, requireChainId } from '../../chain/rpc/blocks.ts'
import { type Network, openNetwork } from '../../chain/rpc/network.ts'
import { pooledNonce, pooledTransaction } from '../../chain/rpc/nonces.ts'
import { newerBlock } from '../../chain/rpc/pinning.ts'
import { Refusal } from '../../core/action/refusal.ts'
import { invalidParams } from '../../core/action/rpc-error.ts'
import { announceChange } from '../../platform/changes.ts'
import { now, nowSeconds } from '../../platform/clock.ts'
import { sessionValue } from '../../platform/session.ts'
import { read } from '../../storage/database.ts'
import type { Review } from '../../storage/review.ts'
import { getReview, getReviewIn, recordEvent, writeOrRefuse } from '../../storage/review-transitions.ts'
import { findChain, requireChain } from '../../storage/settings/chains.ts'

// Another wallet with the same key may have a transaction pending. Signing its nonce would replace it, so a request
// that the wallet binds waits for it, unless the owner chooses otherwise.

/** Times are in milliseconds. */
export type PooledWait = { nonce: number; since: number; checkAt: number }

/** By review id. */
export const pooledWaits = sessionValue<Record<string, PooledWait>>('pooled', {})

export async function stopWaiting(id: string): Promise<void> {
  await pooledWaits.update(({ [id]: _, ...others }) => others)
  announceChange()
}

/** The RPCs are asked less often as the wait grows, up to every half minute. */
async function keepWaiting(id: string, nonce: number, since = now()): Promise<void> {
  const checkAt = now() + Math.min(Math.max((now() - since) / 10, 1000), 30_000)
  await pooledWaits.update((all) => ({ ...all, [id]: { nonce, since, checkAt } }))
}

async function networkOf({ chainId }: Review): Promise<Network | undefined> {
  const chain = await read((reader) => findChain(reader, chainId))
  return chain && openNetwork(chain)
}

async function pooledNonceNow(network: Network, account: Address): Promise<number | undefined> {
  const head = await headOf(network, nowSeconds())
  return pooledNonce(network, account, (await newerBlock(network, head)) ?? head)
}

/** True if the review now waits instead of being refused. A call that fails may depend on the pending transaction. */
export async function waitIfPooled({ id }: Review, { reason }: Refusal): Promise<boolean> {
  if (reason !== 'NONCE_CHANGED' && reason !== 'SIMULATION_FAILED') return false
  const review = await read((reader) => getReview(reader, id))
  const { subject, state, account } = review
  if (state !== 'received' || subject.kind !== 'action' || !subject.draft || subject.replaces) return false
  const network = await networkOf(review)
  const nonce = network && (await pooledNonceNow(network, account))
  if (nonce === undefined || nonce === subject.displaces?.nonce || (subject.draft.nonce ?? nonce) < nonce) return false
  await keepWaiting(id, nonce)
  announceChange()
  return true
}

/** Ends the wait once no RPC holds such a transaction. RPCs that are silent show nothing, so it goes on. */
export async function checkPool(review: Review, { nonce, since }: PooledWait): Promise<void> {
  await keepWaiting(review.id, nonce, since)
  const network = await networkOf(review)
  if (!network) return stopWaiting(review.id)
  try {
    const [pooled] = await Promise.all([pooledNonceNow(network, review.account), requireChainId(network)])
    if (pooled !== nonce) await stopWaiting(review.id)
  } catch (error) {
    if (!(error instanceof Refusal)) throw error
  }
}

/** The owner's choice to take the nonce. The request still gets its card, which says what it replaces. */
export async function displacePooled(id: string): Promise<void> {
  const nonce = (await pooledWaits.get())[id]?.nonce
  if (nonce === undefined) throw invalidParams('This request no longer waits for a transaction of another wallet.')
  const { chainId, account } = await read((reader) => getReview(reader, id))
  const pooled = await pooledTransaction(openNetwork(await requireChain(chainId)), account, nonce)
  await writeOrRefuse(async (writer) => {
    const review = await getReviewIn(writer, id, 'received')
    const { subject } = review
    if (subject.kind !== 'action' || !subject.draft) return
    const displaces = { nonce, hash: pooled?.hash }
    // A site that counted the pending transaction asked for the nonce after it, which would leave a gap.
    const given = subject.draft.nonce === undefined ? undefined : nonce
    const draft = { ...subject.draft, nonce: given, feeLevel: 'fast' as const, outbid: pooled?.fees }
    await recordEvent(writer, { ...review, subject: { ...subject, draft, displaces } }, 'displacing', { displaces })
  })
  await stopWaiting(id)
}
