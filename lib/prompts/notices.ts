import { announceChange } from '../store/changes.ts'
import { now } from '../store/clock.ts'
import { sessionValue } from '../store/session.ts'
import { loadQueue } from './queue.ts'
import type { RefusalNotice } from './screen.ts'
import { openWindow, repurposeWindow } from './windows.ts'

/** Each requester's refusals that the owner has not closed yet, newest first. The journal has them all. */
const notices = sessionValue<Record<string, { list: RefusalNotice[]; at: number }>>('notices', {})

const maxListed = 20
/** A site that is refused again and again does not get the focus each time that its window is closed. */
const calmMs = 10 * 60_000

export const listNotices = async (requester: string) => (await notices.get())[requester]?.list ?? []

export async function showRefusal(notice: RefusalNotice): Promise<void> {
  const { requester } = notice.card
  const isNews = now() > ((await notices.get())[requester]?.at ?? 0) + calmMs
  await notices.update((all) => {
    const list = [notice, ...(all[requester]?.list ?? [])].slice(0, maxListed)
    return { ...all, [requester]: { list, at: now() } }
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
