import type { Hex } from 'viem'
import { hashAction } from '../core/action/hash.ts'
import type { Notes } from '../core/action/notes.ts'
import { Refusal } from '../core/action/refusal.ts'
import { isOpen, isSigned } from '../core/action/states.ts'
import { nextPlace, now } from '../platform/clock.ts'
import { listWindowIds } from '../platform/windows.ts'
import { type Reader, read, type Writer, withDuty } from '../storage/database.ts'
import { noteCutOff, requireRoom } from '../storage/flood-limits.ts'
import { superseded, supersedeProposals } from '../storage/proposal-transitions.ts'
import type { RequestScope, Review, ReviewIn, Subject } from '../storage/review.ts'
import { actionOf, isSite, isUndecided } from '../storage/review.ts'
import { endReview, recordEvent, reviewsOfHash, writeOrRefuse } from '../storage/review-transitions.ts'
import { tellOwner } from './alerts.ts'
import { maxJoined } from './queue/questions.ts'
import { withReplacement } from './replacements.ts'
import { unrecordedEndings } from './unrecorded.ts'

/** `callId` is the id of one call of a requester, and is the same if that call is repeated after the worker stopped. */
export type NewRequest = RequestScope & { callId: string; subject: Subject; hash?: Hex; notes?: Notes } & Pick<
    Review,
    'windowIds'
  >

/** Stores a new review, which the scheduler then finds and hands to the pipeline. */
export function receive(writer: Writer, { callId, notes = {}, ...asked }: NewRequest, place: number) {
  const identity = { version: 1 as const, id: crypto.randomUUID(), createdAt: now(), place, requests: [callId] }
  const review: ReviewIn<'received'> = { ...asked, ...identity, notes, state: 'received', duty: 'review' }
  const { chainId: chain_id, account, subject } = review
  return recordEvent(writer, review, 'transition', { chain_id, account, subject, notes })
}

/** A hash identifies an action only if it is that action's hash, and the action names the caller as its requester. */
function isGenuine({ subject, hash, requester }: Pick<NewRequest, 'subject' | 'hash' | 'requester'>): boolean {
  const action = subject.kind === 'action' ? subject.action : undefined
  return action !== undefined && action.requester === requester && hashAction(action) === hash
}

/** Of the reviews of one hash, the one whose status is reported: the signed one, else the open one, else the latest. */
export function leadingReview(reviews: Review[]): Review | undefined {
  const latestFirst = reviews.toSorted((a, b) => b.createdAt - a.createdAt)
  const genuine = latestFirst.filter((review) => !actionOf(review) || isGenuine(review))
  return (
    genuine.find(({ state }) => isSigned(state)) ??
    genuine.find(({ state }) => isOpen(state)) ??
    genuine[0] ??
    latestFirst[0]
  )
}

type Ended = Record<string, unknown>

/** The review that already answers this request: that of the same call, or an open or signed one of the same action. */
async function earlierReview(reader: Reader, asked: NewRequest, ended: Ended): Promise<Review | undefined> {
  const { requester, callId, hash } = asked
  const sameCall = await reader.objectStore('reviews').index('request').getAll(callId)
  const repeated = sameCall.find((each) => each.requester === requester)
  if (repeated) return repeated
  const sameHash = hash && isGenuine(asked) ? await reviewsOfHash(reader, requester, hash) : []
  const leading = leadingReview(sameHash.filter((review) => isGenuine(review) && !ended[review.id]))
  return leading && (isOpen(leading.state) || isSigned(leading.state)) ? leading : undefined
}

async function joinOrReceive(writer: Writer, asked: NewRequest, ended: Ended): Promise<string> {
  const { requester, callId, intentId, subject } = asked
  const earlier = await earlierReview(writer, asked, ended)
  if (earlier && !earlier.requests.includes(callId)) {
    const requests = [...earlier.requests, callId].slice(-maxJoined)
    await writer.objectStore('reviews').put({ ...earlier, requests, windowIds: asked.windowIds })
  }
  if (earlier) return earlier.id

  // A new action under the same intent takes the place of the earlier one. A forged one must not be able to.
  const mayRevise = isGenuine(asked) || (subject.kind === 'action' && subject.draft !== undefined)
  if (mayRevise) await supersedeProposals(writer, asked)
  const waiting = (await withDuty(writer, 'review')).filter((each) => each.requester === requester && !ended[each.id])
  const revised = waiting.filter((each) => mayRevise && each.intentId === intentId && isUndecided(each))
  await requireRoom(writer, requester, waiting.length - revised.length)
  for (const review of revised) await endReview(writer, review, superseded().toJSON())
  const request = { ...asked, subject: await withReplacement(writer, asked) }
  return (await receive(writer, request, revised[0]?.place ?? nextPlace())).id
}

/** Where every request for a signature comes in. It returns the id of the review that will answer it. */
export async function admit(asked: NewRequest): Promise<string> {
  const ended = await unrecordedEndings.get()
  const windowIds = isSite(asked.requester) ? await listWindowIds() : undefined
  try {
    return await writeOrRefuse((writer) => joinOrReceive(writer, { ...asked, windowIds }, ended))
  } catch (error) {
    // Refusing a request that is signed already, or still may be, would invite the requester to pay twice.
    const earlier = await read((reader) => earlierReview(reader, asked, ended)).catch(() => undefined)
    if (earlier) return earlier.id
    if (error instanceof Refusal) await tellOwner({ ...asked, id: asked.callId }, error.toJSON())
    await noteCutOff(asked.requester, error)
    throw error
  }
}
