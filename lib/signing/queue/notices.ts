import type { OfferedException, Unread } from '../../core/action/refusal.ts'
import type { AddressesCard } from '../../core/card/exception-card.ts'
import type { RefusalCard } from '../../core/card/model.ts'
import { announceChange } from '../../platform/changes.ts'
import { now } from '../../platform/clock.ts'
import { sessionValue } from '../../platform/session.ts'
import { openWindow, repurposeWindow } from '../../platform/windows.ts'
import { loadQueue } from './queue.ts'

export type RefusalNotice = {
  id: string
  card: RefusalCard
  /** The call or the type of message that the owner could import a decoder for. */
  unread?: Unread & { chainId: number }
  /** The addresses that the policy did not know, and that the owner could add to the address book. */
  addresses?: AddressesCard & { chainId: number }
  /** What the owner could allow the site that was denied. */
  exception?: OfferedException & { chainId: number }
}

type Notices = Record<string, { list: RefusalNotice[]; at: number }>

/** Each requester's refusals that the owner has not closed yet, newest first. The journal has them all. */
const notices = sessionValue<Notices>('notices', {})

const maxListed = 20
/** A site that is refused again and again does not get the focus each time that its window is closed. */
const quietMs = 10 * 60_000

/** A refusal can quote a large request, and all of session storage holds 10 MB. */
const maxCharacters = 500_000

/** Drops the oldest refusals of whoever takes the most room, until all fit. Each requester keeps its newest. */
function fitted(all: Notices): Notices {
  const sizes = Object.entries(all).map(([requester, own]) => ({ requester, own, size: JSON.stringify(own).length }))
  const [largest] = sizes.filter(({ own }) => own.list.length > 1).sort((a, b) => b.size - a.size)
  if (!largest || sizes.reduce((total, { size }) => total + size, 0) <= maxCharacters) return all
  return fitted({ ...all, [largest.requester]: { ...largest.own, list: largest.own.list.slice(0, -1) } })
}

export const listNotices = async (requester: string) => (await notices.get())[requester]?.list ?? []

export async function showRefusal(notice: RefusalNotice): Promise<void> {
  const { requester } = notice.card
  const isNews = now() > ((await notices.get())[requester]?.at ?? 0) + quietMs
  await notices.update((all) => {
    const list = [notice, ...(all[requester]?.list ?? [])].slice(0, maxListed)
    return fitted({ ...all, [requester]: { list, at: now() } })
  })
  announceChange()
  const path = `/review.html?${new URLSearchParams({ refusals: requester })}`
  // The window that was opened for the card shows the refusal instead, so that none flashes up and goes.
  const isTakenOver =
    (await loadQueue().catch(() => undefined))?.entries.length === 0 &&
    (await repurposeWindow('queue', requester, path))
  if (!isTakenOver) await openWindow(requester, path, isNews)
}

export function dismissNotices(requester: string): Promise<void> {
  return notices.update((all) => ({ ...all, [requester]: { list: [], at: all[requester]?.at ?? 0 } }))
}
