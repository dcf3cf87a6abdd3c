import { stringify } from '../action/json.ts'
import { Refusal } from '../action/refusal.ts'
import { isSigned } from '../action/states.ts'
import { diffTerms, noDiff, type Term } from '../card/diff.ts'
import { getReview, move } from '../journal/transitions.ts'
import { now } from '../store/clock.ts'
import { type Reader, startingWith } from '../store/database.ts'
import { type Bound, boundOf, isWalletBound, type Review } from '../store/review.ts'
import { succeed } from './again.ts'
import { journalled } from './faults.ts'
import { expiryOf, policyChangeOf } from './standing.ts'

const recentMs = 10 * 60_000

/** The card that the owner may take this one for. */
async function previousCard(reader: Reader, { requester, intentId, subject }: Review): Promise<Review | undefined> {
  const reviews = reader.objectStore('reviews')
  const revisions = (await reviews.index('intent').getAll([requester, intentId])).filter(({ shownAt }) => shownAt)
  if (revisions.length > 0) return revisions.sort((a, b) => (a.shownAt ?? 0) - (b.shownAt ?? 0)).at(-1)
  const last = (await reviews.index('shown').openCursor(startingWith(requester, subject.kind), 'prev'))?.value
  return last && !isSigned(last.state) && now() - (last.shownAt ?? 0) < recentMs ? last : undefined
}

/** Changes that the owner never answered are carried forward, or a second revision would wipe out the first one's diff. */
function compare(previous: Review | undefined, terms: Term[]): Pick<Review, 'diff' | 'unanswered'> {
  if (!previous?.terms) return { diff: noDiff }
  const { changes, quiet } = diffTerms(previous.terms, terms)
  const carried = previous.unanswered ? diffTerms(previous.unanswered, terms).changes : []
  const all = [...carried.filter((old) => !changes.some((change) => stringify(change) === stringify(old))), ...changes]
  return {
    diff: { changes: all, quiet },
    unanswered: all.length > 0 ? (previous.unanswered ?? previous.terms) : undefined,
  }
}

async function nonceTakenSince(reader: Reader, { subject, account, chainId, createdAt }: Review) {
  const nonce = subject.kind === 'action' && !subject.replaces ? subject.action?.nonce : undefined
  if (nonce === undefined) return undefined
  const since = IDBKeyRange.bound([account, createdAt], [account, []])
  const signed = await reader.objectStore('reviews').index('signed').getAll(since)
  const isTaken = signed.some(
    (other) =>
      other.chainId === chainId &&
      other.subject.kind === 'action' &&
      other.subject.action?.nonce === nonce &&
      !other.failure,
  )
  return isTaken ? new Refusal('NONCE_CHANGED', 'Another transaction took its nonce while it waited.') : undefined
}

async function stalenessOf(reader: Reader, review: Review, bound: Bound) {
  const [policyChange, nonceTaken] = await Promise.all([policyChangeOf(reader, bound), nonceTakenSince(reader, review)])
  return expiryOf(bound) ?? policyChange ?? nonceTaken
}

/** Puts an allowed review before the owner. One that the wallet bound, and that went stale unseen, is bound again instead. */
export function present(id: string): Promise<void> {
  return journalled(async (writer) => {
    const review = await getReview(writer, id)
    const bound = boundOf(review)
    if (review.state !== 'allowed' || !bound) return
    const [staleness, previous] = await Promise.all([
      isWalletBound(review) && stalenessOf(writer, review, bound),
      previousCard(writer, review),
    ])
    if (staleness) return succeed(writer, review, staleness)
    const { diff, unanswered } = compare(previous, review.terms ?? [])
    await move(writer, review, 'in_review', { diff, unanswered, shownAt: now() }, { card: review.card, diff })
  })
}
