import type { Address, Hex } from 'viem'
import { sum } from '../action/simulation.ts'
import type { Failure, Kind } from '../action/states.ts'
import type { Row } from '../card/model.ts'
import { isOwnRow } from '../card/summary.ts'
import { formatAmount, text } from '../card/values.ts'
import type { Chain } from '../chain/chain.ts'
import { listChains } from '../settings/chains.ts'
import type { Reader } from '../store/database.ts'
import type { Review, SignedTransaction } from '../store/review.ts'

export type Status = 'signed' | 'pending' | 'confirmed' | 'differs' | Lowercase<Failure>

export type ActivityItem = {
  id: string
  kind: Kind
  title: string
  requester: string
  chain: string
  /** Milliseconds. */
  signedAt: number
  status: Status
  /** Why it failed. */
  cause?: string
  /** What the card drew largest: as it was approved, not as it was mined. */
  flows: Row[]
  rows: Row[]
  /** Whether it can still be sped up or cancelled. */
  isReplaceable: boolean
}

/** The last item of a page. Two can be signed in one millisecond, and the index then orders them by id. */
export type Cursor = { signedAt: number; id: string }

const pageSize = 20
const partyLabels = ['Recipient', 'Spender', 'Contract', 'Replaces']

const isInFlight = ({ progress }: SignedTransaction) => progress === 'offered' || progress === 'accepted'

function statusOf({ subject, state, failure, reconciliation }: Review): Status {
  if (subject.kind === 'message') return 'signed'
  if (state === 'failed' && failure) return failure.reason.toLowerCase() as Status
  if (reconciliation?.verdict === 'outside') return 'differs'
  return state === 'confirmed' || state === 'reconciled' ? 'confirmed' : 'pending'
}

const differenceOf = ({ reconciliation }: Review) =>
  reconciliation?.verdict === 'outside'
    ? `Mined outside its bounds, in base units: ${reconciliation.difference}.`
    : undefined

function deliveryRows(transactions: SignedTransaction[], chain: Chain | undefined): Row[] {
  const hashRow = (hash: Hex): Row => ({ label: 'Transaction', value: { type: 'hex', hex: hash } })
  const hashes = transactions.filter(({ progress }) => progress !== 'unsent').map(({ hash }) => hashRow(hash))
  const receipts = transactions.flatMap(({ receipt }) => receipt ?? [])
  const last = receipts.at(-1)
  if (!last) return hashes
  const { symbol, decimals } = chain?.currency ?? { symbol: 'base units', decimals: 0 }
  const number = formatAmount(sum(receipts.map(({ fee }) => fee)), decimals)
  return [
    { label: 'Fee paid', value: { type: 'amount', number, unit: symbol } },
    { label: 'Block', value: text(formatAmount(last.blockNumber)) },
    ...hashes,
  ]
}

/** A message has nothing but its card. A transaction's estimates and remarks have given way to its receipt. */
function factsOf({ subject, card }: Review): Row[] {
  const rows = card?.rows ?? []
  if (subject.kind === 'message') return rows
  return rows
    .filter((row) => row.flow || isOwnRow(row, ...partyLabels))
    .map(({ label, value, flow }) => ({ label, value, flow }))
}

function itemOf(review: Review, chains: Chain[]): ActivityItem {
  const { id, requester, card, delivery, failure } = review
  const chain = chains.find((each) => each.id === review.chainId)
  const status = statusOf(review)
  const facts = factsOf(review)
  return {
    id,
    kind: review.subject.kind,
    title: card?.title ?? 'Signature',
    requester,
    chain: chain?.name ?? `Chain ${review.chainId}`,
    signedAt: review.signedAt ?? review.createdAt,
    status,
    cause: review.state === 'failed' ? failure?.message : differenceOf(review),
    flows: facts.filter(({ flow }) => flow),
    rows: [...facts.filter(({ flow }) => !flow), ...deliveryRows(delivery?.transactions ?? [], chain)],
    isReplaceable: delivery?.holdsNonce === true && delivery.transactions.some(isInFlight),
  }
}

async function signedBefore(reader: Reader, account: Address, count: number, before?: Cursor): Promise<Review[]> {
  const range = IDBKeyRange.bound([account], [account, before?.signedAt ?? []])
  const reviews: Review[] = []
  for await (const { value } of reader.objectStore('reviews').index('signed').iterate(range, 'prev')) {
    if (before && value.signedAt === before.signedAt && value.id >= before.id) continue
    if (reviews.push(value) === count) break
  }
  return reviews
}

/** One page of what the account signed, on every chain, newest first. */
export async function listActivity(reader: Reader, account: Address, before?: Cursor) {
  const [chains, reviews] = await Promise.all([listChains(reader), signedBefore(reader, account, pageSize + 1, before)])
  const items = reviews.slice(0, pageSize).map((review) => itemOf(review, chains))
  const last = reviews.length > pageSize ? items.at(-1) : undefined
  return { items, next: last && { signedAt: last.signedAt, id: last.id } }
}

/** Text that changes when one of the account's latest signatures is made, mined or lost. */
export async function activityStamp(reader: Reader, account: Address): Promise<string> {
  const reviews = await signedBefore(reader, account, 5)
  return reviews.map((review) => `${review.id} ${statusOf(review)}`).join()
}
