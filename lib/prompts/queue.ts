import type { RefusalJson } from '../action/refusal.ts'
import { announceChange } from '../store/changes.ts'
import { read, withDuty } from '../store/database.ts'
import type { Review } from '../store/review.ts'
import { sessionValue } from '../store/session.ts'
import { type Asked, openQuestions } from './questions.ts'

export type Entry = { id: string; requester: string; place: number } & (
  | { asked: Asked; review?: undefined; behind?: undefined }
  /** `behind` is the earlier action of the same account that must be mined, or end, before this one is bound. */
  | { asked?: undefined; review: Review; behind?: Review }
)

export type Queue = { entries: Entry[]; current?: Entry }

/** Reviews that have ended although the database could not record it. They stay ended while it cannot. */
export const voided = sessionValue<Record<string, RefusalJson>>('voided', {})

/** What the window is showing. It goes by place, so that a card that is bound again stays in front. */
const slot = sessionValue<{ place: number; chosen: boolean } | null>('slot', null)

export function obstacleTo(review: Review, queued: Review[], tracked: Review[]): Review | undefined {
  const { subject, chainId, account, place } = review
  if (subject.kind !== 'action' || !subject.draft || subject.replaces || review.shownAt) return undefined
  const isRival = (other: Review) =>
    other.subject.kind === 'action' && other.chainId === chainId && other.account === account
  return (
    [...tracked, ...queued].findLast((other) => isRival(other) && other.delivery?.holdsNonce) ??
    queued.find((other) => isRival(other) && other.place < place)
  )
}

export async function loadQueue(): Promise<Queue> {
  const [[open, tracked], questions, ended, shown] = await Promise.all([
    read((reader) => Promise.all([withDuty(reader, 'review'), withDuty(reader, 'track')])),
    openQuestions(),
    voided.get(),
    slot.get(),
  ])
  const queued = open.filter(({ id }) => !ended[id]).sort((a, b) => a.place - b.place)
  tracked.sort((a, b) => (a.signedAt ?? 0) - (b.signedAt ?? 0))
  const named = ({ id, requester, place }: Review | Asked) => ({ id, requester, place })
  const entries: Entry[] = [
    ...queued.map((review) => ({ ...named(review), review, behind: obstacleTo(review, queued, tracked) })),
    ...questions.map((asked) => ({ ...named(asked), asked })),
  ].sort((a, b) => a.place - b.place)
  const kept = entries.find(({ place, behind }) => place === shown?.place && (shown.chosen || !behind))
  return { entries, current: kept ?? entries.find(({ behind }) => !behind) ?? entries[0] }
}

/** Keeps an entry in front, so that one that becomes ready does not take the place of a card being read. */
export async function holdInFront({ place, behind }: Entry): Promise<void> {
  // Storage is not waited for: it is slow to answer while the browser opens a window.
  if (!behind && (await slot.get())?.place !== place) slot.set({ place, chosen: false }).catch(console.error)
}

export async function bringToFront(place: number): Promise<void> {
  await slot.set({ place, chosen: true })
  announceChange()
}
