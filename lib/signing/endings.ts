import { isAgent } from '../core/action/agent.ts'
import { outcomes, Refusal } from '../core/action/refusal.ts'
import { describeTooLate } from '../core/card/outcome-card.ts'
import { overtakerOf } from '../delivery/fate.ts'
import { refreshPending } from '../delivery/tracker.ts'
import { read, withDuty, write } from '../storage/database.ts'
import { countRefusal } from '../storage/flood-limits.ts'
import { endProposal } from '../storage/proposal-transitions.ts'
import { isUndecided, isWalletBound, type Review, replacedReviewOf } from '../storage/review.ts'
import type { Details } from '../storage/review-transitions.ts'
import { endReview, getLatestReview, getReview, isWithdrawal, ReviewMovedOn } from '../storage/review-transitions.ts'
import { requireChain } from '../storage/settings/chains.ts'
import { tellOwner } from './alerts.ts'
import { accountIsConnected, agentIsActive, chainIsGranted } from './checks/request.ts'
import { type ReviewContext, readAccess } from './context.ts'
import { endUnrecorded } from './unrecorded.ts'

/** Why a replacement is pointless, if the nonce that it competes for has been used. */
async function overtakingOf(review: Review): Promise<Refusal | undefined> {
  const overtaker = replacedReviewOf(review) && (await read((reader) => overtakerOf(reader, review)))
  return overtaker ? new Refusal('NONCE_CHANGED', describeTooLate(overtaker.winner)) : undefined
}

/** A replacement fails its checks in many ways once the original is mined, and that is then the cause worth naming. */
async function truerCause(review: Review, { reason }: Refusal): Promise<Refusal | undefined> {
  if (!replacedReviewOf(review) || isWithdrawal(reason)) return undefined
  const known = await overtakingOf(review)
  if (known || reason !== 'NONCE_CHANGED') return known
  await refreshPending(await requireChain(review.chainId), review.account)
  return overtakingOf(review)
}

export async function endIfOvertaken(review: Review): Promise<void> {
  const cause = isUndecided(review) && (await overtakingOf(review))
  if (cause) await refuse(review, cause)
}

/** Ends a review with a refusal, even if the journal cannot be written, and shows the owner why. */
export async function refuse(
  review: Review,
  cause: Refusal,
  details: Details = {},
  context?: ReviewContext,
): Promise<void> {
  const overtaking = await truerCause(review, cause).catch(() => undefined)
  const refusal = (overtaking ?? cause).toJSON()
  let ended = review
  try {
    ended = await write(async (writer) => {
      const stored = await endReview(writer, await getReview(writer, review.id), refusal, {
        mayOfferRetry: !overtaking,
        details,
      })
      if (!isWithdrawal(refusal.reason) && !stored.retry) await countRefusal(writer, review.requester)
      return stored
    }, 'relaxed')
  } catch (error) {
    if (error instanceof ReviewMovedOn || !(await endUnrecorded(review, refusal))) return
  }
  if (isWithdrawal(refusal.reason) || ended.retry || refusal.reason === 'AGENT_PAUSED') return
  // A requester whose own binding went stale before the owner saw it simply binds again, so the owner is not told.
  if (outcomes[refusal.reason] === 'BLOCK' || ended.shownAt || isWalletBound(ended))
    await tellOwner(ended, refusal, context)
}

export const cancel = (review: Review, message: string) => refuse(review, new Refusal('CANCELLED', message))

/** The owner's Reject. It holds even if it cannot be journalled. */
export async function reject(review: Review): Promise<void> {
  try {
    await write(async (writer) => endReview(writer, await getReview(writer, review.id), 'rejected'))
  } catch (error) {
    if (error instanceof ReviewMovedOn) return
    await refuse(review, new Refusal('JOURNAL_UNAVAILABLE', 'The owner rejected it, and that could not be journalled.'))
  }
}

/** Cancels the review that one call of a requester waits for, unless another call has joined it. */
export async function withdrawRequest(requester: string, callId: string): Promise<void> {
  const review = await read(async (reader) => {
    const found = await reader.objectStore('reviews').index('request').getAll(callId)
    const own = found.find((each) => each.requester === requester && each.requests.length === 1)
    return own && getLatestReview(reader, own.id)
  })
  const cause = 'The requester stopped waiting for it.'
  if (review && isUndecided(review)) await cancel(review, cause)
  // A message keeps waiting for its approvers, since asking for it again joins the same proposal.
  const proposal = review?.subject.kind === 'action' && review.deferredTo
  if (proposal) await write((writer) => endProposal(writer, proposal, new Refusal('CANCELLED', cause)))
}

/** Cancels the reviews whose requester has since lost their account or their chain, or been paused. */
export async function cancelDisconnectedReviews(): Promise<void> {
  // A submitted action that has yet to be checked is left to check 3, which has its own reason for a wrong chain.
  const isChecked = ({ state, subject }: Review) =>
    state !== 'received' || (subject.kind === 'action' && !subject.action)
  for (const review of (await read((reader) => withDuty(reader, 'review'))).filter(isUndecided).filter(isChecked)) {
    try {
      const access = await read((reader) => readAccess(reader, review))
      accountIsConnected(access)
      agentIsActive(access)
      if (access.connection) chainIsGranted(access)
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      const isSwitch = error.reason !== 'CANCELLED' && !isAgent(review.requester)
      if (error.reason === 'AGENT_PAUSED') await refuse(review, error)
      else await cancel(review, isSwitch ? 'The site was switched to another chain.' : error.message)
    }
  }
}
