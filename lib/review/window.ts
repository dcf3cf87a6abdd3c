import { rulesFor } from '../policy/document.ts'
import { type Entry, obstacleTo, type Queue } from '../prompts/queue.ts'
import { isWindowOpen, openWindow } from '../prompts/windows.ts'
import { policyIfReadable } from '../settings/policy.ts'
import { now } from '../store/clock.ts'
import { type Reader, read, withDuty } from '../store/database.ts'
import { isWalletBound, type Review } from '../store/review.ts'
import { wasRefusedLately } from './limits.ts'
import { owner } from './standing.ts'

// A window takes as long to open as a request to check, so it opens first wherever something is sure to be shown in it.

export const isBeingChecked = ({ state }: Review) => state === 'received' || state === 'bound' || state === 'simulated'
export const isBeingSigned = ({ state }: Review) => state === 'approved' || state === 'signed'

/** For a submitted action, which may yet turn out to have expired, and then opens nothing. */
const patienceMs = 300
let patience: ReturnType<typeof setTimeout> | undefined

/** Not waited for: the checks go on meanwhile. */
const open = () => void openWindow('queue', '/review.html', true).catch(console.error)

/** Whether it may well end with nothing to show: in the inbox, or as one more refusal, which must not take the focus. */
async function isInDoubt(reader: Reader, { subject, requester }: Review): Promise<boolean> {
  const [policy, wasRefused] = await Promise.all([
    subject.proposal || requester === owner ? null : policyIfReadable(reader),
    wasRefusedLately(reader, requester),
  ])
  return wasRefused || (policy !== null && rulesFor(policy, requester).approvers !== null)
}

/** For a review that is about to be stored, with no other waiting: the window need not wait for that. */
export async function openAhead(reader: Reader, review: Review): Promise<void> {
  if (!isWalletBound(review)) return
  const [isDoubtful, tracked] = await Promise.all([isInDoubt(reader, review), withDuty(reader, 'track')])
  if (!isDoubtful && !obstacleTo(review, [], tracked) && !(await isWindowOpen(review.requester))) open()
}

async function dueAt({ review, behind }: Entry): Promise<number> {
  if (review && isBeingSigned(review)) return Number.POSITIVE_INFINITY
  if (!review || !isBeingChecked(review)) return 0
  const { requester, createdAt, state } = review
  if (behind) return createdAt + patienceMs
  if (await read((reader) => isInDoubt(reader, review))) return Number.POSITIVE_INFINITY
  const isSure = (isWalletBound(review) || state !== 'received') && !(await isWindowOpen(requester))
  return isSure ? 0 : createdAt + patienceMs
}

/** Opens the queue's window if it is due, and otherwise has `wake` called when it will be. */
export async function openWhenDue({ entries }: Queue, wake: () => void): Promise<void> {
  clearTimeout(patience)
  if (entries.length === 0 || (await isWindowOpen('queue'))) return
  const wait = Math.min(...(await Promise.all(entries.map(dueAt)))) - now()
  if (wait <= 0) open()
  else if (Number.isFinite(wait)) patience = setTimeout(wake, wait)
}
