import { announceChange } from '../platform/changes.ts'
import { sessionValue } from '../platform/session.ts'
import { read } from '../storage/database.ts'
import { replacedReviewOf } from '../storage/review.ts'
import { isCancellation, outcomeOnChain, overtakerOf, rivalsOf } from './fate.ts'
import { hasReverted } from './receipts.ts'
import type { Sent } from './status.ts'

// The window closes at the approval, so the owner must be told of any ending that they would not expect.

export type Surprise = { id: string; kind: 'failed' | 'outside_bounds' | 'too_late' | 'mined_after_all' }

/** Those that the owner has not been told of yet. */
export const surprises = sessionValue<Surprise[]>('surprises', [])

export async function noteSurprise(id: string, kind: Surprise['kind']): Promise<void> {
  await surprises.update((all) => [...all.filter((each) => each.id !== id || each.kind !== kind), { id, kind }])
  announceChange()
}

const minedCount = ({ delivery }: Sent) => delivery.transactions.filter(({ receipt }) => receipt).length
const nonceLeftBy = (review: Sent) => review.subject.action.nonce + minedCount(review)

/** It is no news that a transaction lost to the owner's own replacement, or to a local chain that was reverted. */
async function isUnexpectedFailure(before: Sent, after: Sent): Promise<boolean> {
  if (!after.failure || after.failure.reason === before.failure?.reason) return false
  if (hasReverted(after)) return true
  if (before.failure || after.outbidBy || !before.delivery.sendable) return false
  if (after.failure.reason === 'REPLACED' && replacedReviewOf(after)) return false
  return (await read((reader) => outcomeOnChain(reader, after))).fate !== 'yes'
}

/** The signed replacements that were meant to stop a call which has now been mined. */
function beatenBy(review: Sent): Promise<Sent[]> {
  return read(async (reader) => {
    const stoppers = (await rivalsOf(reader, review)).filter((each) => isCancellation(each) || each.subject.displaces)
    const overtakers = await Promise.all(stoppers.map((each) => overtakerOf(reader, each)))
    return stoppers.filter((_, at) => overtakers[at]?.winner?.isSameCall && overtakers[at].winner.succeeded)
  })
}

/** Compares a review before and after one poll. */
export async function noteSurprises(before: Sent, after: Sent): Promise<void> {
  if (await isUnexpectedFailure(before, after)) return noteSurprise(after.id, 'failed')
  if (minedCount(after) <= minedCount(before) || isCancellation(after)) return
  const [beaten] = (await beatenBy(after)).filter(({ subject }) => subject.action.nonce >= nonceLeftBy(before))
  if (beaten) await noteSurprise(beaten.id, 'too_late')
  else if (before.failure?.reason === 'DROPPED' && !after.outbidBy) await noteSurprise(after.id, 'mined_after_all')
}
