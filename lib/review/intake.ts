import type { Hex } from 'viem'
import { hashAction } from '../action/hash.ts'
import type { Notes } from '../action/notes.ts'
import { Refusal } from '../action/refusal.ts'
import { isOpen, isSigned } from '../action/states.ts'
import { record } from '../journal/transitions.ts'
import { maxJoined, nextPlace } from '../prompts/questions.ts'
import { voided } from '../prompts/queue.ts'
import { now } from '../store/clock.ts'
import { type Reader, read, type Writer, withDuty } from '../store/database.ts'
import { actionOf, isUndecided, type Review, type Subject } from '../store/review.ts'
import { end, tellOwner } from './endings.ts'
import { journalled } from './faults.ts'
import { superseded, supersedeProposals } from './inbox/endings.ts'
import { noteCutOff, requireRoom } from './limits.ts'
import type { Asker } from './standing.ts'
import { openAhead } from './window.ts'

/** `request` names one call of a requester, and is the same if that call is repeated after the worker stopped. */
export type Asking = Asker & { request: string; subject: Subject; hash?: Hex; notes?: Notes }

type Ended = Record<string, unknown>

function newReview({ request, notes = {}, ...asking }: Asking, place: number): Review {
  return {
    ...asking,
    version: 1,
    id: crypto.randomUUID(),
    notes,
    state: 'received',
    createdAt: now(),
    place,
    requests: [request],
    duty: 'review',
  }
}

function store(writer: Writer, review: Review): Promise<Review> {
  const { chainId: chain_id, account, subject, notes } = review
  return record(writer, review, 'transition', { chain_id, account, subject, notes })
}

export const receive = (writer: Writer, asking: Asking, place: number) => store(writer, newReview(asking, place))

/** A hash speaks for an action only if it is that action's, and the action is the caller's own. */
function isGenuine({ subject, hash, requester }: Pick<Review, 'subject' | 'hash' | 'requester'>): boolean {
  const action = subject.kind === 'action' ? subject.action : undefined
  return action !== undefined && action.requester === requester && hashAction(action) === hash
}

/** The review that answers for a hash: the signed one, else the open one, else the latest. */
export function chiefOf(reviews: Review[]): Review | undefined {
  const latestFirst = reviews.toSorted((a, b) => b.createdAt - a.createdAt)
  const genuine = latestFirst.filter((review) => !actionOf(review) || isGenuine(review))
  return (
    genuine.find(({ state }) => isSigned(state)) ??
    genuine.find(({ state }) => isOpen(state)) ??
    genuine[0] ??
    latestFirst[0]
  )
}

/** The review that answers for this request already: its own, or an open or signed one of the same action. */
async function earlierReview(reader: Reader, asking: Asking, ended: Ended): Promise<Review | undefined> {
  const { requester, request, hash } = asking
  const reviews = reader.objectStore('reviews')
  const repeated = (await reviews.index('request').getAll(request)).find((each) => each.requester === requester)
  if (repeated) return repeated
  const same = hash && isGenuine(asking) ? await reviews.index('hash').getAll([requester, hash]) : []
  const chief = chiefOf(same.filter((review) => isGenuine(review) && !ended[review.id]))
  return chief && (isOpen(chief.state) || isSigned(chief.state)) ? chief : undefined
}

async function admitIn(writer: Writer, asking: Asking, ended: Ended): Promise<string> {
  const { requester, request, intentId, subject } = asking
  const earlier = await earlierReview(writer, asking, ended)
  if (earlier && !earlier.requests.includes(request))
    await writer.objectStore('reviews').put({ ...earlier, requests: [...earlier.requests, request].slice(-maxJoined) })
  if (earlier) return earlier.id

  const mayRevise = isGenuine(asking) || (subject.kind === 'action' && subject.draft !== undefined)
  if (mayRevise) await supersedeProposals(writer, requester, intentId)
  const queued = await withDuty(writer, 'review')
  const waiting = queued.filter((each) => each.requester === requester && !ended[each.id])
  const revised = waiting.filter((each) => mayRevise && each.intentId === intentId && isUndecided(each))
  await requireRoom(writer, requester, waiting.length - revised.length)
  for (const review of revised) await end(writer, review, superseded().toJSON())
  const review = newReview(asking, revised[0]?.place ?? nextPlace())
  if (queued.length === 0) openAhead(writer, review).catch(console.error)
  return (await store(writer, review)).id
}

/** Stores a request, and returns the id of the review that will answer it. */
export async function admit(asking: Asking): Promise<string> {
  const ended = await voided.get()
  try {
    return await journalled((writer) => admitIn(writer, asking, ended))
  } catch (error) {
    // To refuse what is signed already, or still may be, would invite paying twice.
    const earlier = await read((reader) => earlierReview(reader, asking, ended)).catch(() => undefined)
    if (earlier) return earlier.id
    if (error instanceof Refusal) await tellOwner({ ...asking, id: asking.request }, error.toJSON())
    await noteCutOff(asking.requester, error)
    throw error
  }
}
