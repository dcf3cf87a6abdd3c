import { type Address, zeroAddress } from 'viem'
import { contractOf } from '../core/action/asset.ts'
import type { Json } from '../core/action/json.ts'
import { type Notes, referenceOf } from '../core/action/notes.ts'
import type { Step } from '../core/action/simulation.ts'
import { limitsOfKind } from '../core/decode/limits.ts'
import { readMessage } from '../core/decode/message.ts'
import { type DecodeContext, withRole } from '../core/decode/reading.ts'
import type { Booking, Books } from '../storage/bookings.ts'
import { read } from '../storage/database.ts'
import type { JournalEntry } from '../storage/journal/entry.ts'
import { entriesOf } from '../storage/journal/groups.ts'
import type { Review, SignedTransaction } from '../storage/review.ts'
import type { ArchivedReview } from '../storage/schema.ts'
import { firstUnmined, isCancellation } from './fate.ts'
import { isPlainCall, movementsOf } from './movements.ts'
import { callsAt, isInFlight, type Sent } from './status.ts'

// What a signed review adds to the books. A review that has ended keeps little, so its journal entries give the rest.

const remarks = {
  unmeasured: 'The balances were not measured, so what no log shows may be missing.',
  unexplained: 'The balance changed by this amount in the same block, and no transfer explains it.',
  timeSeen: 'The time is when the wallet saw it mined.',
  timeSigned: 'Its journal entries are damaged. The time is when it was signed.',
  signed: 'Signed only. Its holder settles it, and the wallet does not see whether or when.',
  capped: 'At most this amount.',
  noReceipt: 'Its nonce was used, and no RPC gave a receipt. Look it up in an explorer.',
  unfollowed: 'Its chain was removed before it was seen mined. Add the chain again to find out.',
  repeated: 'Another wallet sent the same call in its place. Look it up in an explorer.',
  archived: 'Archived by an earlier release. The archive file has its time, amounts and fee.',
  archivedMessage: 'A message, archived by an earlier release. The archive file says whether it was a payment.',
}

const sentences = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join(' ') || undefined

const entriesFor = ({ id }: Review) => read((reader) => entriesOf(reader, { seq: 0, review: id }))

/** The request that a review carries out. Its calls begin at `firstCall` of those that the `notes` speak of. */
type Origin = { requester: string; intentId: string; notes: Notes; firstCall: number }

/** A speed-up is the owner's request, but makes the payment that the original's requester asked for. */
async function originOf(review: Review, entries: JournalEntry[]): Promise<Origin> {
  const { requester, intentId, subject } = review
  const own = { requester, intentId, notes: entries[0]?.notes ?? review.notes, firstCall: 0 }
  if (subject.kind !== 'action' || !subject.action || !subject.replaces || subject.replaces.cancels) return own
  const { review: id } = subject.replaces
  const original = await read((reader) => reader.objectStore('reviews').get(id))
  if (!original?.delivery) return own
  const origin = await originOf(original, await entriesFor(original))
  return { ...origin, firstCall: origin.firstCall + subject.action.nonce - original.subject.action.nonce }
}

const stepOf = ({ movements }: Json<Step>): Step => ({
  movements: movements.map((each) => ({ ...each, change: BigInt(each.change) })),
  grants: [],
})

type Sources = { review: Sent; entries: JournalEntry[]; origin: Origin }

function minedBooking({ review, entries, origin }: Sources, transaction: SignedTransaction, index: number): Booking[] {
  const { chainId, account, subject, simulation, reconciliation, creates, signedAt } = review
  const { hash, receipt, effects } = transaction
  if (!receipt) return []
  // After a reorg, the journal also has the entries of the block that was lost.
  const entry = entries.findLast(({ event, call }) => event === 'mined' && call === index)
  const reconciled = reconciliation && entries.findLast(({ actual }) => actual)?.actual?.steps[index]
  const measured = effects ?? (reconciled && stepOf(reconciled))
  const transfers = entry?.transfers?.map((each) => ({ ...each, amount: BigInt(each.amount) }))
  const calls = callsAt(review, index).map((call, at) => ({
    ...call,
    target: call.target === zeroAddress ? (creates?.[index]?.address ?? zeroAddress) : call.target,
    simulated: simulation?.steps[index + at],
  }))
  const referenceAt = (call?: number) =>
    call === undefined ? undefined : referenceOf(origin.notes, origin.firstCall + index + call)
  const moved = receipt.status ? movementsOf({ chainId, account, calls, transfers, measured }) : []
  const remark = sentences(
    isCancellation(review) && `Cancels ${subject.replaces?.hash}.`,
    receipt.status && !measured && !calls.every(isPlainCall) && remarks.unmeasured,
    entry ? entry.block_time === undefined && remarks.timeSeen : remarks.timeSigned,
  )
  return [
    {
      status: receipt.status ? 'mined' : 'reverted',
      time: entry?.block_time === undefined ? (entry ? Date.parse(entry.at) : signedAt) : entry.block_time * 1000,
      transaction: hash,
      block: receipt.blockNumber,
      fee: receipt.fee,
      reference: calls.length === 1 ? referenceAt(0) : undefined,
      remark,
      movements: moved.map(({ call, isUnexplained, ...movement }) => ({
        ...movement,
        reference: referenceAt(call),
        remark: isUnexplained && remarks.unexplained,
      })),
    },
  ]
}

