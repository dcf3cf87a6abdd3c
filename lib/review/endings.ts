import { sparesProposal } from '../action/proposal.ts'
import { outcomes, type Reason, Refusal, type RefusalJson } from '../action/refusal.ts'
import { refusalCard } from '../card/refusal-card.ts'
import { topicOf } from '../journal/topics.ts'
import { type Details, getReview, move, Overtaken, record } from '../journal/transitions.ts'
import { showRefusal } from '../prompts/notices.ts'
import { chainName } from '../settings/chains.ts'
import { policyVersion } from '../settings/commit.ts'
import { nowSeconds } from '../store/clock.ts'
import { type Reader, read, type Writer, write } from '../store/database.ts'
import { isWalletBound, type Review } from '../store/review.ts'
import { countBytes, countRefusal } from './limits.ts'
import { payeeOffer } from './payee.ts'
import { inOwnersUnits } from './units.ts'
import { endUnrecorded } from './unrecorded.ts'

// The ways in which a review ends without a signature.

/** These two are the requester's or the owner's own doing: there is nothing to tell, and nothing to try again. */
const isWithdrawal = (reason: Reason) => reason === 'SUPERSEDED' || reason === 'CANCELLED'

/** What the journal is told of a refusal. The policy version is the one in force, unless it cannot be read. */
export async function refusalEntry(reader: Reader, chainId: number, refusal: RefusalJson): Promise<Details> {
  const policy_version = await policyVersion(reader, chainId).catch(() => undefined)
  return { outcome: outcomes[refusal.reason], ...refusal, unread: undefined, payee: undefined, policy_version }
}

/** Stores a refusal. An EXPIRE of a card that the wallet bound leaves "Review again" on offer, unless it is `final`. */
export async function end(writer: Writer, review: Review, refusal: RefusalJson, final = false, trace: Details = {}) {
  const outcome = outcomes[refusal.reason]
  const entry = { ...(await refusalEntry(writer, review.chainId, refusal)), ...trace }
  if (review.retry === 'offered' && (final || isWithdrawal(refusal.reason))) {
    return record(writer, { ...review, refusal, retry: undefined, duty: undefined }, 'withdrawn', entry)
  }
  const canRetry = outcome === 'EXPIRE' && !final && !isWithdrawal(refusal.reason) && isWalletBound(review)
  const next = canRetry && review.shownAt ? { retry: 'offered' as const } : { duty: undefined }
  const ended = await move(writer, review, outcome === 'BLOCK' ? 'blocked' : 'expired', { refusal, ...next }, entry)
  await countBytes(writer, review.requester, (await topicOf(writer, review.id))?.bytes ?? 0)
  return ended
}

type About = Pick<Review, 'id' | 'requester' | 'chainId' | 'hash'> & Partial<Pick<Review, 'subject'>>

function staysInInbox({ subject }: About, { reason }: RefusalJson): boolean {
  return (subject?.proposal?.deadline ?? 0) > nowSeconds() && sparesProposal(reason)
}

export async function tellOwner(about: About, refusal: RefusalJson) {
  const { id, requester, chainId, hash: reviewHash } = about
  const chain = await read((reader) => chainName(reader, chainId)).catch(() => `Chain ${chainId}`)
  const unread = refusal.unread && { ...refusal.unread, chainId }
  const card = await inOwnersUnits(chainId, refusalCard(refusal, { requester, chain, reviewHash }))
  if (staysInInbox(about, refusal))
    card.wayOut = 'The proposal is still in your inbox. Open it again once this has passed.'
  const payee = refusal.payee && (await payeeOffer(chainId, refusal.payee).catch(() => undefined))
  await showRefusal({ id, card, unread, payee }).catch(console.error)
}

/** Ends a review, even if the journal cannot be written, and shows the owner why. */
export async function refuse(review: Review, cause: Refusal, trace: Details = {}): Promise<void> {
  const refusal = cause.toJSON()
  let ended = review
  try {
    ended = await write(async (writer) => {
      const stored = await end(writer, await getReview(writer, review.id), refusal, false, trace)
      if (!isWithdrawal(refusal.reason) && !stored.retry) await countRefusal(writer, review.requester)
      return stored
    }, 'relaxed')
  } catch (error) {
    if (error instanceof Overtaken || !(await endUnrecorded(review, refusal))) return
  }
  if (isWithdrawal(refusal.reason) || ended.retry) return
  if (outcomes[refusal.reason] === 'BLOCK' || ended.shownAt || isWalletBound(ended)) await tellOwner(ended, refusal)
}

export const cancel = (review: Review, message: string) => refuse(review, new Refusal('CANCELLED', message))

/** The owner's no. It holds even if it cannot be journalled. */
export async function reject(review: Review): Promise<void> {
  try {
    await write(async (writer) => {
      const current = await getReview(writer, review.id)
      if (current.retry === 'offered')
        await record(writer, { ...current, retry: 'declined', duty: undefined }, 'declined')
      else await move(writer, current, 'rejected', { duty: undefined, unanswered: undefined })
    })
  } catch (error) {
    if (error instanceof Overtaken) return
    await refuse(review, new Refusal('JOURNAL_UNAVAILABLE', 'The owner rejected it, and that could not be journalled.'))
  }
}
