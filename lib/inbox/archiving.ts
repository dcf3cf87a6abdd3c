import { invalidParams } from '../core/action/rpc-error.ts'
import { isSigned } from '../core/action/states.ts'
import { booksOf } from '../delivery/bookings.ts'
import { outcomeOnChain } from '../delivery/fate.ts'
import { mayStillBeMined } from '../delivery/status.ts'
import { now } from '../platform/clock.ts'
import { isAtomic } from '../signing/guard/atomic.ts'
import { hashesOf } from '../signing/outcome.ts'
import type { Books } from '../storage/bookings.ts'
import { read, type Writer, write } from '../storage/database.ts'
import { requireArchive } from '../storage/journal/archive.ts'
import { latestArchive } from '../storage/journal/export.ts'
import { parseLine } from '../storage/journal/groups.ts'
import { append } from '../storage/journal/journal.ts'
import { isPacked } from '../storage/journal/rows.ts'
import type { StoredProposal } from '../storage/proposal.ts'
import { type Review, reasonOf, replacedReviewOf } from '../storage/review.ts'
import type { ArchivedReview, JournalGroup } from '../storage/schema.ts'

// Removes from the browser what an archive of the journal holds, apart from what the wallet still needs.

/** Reads a large store a few hundred rows at a time. */
async function* batchesOf<Row extends { id: string }>(store: {
  getAll(range: IDBKeyRange, count: number): Promise<Row[]>
}) {
  for (let after: string | undefined = ''; after !== undefined; ) {
    const batch: Row[] = await store.getAll(IDBKeyRange.lowerBound(after, true), 500)
    yield batch
    after = batch.at(-1)?.id
  }
}

const linksOf = (review: Review) =>
  [
    review.subject.proposal?.id,
    review.deferredTo,
    typeof review.retry === 'object' ? review.retry.successor : undefined,
    replacedReviewOf(review),
    ...(review.outbidBy ?? []),
  ].flatMap((id) => id ?? [])

async function endsBy(writer: Writer, id: string, through: number): Promise<boolean> {
  const [pack, loose] = await Promise.all([
    writer.objectStore('packs').index('review').get(id),
    writer.objectStore('journal').index('review').getAllKeys(id),
  ])
  return (loose.at(-1) ?? pack?.last.seq ?? 0) <= through
}

/** The reviews and proposals that are over for good, are wholly in the archive, and are linked to none that stays. */
async function removableIds(writer: Writer, groups: JournalGroup[], through: number): Promise<Set<string>> {
  const ids = groups.flatMap(({ review }) => review ?? [])
  const areWithin = await Promise.all(ids.map((id) => endsBy(writer, id, through)))
  const removable = new Set(ids.filter((_, at) => areWithin[at]))
  const linked = new Map<string, string[]>()
  const link = (from: string, to: string) => linked.set(from, [...(linked.get(from) ?? []), to])
  for await (const reviews of batchesOf<Review>(writer.objectStore('reviews'))) {
    for (const review of reviews) {
      if (review.duty || mayStillBeMined(review)) removable.delete(review.id)
      for (const other of linksOf(review)) {
        link(review.id, other)
        link(other, review.id)
      }
    }
  }
  for await (const proposals of batchesOf<StoredProposal>(writer.objectStore('proposals'))) {
    // The verifier needs the approvals of a change of policy, in order to accept the policy that followed.
    for (const { id, due, state } of proposals) if (due !== undefined || state === 'applied') removable.delete(id)
  }
  // A Set's iterator reaches what is added on the way, so whatever stays keeps all that it is linked to.
  const staying = new Set([...linked.keys()].filter((id) => !removable.has(id)))
  for (const id of staying) {
    removable.delete(id)
    for (const other of linked.get(id) ?? []) staying.add(other)
  }
  return removable
}

/** Changes of settings stay. The verifier replays them, and restoring a backup reads from them what the owner removed. */
async function isRequestEntry(writer: Writer, { seq, standing }: JournalGroup): Promise<boolean> {
  const row = standing ? undefined : await writer.objectStore('journal').get(seq)
  return !row || (!isPacked(row) && ['reported', 'flood_cut_off'].includes(parseLine(row).event))
}

