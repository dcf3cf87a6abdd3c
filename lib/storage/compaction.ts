import { setAlarm } from '../platform/alarms.ts'
import { now } from '../platform/clock.ts'
import { sessionValue } from '../platform/session.ts'
import { type Reader, read, write } from './database.ts'
import { deflatedTermsOf, slimmed } from './ended-review.ts'
import { packOf, putPack, storedRowsOf } from './journal/rows.ts'

// Shrinks each review and proposal that has ended. Whatever has journal rows outside a pack is yet to be done, so a
// stopped worker loses no work, and what an older version stored is done in the same way.

/** For this long after a card was shown, a request of another intent may be compared with it. */
export const recentMs = 10 * 60_000

/** A pass is short, so that it never holds up a review. A backlog takes one pass every half minute. */
const [maxPerPass, backlogPauseMs] = [200, 30_000]

/** When the next pass is due, in Unix milliseconds. There is one when the browser starts. */
const dueAt = sessionValue<number | 'unplanned'>('compaction', 0)

async function plan(delayMs: number): Promise<void> {
  const at = now() + delayMs
  await Promise.all([dueAt.set(at), setAlarm('compaction', at)])
}

/** Call after any change, since that may have ended something. */
export async function planCompaction(): Promise<void> {
  if ((await dueAt.get()) === 'unplanned') await plan(recentMs)
}

async function stateOf(reader: Reader, id: string) {
  const [review, proposal, stored] = await Promise.all([
    reader.objectStore('reviews').get(id),
    reader.objectStore('proposals').get(id),
    storedRowsOf(reader, id),
  ])
  return { review, stored, hasEnded: !review?.duty && proposal?.due === undefined, last: stored.loose.at(-1) }
}

async function compact(id: string): Promise<'done' | 'later' | 'active'> {
  const { review, stored, hasEnded, last } = await read((reader) => stateOf(reader, id))
  if (!hasEnded || !last) return 'active'
  if (Math.abs(now() - last.at) < recentMs) return 'later'
  const [pack, terms] = await Promise.all([packOf(id, stored), review && deflatedTermsOf(review)])
  return write(async (writer) => {
    const latest = await stateOf(writer, id)
    if (!latest.hasEnded || latest.last?.seq !== last.seq) return 'later'
    await putPack(writer, pack, stored.loose)
    if (latest.review) await writer.objectStore('reviews').put(slimmed(latest.review, terms))
    return 'done'
  }, 'quiet')
}

function nextUnpacked(after: string): Promise<string | undefined> {
  const range = IDBKeyRange.lowerBound(after, true)
  return read(async (reader) => (await reader.objectStore('journal').index('review').openKeyCursor(range))?.key)
}

export async function compactIfDue(): Promise<void> {
  const at = await dueAt.get()
  // A time far ahead was planned before the clock was set back.
  if (at === 'unplanned' || (at > now() && at <= now() + recentMs)) return
  await dueAt.set('unplanned')
  let done = 0
  for (let id = await nextUnpacked(''); id !== undefined; id = await nextUnpacked(id)) {
    // On a full disk, or with a damaged pack, the review stays as it is.
    const outcome = await compact(id).catch(console.error)
    if (outcome === 'later') await planCompaction()
    if (outcome === 'done' && ++done === maxPerPass) return plan(backlogPauseMs)
  }
}
