import type { Address, Hex } from 'viem'
import type { Chain } from '../chain/rpc/chain.ts'
import type { Asset } from '../core/action/asset.ts'
import { sum } from '../core/action/simulation.ts'
import type { Kind } from '../core/action/states.ts'
import type { Row } from '../core/card/model.ts'
import { describeTooLate, describeWinner } from '../core/card/outcome-card.ts'
import { withRoles } from '../core/card/stored-rows.ts'
import { formatAmount, plainText, text } from '../core/card/values.ts'
import { isCancellation, outcomeOnChain, overtakerOf, rivalsOf } from '../delivery/fate.ts'
import { isDropped, isInFlight, type Sent } from '../delivery/status.ts'
import { nowSeconds } from '../platform/clock.ts'
import type { Reader } from '../storage/database.ts'
import { executionIn, type Review, replacedReviewOf, type SignedTransaction } from '../storage/review.ts'
import { type Resemblance, type Status, statusLabel } from './activity-labels.ts'
import type { Dust } from './history/dust.ts'

/** `others` counts the further parties of the same kind. */
export type Party = {
  relation: 'to' | 'from' | 'for' | 'with'
  address: Address
  name?: string
  others: number
  resembles?: Resemblance
}

export type ActivityItem = {
  id: string
  kind: Kind | 'transfer'
  title: string
  /** A transfer that was found in logs has none. */
  requester?: string
  chainId: number
  chain: string
  /** Milliseconds. For a transfer, it is its block's time. */
  signedAt: number
  isTimeEstimated?: boolean
  party?: Party
  /** The asset of the first flow, where that is certain. */
  asset?: Asset
  /** The transaction that an explorer can show. */
  hash?: Hex
  /** Why it is folded away. */
  dust?: Dust
  status: Status
  /** Set if one of the guard's checks reverted it. */
  byGuard?: true
  /** Why it has that status, unless it is plain. */
  cause?: string
  /** The card's rows of what leaves, arrives or is granted. They give the approved amounts, not the mined ones. */
  flows: Row[]
  /** What logs show that a transaction signed here brought the account. */
  received?: Row[]
  rows: Row[]
  /** Whether it can still be sped up or cancelled. */
  isReplaceable: boolean
  /** A dropped transaction cannot be sped up, but can be cancelled, so that nobody can have it mined later. */
  isCancellable: boolean
}

/** The last item of a page. Two can be signed in one millisecond, and the index then orders them by id. */
export type Cursor = { signedAt: number; id: string }

const listedRoles: Row['role'][] = ['recipient', 'spender', 'contract', 'replaces']

function statusOf({ subject, state, failure, refusal, reconciliation, duty }: Review): Status {
  if (subject.kind === 'message') return failure || refusal ? 'unsigned' : 'signed'
  if (duty === 'paused') return 'unfollowed'
  if (state === 'failed' && failure) return failure.reason.toLowerCase() as Status
  if (reconciliation?.verdict === 'outside') return 'differs'
  return state === 'confirmed' || state === 'reconciled' ? 'confirmed' : 'pending'
}

const differenceOf = ({ reconciliation }: Review) =>
  reconciliation?.verdict === 'outside' ? `Mined outside its bounds: ${reconciliation.difference}.` : undefined

/** A guarded transaction that is past its expiry stays in the pools, and would burn its fee. */
function overdueNote(review: Review): string | undefined {
  if (!review.delivery || statusOf(review) !== 'pending' || nowSeconds() < review.subject.action.expires_at) return
  if (executionIn(review).kind !== 'guarded') return
  const wayOut = review.subject.lapsesAt ? 'Cancel it.' : 'Speed it up, which gives it a new expiry, or cancel it.'
  return `It was not mined before its expiry, so it can only revert.${review.outbidBy ? '' : ` ${wayOut}`}`
}

type Standing = { status: Status; cause?: string; winner?: Hex }