async function remainsOf(writer: Writer, review: Review): Promise<ArchivedReview | undefined> {
  const { id, requester, intentId, chainId, hash, state, subject, refusal } = review
  const expiry = refusal?.reason === 'EXPIRED' ? refusal.message : undefined
  if (!hash || !(isSigned(state) || expiry)) return undefined
  const reason = reasonOf(review)
  const outcome = review.delivery && { ...(await outcomeOnChain(writer, review)), sent: hashesOf(review) }
  const proposalHash = isSigned(state) ? subject.proposal?.hash : undefined
  const ending = { state, reason, expiry, outcome, ...(isAtomic(review) && { isAtomic: true }) }
  return { version: 1, id, requester, intentId, chainId, hash, proposalHash, ...ending }
}

/** Reading a review's compressed entries outlasts a transaction, so this comes before the one that removes them. */
async function booksThrough(through: number): Promise<Map<string, Books>> {
  const groups = await read((reader) => reader.objectStore('topics').getAll(IDBKeyRange.upperBound(through)))
  const books = new Map<string, Books>()
  for (const id of groups.flatMap(({ review }) => review ?? [])) {
    const review = await read((reader) => reader.objectStore('reviews').get(id))
    if (review && isSigned(review.state)) books.set(id, await booksOf(review))
  }
  return books
}

async function removeReviews(writer: Writer, ids: Set<string>, books: Map<string, Books>): Promise<void> {
  // An outcome may depend on a rival review, so none is deleted until all have been read.
  for await (const reviews of batchesOf<Review>(writer.objectStore('reviews'))) {
    const keeping = reviews.map(async (review) => {
      const remains = ids.has(review.id) && (await remainsOf(writer, review))
      if (remains) await writer.objectStore('archivedReviews').put({ ...remains, books: books.get(review.id) })
    })
    await Promise.all(keeping)
  }
  const stores = ['reviews', 'proposals', 'enclosures'] as const
  await Promise.all([...ids].flatMap((id) => stores.map(async (name) => writer.objectStore(name).delete(id))))
}

/** Deletes the entries through `through` but those of the `kept` groups, and returns how many stay. */
async function removeEntries(writer: Writer, kept: JournalGroup[], through: number): Promise<number> {
  const journal = writer.objectStore('journal')
  const ofGroups = kept.map(async ({ seq, review }) => {
    if (!review) return [seq]
    const [pack, loose] = await Promise.all([
      writer.objectStore('packs').get(seq),
      journal.index('review').getAllKeys(review),
    ])
    return [...(pack?.seqs ?? []), ...loose]
  })
  const staying = (await Promise.all(ofGroups))
    .flat()
    .filter((seq) => seq <= through)
    .sort((a, b) => a - b)
  // A pack and a group are stored under their first entry's number, so the same ranges clear all three stores.
  const gaps = [...staying, through + 1].flatMap((end, at) => {
    const start = staying[at - 1] ?? 0
    return end > start + 1 ? [IDBKeyRange.bound(start, end, true, true)] : []
  })
  const stores = ['journal', 'packs', 'topics'] as const
  await Promise.all(gaps.flatMap((gap) => stores.map(async (name) => writer.objectStore(name).delete(gap))))
  return staying.length
}

/** `checkpointLine` is the last line of the saved archive. All of it is removed, or nothing. */
export async function removeArchived(checkpointLine: string): Promise<{ removed: number; kept: number }> {
  const { checkpoint, previous } = await requireArchive(checkpointLine)
  const { through, hash } = checkpoint
  const books = await booksThrough(through)
  return write(async (writer) => {
    if ((await latestArchive(writer))?.through !== previous?.through) {
      throw invalidParams('Another archive was made meanwhile. Nothing more was removed.')
    }
    const groups = await writer.objectStore('topics').getAll(IDBKeyRange.upperBound(through))
    const ids = await removableIds(writer, groups, through)
    const areRemoved = await Promise.all(
      groups.map((each) => (each.review ? ids.has(each.review) : isRequestEntry(writer, each))),
    )
    // The entry comes first, while the one that it is chained to is sure to be there.
    await append(writer, { event: 'journal_archived', through, through_hash: hash })
    await removeReviews(writer, ids, books)
    const kept = await removeEntries(
      writer,
      groups.filter((_, at) => !areRemoved[at]),
      through,
    )
    await writer.objectStore('archives').add({ version: 1, through, hash, kept, at: now() })
    return { removed: through - (previous?.through ?? 0) + (previous?.kept ?? 0) - kept, kept }
  })
}
