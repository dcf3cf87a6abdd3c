import { browser } from 'wxt/browser'
import { now } from './clock.ts'
import { sessionValue } from './session.ts'
import { focusWindow, openWindow } from './windows.ts'

// The badge and the notification that announce proposals. Both show while the wallet is locked, so they give no amounts.

const notificationId = 'inbox'
/** A requester that proposes many things in a row is announced once. */
const quietMs = 60_000

const notifiedAt = sessionValue<Record<string, number>>('notified', {})
/** What the badge counts. The browser keeps the badge for as long as it keeps session storage. */
const shown = sessionValue('badge', '0 0')

const counted = (count: number, one: string, many: string) =>
  count === 0 ? [] : `${count} ${count === 1 ? one : many}`

export async function showInboxCount(proposals: number, payees: number): Promise<void> {
  const [count, counts] = [proposals + payees, `${proposals} ${payees}`]
  if (counts === (await shown.get())) return
  const kinds = [
    counted(proposals, 'proposal', 'proposals'),
    counted(payees, 'request for a payee', 'requests for payees'),
  ]
  const waiting = `${kinds.flat().join(' and ')} ${count === 1 ? 'is' : 'are'} waiting`
  await Promise.all([
    browser.action.setBadgeBackgroundColor({ color: '#23408f' }),
    browser.action.setBadgeText({ text: count > 0 ? String(count) : '' }),
    browser.action.setTitle({ title: count > 0 ? `Countersign: ${waiting}` : '' }),
    count === 0 && browser.notifications.clear(notificationId),
  ])
  await shown.set(counts)
}

/** The proposal is stored whether or not the system shows the notification, so that is not waited for. */
export async function notifyOfProposal(requester: string, title = 'A proposal is waiting'): Promise<void> {
  if (now() < ((await notifiedAt.get())[requester] ?? 0) + quietMs) return
  await notifiedAt.update((all) => ({ ...all, [requester]: now() }))
  const words = {
    title,
    message: `From ${requester === 'owner' ? 'you' : requester}. Nothing is signed until you approve it.`,
  }
  browser.notifications
    .create(notificationId, { type: 'basic', iconUrl: '/icon/128.png', ...words })
    .catch(console.error)
}

export async function onNotificationClicked(id: string): Promise<void> {
  await browser.notifications.clear(id)
  await openWindow('inbox', '/popup.html#inbox', true)
  await focusWindow('inbox')
}
