import { checksumAddress, type Hex } from 'viem'
import type { Call } from '../core/action/action.ts'
import { isAgent } from '../core/action/agent.ts'
import { toAsset } from '../core/action/asset.ts'
import type { Payment } from '../core/decode/payments.ts'
import { marksOf, type PayingRequest } from '../core/policy/likeness.ts'
import type { Review } from './review.ts'
import type { Reader, SignedRequest, Upgrade, Writer } from './schema.ts'

// A short record of each signed request that could be repeated by mistake. Archiving the journal leaves these.

function withKeys(row: Omit<SignedRequest, 'version' | 'keys'> & PayingRequest): SignedRequest {
  const keys = [...new Set(marksOf(row).map(({ key }) => key))]
  return { ...row, version: 1, keys: keys.map((key) => [key, row.at]) }
}

/** A speed-up or a cancellation is left out, since it is the original's fate that says what was paid. */
function rowOf(review: Review, payments: Payment[], at: number): SignedRequest | undefined {
  const { id, requester, intentId, chainId, account, subject } = review
  const hasNamedIntent = subject.kind === 'action' && (subject.proposal !== undefined || isAgent(requester))
  if ((subject.kind === 'action' && subject.replaces) || (payments.length === 0 && !hasNamedIntent)) return undefined
  return withKeys({ id, requester, intentId, chainId, account, at, payments, proposalHash: subject.proposal?.hash })
}

export async function recordSignedRequest(writer: Writer, review: Review, at: number): Promise<void> {
  const row = rowOf(review, review.payments ?? [], at)
  if (row) await writer.objectStore('signedRequests').put(row)
}

export const getSignedRequest = async (reader: Reader, id: string) => reader.objectStore('signedRequests').get(id)

/** Those with a mark of this key that were signed since a time, the latest first. */
export async function* signedWithMark(reader: Reader, key: string, since: number): AsyncGenerator<SignedRequest> {
  const marks = reader.objectStore('signedRequests').index('mark')
  for await (const { value } of marks.iterate(IDBKeyRange.bound([key, since], [key, []]), 'prev')) yield value
}

/** A review from before version 4 has no payments, so its plain sends and token transfers are read from its calls. */
function plainPaymentOf({ target, value, calldata }: Call, call: number): Payment[] {
  if (calldata === '0x') return value > 0n ? [{ call, payee: target, asset: 'native', amount: value }] : []
  const [, payee, amount] = /^0xa9059cbb0{24}([\da-f]{40})([\da-f]{64})/i.exec(calldata) ?? []
  if (!payee || !amount) return []
  const asset = toAsset('erc20', target)
  return [{ call, payee: checksumAddress(`0x${payee}` as Hex), asset, amount: BigInt(`0x${amount}`) }]
}

export async function addSignedRequests(upgrade: Upgrade): Promise<void> {
  const store = upgrade.db.createObjectStore('signedRequests', { keyPath: 'id' })
  store.createIndex('mark', 'keys', { multiEntry: true })
  for await (const { value: review } of upgrade.objectStore('reviews').index('signed')) {
    const calls = review.subject.kind === 'action' ? (review.subject.action?.calls ?? []) : []
    const payments = calls
      .flatMap(plainPaymentOf)
      .filter(({ payee, amount }) => amount > 0n && payee !== review.account)
    const row = rowOf(review, payments, review.signedAt ?? 0)
    if (row) await store.put(row)
  }
  for await (const { value: archived } of upgrade.objectStore('archivedReviews')) {
    const { id, requester, intentId, chainId, proposalHash, outcome } = archived
    if (outcome && (proposalHash || isAgent(requester)))
      await store.put(withKeys({ id, requester, intentId, chainId, at: 0, payments: [], proposalHash }))
  }
}
