import type { RefusalJson } from '../action/refusal.ts'
import { getReview } from '../journal/transitions.ts'
import { voided } from '../prompts/queue.ts'
import { announceChange } from '../store/changes.ts'
import { read } from '../store/database.ts'
import { isUndecided, type Review } from '../store/review.ts'

// Endings that the database could not store. Of such an ending and the consuming of an approval, only the first counts.

const decidingAlone = <Result>(id: string, work: () => Promise<Result>): Promise<Result> =>
  navigator.locks.request(`decide ${id}`, work)

/** Whoever ends a review saw it open in this worker's life, so this tells what an unreadable database cannot. */
const consumed = new Set<string>()

export function consumingAlone(id: string, consume: () => Promise<Review>): Promise<Review> {
  return decidingAlone(id, async () => {
    const signed = await consume()
    consumed.add(id)
    return signed
  })
}

export async function markVoided(id: string, refusal: RefusalJson): Promise<void> {
  await voided.update((all) => ({ ...all, [id]: refusal }))
  announceChange()
}

/** The row does not show such an ending. `voided` is in memory once it has been read, so a transaction stays open. */
export const hasEnded = async ({ id, duty }: Review) => duty !== 'review' || (await voided.get())[id] !== undefined

/** False if the review has been signed, or has ended, meanwhile. */
export function endUnrecorded({ id }: Review, refusal: RefusalJson): Promise<boolean> {
  return decidingAlone(id, async () => {
    const current = await read((reader) => getReview(reader, id)).catch(() => undefined)
    if (consumed.has(id) || (current && !isUndecided(current))) return false
    await markVoided(id, refusal)
    return true
  })
}
