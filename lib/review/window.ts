import { rulesFor } from '../policy/document.ts'
import type { Entry, Queue } from '../prompts/queue.ts'
import { isWindowOpen, openWindow } from '../prompts/windows.ts'
import { policyIfReadable } from '../settings/policy.ts'
import { now } from '../store/clock.ts'
import { read } from '../store/database.ts'
import { isWalletBound, type Review } from '../store/review.ts'
import { wasRefusedLately } from './limits.ts'
import { owner } from './standing.ts'

// A window takes as long to open as a request to check, so it opens first wherever something is sure to be shown in it.

export const isBeingChecked = ({ state }: Review) => state === 'received' || state === 'bound' || state === 'simulated'
export const isBeingSigned = ({ state }: Review) => state === 'approved' || state === 'signed'

/** For a submitted action, which may yet turn out to have expired, and then opens nothing. */
const patienceMs = 300
let patience: ReturnType<typeof setTimeout> | undefined

async function mayBeDeferred({ subject, requester }: Review): Promise<boolean> {
  const policy = subject.proposal || requester === owner ? null : await read(policyIfReadable)
  return policy !== null && rulesFor(policy, requester).approvers !== null
}

async function dueAt({ review, behind }: Entry): Promise<number> {
  if (review && isBeingSigned(review)) return Number.POSITIVE_INFINITY
  if (!review || !isBeingChecked(review)) return 0
  const { requester, createdAt, state } = review
  if (behind) return createdAt + patienceMs
  const [isDeferrable, wasRefused] = await Promise.all([mayBeDeferred(review), wasRefusedLately(requester)])
  // A site must not be able to take the focus with each refusal.
  if (isDeferrable || wasRefused) return Number.POSITIVE_INFINITY
  const isSure = (isWalletBound(review) || state !== 'received') && !(await isWindowOpen(requester))
  return isSure ? 0 : createdAt + patienceMs
}

/** Opens the queue's window if it is due, and otherwise has `wake` called when it will be. */
export async function openWhenDue({ entries }: Queue, wake: () => void): Promise<void> {
  clearTimeout(patience)
  if (entries.length === 0 || (await isWindowOpen('queue'))) return
  const wait = Math.min(...(await Promise.all(entries.map(dueAt)))) - now()
  // Not waited for: the checks go on meanwhile.
  if (wait <= 0) openWindow('queue', '/review.html', true).catch(console.error)
  else if (Number.isFinite(wait)) patience = setTimeout(wake, wait)
}
