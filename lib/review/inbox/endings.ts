import { Refusal } from '../../action/refusal.ts'
import { formatTime } from '../../card/values.ts'
import { recordProposal } from '../../journal/proposals.ts'
import { topicOf } from '../../journal/topics.ts'
import { nowSeconds } from '../../store/clock.ts'
import type { Writer } from '../../store/database.ts'
import type { Filed } from '../../store/filed.ts'
import { isUndecided } from '../../store/review.ts'
import { end, refusalEntry } from '../endings.ts'
import { countBytes } from '../limits.ts'
import { isLive, listLive, type Progress, progressOf } from './progress.ts'

// The ways in which a proposal leaves the inbox.

export function lapseOf({ deadline }: Pick<Filed, 'deadline'>): Refusal | undefined {
  if (deadline > nowSeconds()) return undefined
  return new Refusal('EXPIRED', `The proposal's deadline passed at ${formatTime(deadline)}.`)
}

export async function putAway(writer: Writer, filed: Filed): Promise<void> {
  await writer.objectStore('proposals').put({ ...filed, due: undefined })
  await writer.objectStore('enclosures').delete(filed.id)
}

/** Reads a proposal again, in the transaction that will change it. Nothing, if it has been decided or has ended. */
export async function stillLive(writer: Writer, id: string): Promise<Progress | undefined> {
  const filed = await writer.objectStore('proposals').get(id)
  const progress = filed && (await progressOf(writer, filed))
  return progress && isLive(progress) ? progress : undefined
}

/** Ends a proposal and its open review, with an EXPIRE or the owner's no. Does nothing to one that was signed. */
export async function endProposal(writer: Writer, id: string, cause: Refusal | 'rejected'): Promise<void> {
  const { filed, review } = (await stillLive(writer, id)) ?? {}
  if (!filed) return
  const refusal = cause === 'rejected' ? undefined : cause.toJSON()
  if (review && isUndecided(review)) {
    await end(writer, review, refusal ?? new Refusal('CANCELLED', 'The owner rejected its proposal.').toJSON(), true)
  }
  const ended: Filed = { ...filed, state: refusal ? 'expired' : 'rejected', refusal }
  const why = refusal && (await refusalEntry(writer, filed.chainId, refusal))
  await recordProposal(writer, ended, 'transition', { from: filed.state, ...why })
  await putAway(writer, ended)
  if (refusal) await countBytes(writer, filed.requester, (await topicOf(writer, id))?.bytes ?? 0)
}

export const superseded = () => new Refusal('SUPERSEDED', 'A newer request under the same intent took its place.')

export async function supersedeProposals(writer: Writer, requester: string, intentId: string): Promise<void> {
  for (const { filed } of await listLive(writer)) {
    if (filed.requester === requester && filed.intentId === intentId) await endProposal(writer, filed.id, superseded())
  }
}

export async function expireOverdue(writer: Writer): Promise<void> {
  for (const { filed } of await listLive(writer)) {
    const lapse = lapseOf(filed)
    if (lapse) await endProposal(writer, filed.id, lapse)
  }
}