/** Says whether the call of a review that lost its nonce was made all the same. */
async function standingOfLoser(reader: Reader, review: Sent): Promise<Standing | undefined> {
  const { fate, winner } = await outcomeOnChain(reader, review)
  if (!winner && review.failure?.reason !== 'REPLACED') return undefined
  const standing = (status: Status, cause = describeWinner(winner, fate)) => ({ status, cause, winner: winner?.hash })
  const rivals = await rivalsOf(reader, review)
  const victor = rivals.find(({ delivery }) => delivery.transactions.some(({ hash }) => hash === winner?.hash))
  const overtaker = await overtakerOf(reader, review)
  if (overtaker && !winner?.isSameCall && overtaker.winner?.isSameCall) {
    return standing('too_late', describeTooLate(overtaker.winner))
  }
  if (fate === 'yes') return standing(victor && victor.signedAt < review.signedAt ? 'not_needed' : 'sped_up')
  if (fate !== 'no') return standing(fate === 'partly' ? 'partial' : 'unknown')
  if (winner?.isSameCall) return standing('reverted')
  return victor && isCancellation(victor)
    ? standing('cancelled', 'It was cancelled in time, so this call was not made.')
    : standing('replaced')
}

async function standingOf(reader: Reader, review: Review): Promise<Standing> {
  const status = statusOf(review)
  if (status === 'unfollowed') {
    return { status, cause: 'Its chain was removed. It may have been mined: add the chain again to find out.' }
  }
  if (status === 'pending' && review.delivery?.transactions.some(({ receipt, minedIn }) => !receipt && minedIn)) {
    return { status: 'unknown', cause: 'It was mined, but no RPC gives its receipt. Add one that does in Settings.' }
  }
  const lost = review.state === 'failed' && review.delivery && (await standingOfLoser(reader, review))
  const hasEnded = review.state === 'failed' || status === 'unsigned'
  const cause = hasEnded ? (review.failure ?? review.refusal)?.message : (differenceOf(review) ?? overdueNote(review))
  return lost || { status, cause }
}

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

/** An older version stored no flow on the card of a payment to the account itself. Its call still has the amount. */
function ownPaymentRows(review: Review): Row[] {
  const { card, account } = review
  const isOwn = ({ role, value }: Row) => role === 'recipient' && value.type === 'address' && value.address === account
  if (!card || isCancellation(review) || !withRoles(card.rows).some(isOwn)) return []
  const amounts = card.breakdown.flatMap(({ rows }) => rows.filter(({ value }) => value.type === 'amount').slice(0, 1))
  return amounts.map(({ value }) => ({ label: 'Send', value, flow: 'out' }))
}

/** A message keeps all its rows. A transaction keeps its flows and parties, and its receipt replaces the rest. */
function factsOf(review: Review): Row[] {
  const { subject, card } = review
  const rows = card?.rows ?? []
  if (subject.kind === 'message') return rows.map(({ lines: _, ...row }) => row)
  const kept = withRoles(rows)
    .filter(({ flow, role }) => flow || listedRoles.includes(role))
    .map(({ label, value, flow }) => ({ label, value, flow }))
  return kept.some(({ flow }) => flow) ? kept : [...ownPaymentRows(review), ...kept]
}

/** The name that the owner has for an address now. It may have been given after the card was drawn. */
export type NameOf = (chainId: number, address: Address) => string | undefined

const relations = { recipient: 'to', spender: 'for', contract: 'with' } as const

function partyOf({ card, chainId, account }: Review, nameOf: NameOf): Party | undefined {
  const rows = withRoles(card?.rows ?? [])
  const parties = Object.entries(relations).flatMap(([wanted, relation]) =>
    rows.flatMap(({ role, value }) => (role === wanted && value.type === 'address' ? { ...value, relation } : [])),
  )
  // A swap's recipient is the account itself, and its other party is the contract.
  const first = parties.find(({ address }) => address !== account) ?? parties[0]
  if (!first) return undefined
  const { relation, address, name } = first
  const others = parties.filter((each) => each.relation === relation && ![address, account].includes(each.address))
  return { relation, address, name: nameOf(chainId, address) ?? name, others: others.length }
}