/** The first transaction without a receipt, if the chain may have made its call all the same. */
function doubtfulBooking({ review, origin }: Sources): Booking[] {
  const { delivery, duty, failure, signedAt } = review
  const index = firstUnmined(review)
  const transaction = delivery.transactions[index]
  if (!transaction) return []
  const reference =
    callsAt(review, index).length === 1 ? referenceOf(origin.notes, origin.firstCall + index) : undefined
  const unknown = (remark: string, hash = transaction.hash): Booking[] => [
    { status: 'unknown', time: signedAt, transaction: hash, movements: [], reference, remark },
  ]
  const { lostTo } = delivery
  if (lostTo) return lostTo.isSameCall && lostTo.succeeded !== false ? unknown(remarks.repeated, lostTo.hash) : []
  if (transaction.minedIn !== undefined) return unknown(remarks.noReceipt)
  if (failure || !isInFlight(transaction)) return []
  if (duty === 'paused') return unknown(remarks.unfollowed)
  return delivery.holdsNonce ? [] : unknown(remarks.noReceipt)
}

/** The message passed its checks when it was signed, so no contract is asked again. */
const offline: DecodeContext = { tokenFacts: async () => ({ standard: 'unchecked', hasCode: true }) }

/** A message that lets one payee be paid one asset, as ERC-3009's and x402's do. An order or a permit pays nobody yet. */
async function signedBooking(review: Review, notes: Notes): Promise<Booking[]> {
  const { subject, account, requester, signedAt, duty, failure, refusal } = review
  const wasGivenOut = review.state === 'signed' && !duty && !failure && !refusal
  if (!wasGivenOut || subject.kind !== 'message' || subject.cosigns || subject.payload?.scheme !== 'eip712') return []
  const reading = await readMessage(subject.payload, { account, origin: requester }, offline).catch(() => undefined)
  if (!reading) return []
  const [[sent, ...moreSent], [payee, ...morePayees]] = [
    limitsOfKind([reading], 'send'),
    withRole([reading], 'recipient'),
  ]
  if (!sent || !payee || payee.address === account || moreSent.length + morePayees.length > 0) return []
  if (limitsOfKind([reading], 'receive').some(({ asset }) => asset !== sent.asset)) return []
  const movement = { asset: sent.asset, change: -sent.amount, party: payee.address, reference: referenceOf(notes, 0) }
  const remark = sentences(!sent.exact && remarks.capped, remarks.signed)
  return [{ status: 'signed', time: signedAt, movements: [movement], remark }]
}

/** `review` must have been signed. */
export async function booksOf(review: Review): Promise<Books> {
  const { chainId, account, delivery } = review
  const entries = await entriesFor(review)
  const origin = await originOf(review, entries)
  const sources = delivery && { review, entries, origin }
  const bookings = sources
    ? [
        ...delivery.transactions.flatMap((each, index) => minedBooking(sources, each, index)),
        ...doubtfulBooking(sources),
      ]
    : await signedBooking(review, origin.notes)
  const moved = bookings.flatMap(({ movements }) => movements.map(({ asset }) => contractOf(asset)))
  const reported = entries.flatMap(({ tokens = {} }) => Object.entries(tokens))
  const tokens = Object.fromEntries(reported.filter(([token]) => moved.includes(token as Address)))
  return { version: 1, chainId, account, requester: origin.requester, intentId: origin.intentId, tokens, bookings }
}

/** A release before 0.7.0 kept only the hashes of what it archived. */
export function archivedBooksOf({
  books,
  chainId,
  requester,
  intentId,
  state,
  reason,
  outcome,
}: ArchivedReview): Books {
  if (books) return books
  const archived = (remark: string, transaction?: Booking['transaction']): Booking => ({
    status: 'archived',
    transaction,
    movements: [],
    remark,
  })
  const { sent = [], made = [], winner, fate } = outcome ?? {}
  const mayHaveCost = reason === 'REVERTED' || reason === 'PARTIAL' || fate === 'unknown' || fate === 'pending'
  const unmade = mayHaveCost && !winner ? sent.filter((hash) => !made.includes(hash)).slice(0, 1) : []
  const bookings = [
    ...made.map((hash) => archived(remarks.archived, hash)),
    ...unmade.map((hash) => archived(`It reverted, or was not seen mined. ${remarks.archived}`, hash)),
    ...(state === 'signed' && !outcome && !reason ? [archived(remarks.archivedMessage)] : []),
  ]
  return { version: 1, chainId, requester, intentId, tokens: {}, bookings }
}
