import type { RefusalJson } from '../core/action/refusal.ts'
import { fail } from '../delivery/status.ts'
import { announceChange } from '../platform/changes.ts'
import { sessionValue } from '../platform/session.ts'
import { read, write } from '../storage/database.ts'
import { isUndecided, type Review } from '../storage/review.ts'
import { endReview, getReview, ReviewMovedOn, recordEvent } from '../storage/review-transitions.ts'
import { consumed } from './memory.ts'

// A review must end even when the database cannot store that, as on a full disk. Such an ending is kept in session
// storage until it can be journalled. It races with the consuming of an approval, and only the first of the two counts.

/** By review id. */
export const unrecordedEndings = sessionValue<Record<string, RefusalJson>>('unrecorded', {})

export const unrecordedEndingOf = async (id: string) => (await unrecordedEndings.get())[id]

export async function markUnrecorded(id: string, refusal: RefusalJson): Promise<void> {
  await unrecordedEndings.update((all) => ({ ...all, [id]: refusal }))
  announceChange()
}

/** Session storage is served from memory, so this can be awaited inside a database transaction. */
export const hasEnded = async ({ id, duty }: Review) => duty !== 'review' || Boolean(await unrecordedEndingOf(id))

export async function requireNotEnded(review: Review): Promise<void> {
  if (await hasEnded(review)) throw new ReviewMovedOn('This review has ended.')
}

export function consumeUnderLock<Consumed>(id: string, consume: () => Promise<Consumed>): Promise<Consumed> {
  return navigator.locks.request(`decide ${id}`, async () => {
    const approval = await consume()
    consumed.add(id)
    return approval
  })
}

/** False if the review has meanwhile been signed or has ended. `consumed` tells that even if the database cannot. */
export function endUnrecorded({ id }: Review, refusal: RefusalJson): Promise<boolean> {
  return navigator.locks.request(`decide ${id}`, async () => {
    const current = await read((reader) => getReview(reader, id)).catch(() => undefined)
    if (consumed.has(id) || (current && !isUndecided(current))) return false
    await markUnrecorded(id, refusal)
    return true
  })
}

/** Journals the unrecorded endings, if the database takes writes again. */
export async function journalUnrecorded(): Promise<void> {
  for (const [id, refusal] of Object.entries(await unrecordedEndings.get())) {
    try {
      await write(async (writer) => {
        const review = await getReview(writer, id)
        if (review.delivery) await fail(writer, review, 'DROPPED', refusal.message)
        else if (review.state === 'signed')
          await recordEvent(writer, { ...review, refusal, duty: undefined }, 'withheld')
        else await endReview(writer, review, refusal)
      })
    } catch (error) {
      if (!(error instanceof ReviewMovedOn)) return
    }
    await unrecordedEndings.update(({ [id]: _, ...others }) => others)
  }
}