/** A row does not name its asset, but the signed bounds do, if they have only one on that side. */
function assetOf({ subject }: Review, [main]: Row[]): Asset | undefined {
  if (subject.kind === 'message' || !subject.action || !main?.flow) return undefined
  const { send_max, receive_min, grant_max } = subject.action
  const assets = new Set({ out: send_max, in: receive_min, grant: grant_max }[main.flow].map(({ asset }) => asset))
  return assets.size === 1 ? [...assets][0] : undefined
}

/** All that a search can find a review by. */
export async function wordsOf(reader: Reader, review: Review, chains: Chain[], nameOf: NameOf): Promise<string> {
  const { card, chainId, requester, delivery, subject } = review
  const values = factsOf(review).map(({ value }) => value)
  const names = values.map((value) => (value.type === 'address' ? nameOf(chainId, value.address) : undefined))
  const hashes = [...(delivery?.transactions ?? []), delivery?.lostTo].map((each) => each?.hash)
  const targets = subject.kind === 'action' ? (subject.action?.calls.map(({ target }) => target) ?? []) : []
  const chain = chains.find(({ id }) => id === chainId)?.name
  const status = statusLabel({ ...(await standingOf(reader, review)), byGuard: review.failure?.byGuard })
  const headings = [card?.title, status, requester, chain, partyOf(review, nameOf)?.relation]
  return [...headings, ...values.map(plainText), ...names, ...hashes, ...targets].join(' ')
}

export async function itemOf(reader: Reader, review: Review, chains: Chain[], nameOf: NameOf): Promise<ActivityItem> {
  const { id, requester, card, delivery } = review
  const chain = chains.find((each) => each.id === review.chainId)
  const { status, cause, winner } = await standingOf(reader, review)
  const replacedBy: Row[] = winner ? [{ label: 'Mined instead', value: { type: 'hex', hex: winner } }] : []
  const facts = factsOf(review)
  const flows = facts.filter(({ flow }) => flow)
  const isReplaceable = status === 'pending' && delivery?.holdsNonce === true && delivery.transactions.some(isInFlight)
  return {
    id,
    kind: review.subject.kind,
    title: card?.title ?? 'Signature',
    requester,
    chainId: review.chainId,
    chain: chain?.name ?? `Chain ${review.chainId}`,
    signedAt: review.signedAt ?? review.createdAt,
    status,
    byGuard: review.failure?.byGuard,
    cause,
    party: partyOf(review, nameOf),
    asset: assetOf(review, flows),
    hash: winner ?? delivery?.transactions.findLast(({ progress }) => progress !== 'unsent')?.hash,
    flows,
    rows: [...facts.filter(({ flow }) => !flow), ...deliveryRows(delivery?.transactions ?? [], chain), ...replacedBy],
    isReplaceable,
    isCancellable: isReplaceable || (isDropped(review) && !winner && !replacedReviewOf(review)),
  }
}

/** What the account signed, on every chain, newest first. */
export async function signedBefore(
  reader: Reader,
  account: Address,
  count: number,
  before?: Cursor,
  isWanted?: (review: Review) => Promise<boolean>,
): Promise<Review[]> {
  const range = IDBKeyRange.bound([account], [account, before?.signedAt ?? []])
  const reviews: Review[] = []
  for await (const { value } of reader.objectStore('reviews').index('signed').iterate(range, 'prev')) {
    if (before && value.signedAt === before.signedAt && value.id >= before.id) continue
    if ((!isWanted || (await isWanted(value))) && reviews.push(value) === count) break
  }
  return reviews
}

/** Text that changes when one of the account's latest signatures is made, mined or lost. */
export async function activityStamp(reader: Reader, account: Address, chainId?: number): Promise<string> {
  const reviews = await signedBefore(reader, account, 5)
  const onChain = reviews.filter((review) => chainId === undefined || review.chainId === chainId)
  return onChain.map((review) => `${review.id} ${statusOf(review)}`).join()
}
