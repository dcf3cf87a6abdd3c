import { Refusal } from '../../core/action/refusal.ts'
import { isOpen, isSigned } from '../../core/action/states.ts'
import { diffTerms, noDiff, relationOf } from '../../core/card/diff.ts'
import type { Diff, Term } from '../../core/card/model.ts'
import type { Directory } from '../../core/policy/directory.ts'
import { now } from '../../platform/clock.ts'
import { recentMs } from '../../storage/compaction.ts'
import { type Reader, read, startingWith } from '../../storage/database.ts'
import { type ShownTerms, shownTermsOf } from '../../storage/ended-review.ts'
import { actionOf, isWalletBound, owner, type Review, type ReviewIn } from '../../storage/review.ts'
import { getReview, reviewsOfIntent, transition, writeOrRefuse } from '../../storage/review-transitions.ts'
import { loadDirectory } from '../../storage/settings/directory.ts'
import { duplicateFlagger } from '../duplicates.ts'
import { drawnCards } from '../memory.ts'
import { rebind } from '../rebind.ts'
import { stalenessOf } from './expiry.ts'

const maxRecentCards = 16

/** A recent card of another intent, which the owner saw end unsigned, and which this request tries again. */
async function retriedCard(reader: Reader, review: ReviewIn<'allowed'>, askedAt: number): Promise<Review | undefined> {
  const shown = reader.objectStore('reviews').index('shown')
  let cursor = await shown.openCursor(startingWith(review.requester, review.subject.kind), 'prev')
  for (let seen = 0; cursor && seen < maxRecentCards; seen++, cursor = await cursor.continue()) {
    const { shownAt = 0, terms = [], state, diff } = cursor.value
    if (now() - shownAt >= recentMs) break
    // A request that was already waiting when that card was shown, such as the next invoice, is no answer to it.
    const relation = askedAt < shownAt || isOpen(state) ? 'unrelated' : relationOf(terms, review.terms)
    if (relation === 'unrelated') continue
    if (isSigned(state)) break
    if (relation === 'retry' || unansweredOf(cursor.value)) return cursor.value
    // Slight moves add up, so a fresh quote is compared with earlier ones too, back to the last that showed a change.
    if (relation === 'repeat' || diff?.changes.length) break
  }
  return undefined
}

const lastShown = (revisions: Review[]) =>
  revisions
    .filter(({ shownAt }) => shownAt)
    .sort((a, b) => (a.shownAt ?? 0) - (b.shownAt ?? 0))
    .at(-1)

/** The card that the owner may mistake this one for: the last of its intent, or else one that it tries again. */
async function previousCard(reader: Reader, review: ReviewIn<'allowed'>): Promise<Review | undefined> {
  const { requester, intentId, subject } = review
  const revisions = await reviewsOfIntent(reader, requester, intentId)
  const shown = lastShown(revisions)
  if (shown || requester === owner) return shown
  const proposal = subject.proposal && (await reader.objectStore('proposals').get(subject.proposal.id))
  const askedAt = proposal?.createdAt ?? Math.min(...revisions.map(({ createdAt }) => createdAt))
  return retriedCard(reader, review, askedAt)
}

type ComparedCard = ShownTerms & Pick<Review, 'retry'>

/** Rejecting a card that has gone stale answers it too. */
const unansweredOf = ({ retry, unanswered }: ComparedCard) => (retry === 'declined' ? undefined : unanswered)

/** The terms that the owner last answered or first saw are carried forward until the owner answers. */
function diffAgainst(previous: ComparedCard | undefined, terms: Term[]): { diff: Diff; unanswered?: Term[] } {
  if (!previous?.terms) return { diff: noDiff }
  const unanswered = unansweredOf(previous) ?? previous.terms
  return { diff: diffTerms(unanswered, terms, previous.terms), unanswered }
}

async function nonceTakenSince(reader: Reader, { subject, account, chainId, createdAt }: ReviewIn<'allowed'>) {
  if (subject.kind !== 'action' || subject.replaces) return undefined
  const since = IDBKeyRange.bound([account, createdAt], [account, []])
  const signed = await reader.objectStore('reviews').index('signed').getAll(since)
  const isTaken = signed.some(
    (other) => other.chainId === chainId && actionOf(other)?.nonce === subject.action.nonce && !other.failure,
  )
  return isTaken ? new Refusal('NONCE_CHANGED', 'Another transaction took its nonce while it waited.') : undefined
}

/** The terms of the intent's last card. Those of a compacted review cannot be inflated inside a transaction. */
async function earlierTermsOf({ requester, intentId }: Review) {
  const earlier = lastShown(await read((reader) => reviewsOfIntent(reader, requester, intentId)))
  return earlier && { id: earlier.id, ...(await shownTermsOf(earlier)) }
}

/** allowed → in_review. A review that the wallet bound, and that went stale before it was shown, is bound again. */
export async function present(allowed: Review): Promise<void> {
  const [earlier, directory] = await Promise.all([
    earlierTermsOf(allowed),
    // It only names a payee in a warning.
    loadDirectory(allowed.chainId, allowed.account).catch((): Directory => new Map()),
  ])
  return writeOrRefuse(async (writer) => {
    const review = await getReview(writer, allowed.id)
    if (review.state !== 'allowed') return
    const [outdated, nonceTaken, previous] = await Promise.all([
      stalenessOf(writer, review),
      nonceTakenSince(writer, review),
      previousCard(writer, review),
    ])
    const staleness = outdated ?? nonceTaken
    if (staleness && isWalletBound(review)) return rebind(writer, review, staleness)
    const compared = previous?.deflatedTerms && previous.id === earlier?.id ? { ...previous, ...earlier } : previous
    const { diff, unanswered } = diffAgainst(compared, review.terms)
    // Duplicates are looked for here, since two requests whose cards are drawn at once would each miss the other.
    const flag = await duplicateFlagger(writer, review, directory)
    const [card, drawn] = [flag(review.card), drawnCards.get(review.id)]
    if (drawn) drawnCards.set(review.id, flag(drawn))
    const shown = { ...review, card, state: 'in_review' as const, diff, unanswered, shownAt: now() }
    await transition(writer, review, shown, { card, diff })
  })
}
