import { Refusal } from '../../core/action/refusal.ts'
import { invalidParams } from '../../core/action/rpc-error.ts'
import { type Reader, read } from '../../storage/database.ts'
import { owner } from '../../storage/review.ts'
import { getReview, writeOrRefuse } from '../../storage/review-transitions.ts'
import { dryRun } from '../edits.ts'
import { toRefusal } from '../facts.ts'
import { receive } from '../intake.ts'
import { bringToFront } from '../queue/queue.ts'
import { rebind } from '../rebind.ts'
import { inOwnersWords } from '../units.ts'
import { delegationSubject } from './delegation.ts'

async function offering(reader: Reader, id: string) {
  const review = await getReview(reader, id)
  if (review.state !== 'in_review' || !review.card.edits.guard)
    throw invalidParams('This card has ended, or does not offer the guard.')
  return review
}

/**
 * Puts the card that turns the guard on ahead of an open card. That request waits unbound, as any does behind an earlier
 * action, and so gets a new card once the delegation is mined or rejected.
 */
export async function turnOnGuardFirst(id: string): Promise<void> {
  const { chainId, account, place } = await read((reader) => offering(reader, id))
  const callId = crypto.randomUUID()
  const request = { requester: owner, intentId: callId, callId, chainId, account, subject: delegationSubject(true) }
  const refusal = await dryRun({ ...request, notes: {} }).then(() => undefined, toRefusal)
  if (refusal) throw invalidParams(`The guard cannot be turned on. ${await inOwnersWords(chainId, refusal.message)}`)
  // Places are at least a hundredth apart, so no other entry has this one.
  const ahead = place - 0.005
  await writeOrRefuse(async (writer) => {
    await rebind(writer, await offering(writer, id), new Refusal('SUPERSEDED', 'The owner put the guard ahead of it.'))
    await receive(writer, request, ahead)
  })
  await bringToFront(ahead, false)
}
