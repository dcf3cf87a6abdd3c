import { browser } from 'wxt/browser'
import { defineBackground } from 'wxt/utils/define-background'
import { bridgeAlarm, linkToHost } from '../lib/api/bridge/link.ts'
import { answerOwner, serveOwnPage } from '../lib/api/owner/serve.ts'
import { servePage } from '../lib/api/requester/pages.ts'
import { persistHealthIn } from '../lib/chain/rpc/health.ts'
import { persistReadsIn, type StoredReads } from '../lib/chain/simulate/evm/cache.ts'
import { persistCodeIn } from '../lib/chain/simulate/evm/code-cache.ts'
import { resumeFollowing } from '../lib/delivery/pause.ts'
import { track } from '../lib/delivery/tracker.ts'
import { tendInbox } from '../lib/inbox/upkeep.ts'
import { isUnlocked } from '../lib/keys/lock.ts'
import { coalesced, onChange } from '../lib/platform/changes.ts'
import { isOwnPage } from '../lib/platform/runtime.ts'
import { sessionValue } from '../lib/platform/session.ts'
import { onNotificationClicked } from '../lib/platform/toolbar.ts'
import { adoptWindows } from '../lib/platform/windows.ts'
import { tellSurprises } from '../lib/signing/alerts.ts'
import { recoverAfterStart } from '../lib/signing/queue/expiry.ts'
import { advanceQueue } from '../lib/signing/queue/scheduler.ts'
import { onWindowClosed } from '../lib/signing/queue/window.ts'
import { codeStore } from '../lib/storage/code-store.ts'
import { compactIfDue, planCompaction } from '../lib/storage/compaction.ts'

const isReviewWindow = (sender?: { url?: string }) => sender?.url?.startsWith(browser.runtime.getURL('/review.html'))

export default defineBackground(() => {
  const adopted = adoptWindows().catch(console.error)
  const remembered = persistHealthIn(sessionValue<unknown>('rpc health', [])).catch(console.error)
  const ready = recoverAfterStart()
    .catch(console.error)
    .then(() => adopted)
    .then(() => remembered)
  persistReadsIn(sessionValue<StoredReads>('last reads', []))
  persistCodeIn(codeStore)
  const schedule: () => Promise<void> = coalesced(async () => {
    if (await resumeFollowing().catch(console.error)) void track()
    await advanceQueue(schedule)
    await tendInbox(schedule).catch(console.error)
    await tellSurprises()
  })
  const compact = coalesced(compactIfDue)
  async function carryOn() {
    await ready
    // `isUnlocked` locks the wallet if its time is up.
    await Promise.all([isUnlocked(), schedule(), track()])
    await compact()
  }

  browser.runtime.onConnect.addListener((port) => {
    if (port.name === 'requester') servePage(port, ready)
    else if (port.name === 'owner' && isOwnPage(port.sender)) serveOwnPage(port, ready)
    else port.disconnect()
  })
  browser.runtime.onMessage.addListener((message, sender, respond) => {
    void answerOwner(message, sender, ready).then(respond)
    return true
  })
  browser.runtime.onInstalled.addListener(({ reason }) => {
    if (reason === 'install') void browser.runtime.openOptionsPage()
  })
  browser.runtime.onStartup.addListener(carryOn)
  browser.alarms.onAlarm.addListener(({ name }) => name === bridgeAlarm || carryOn())
  browser.windows.onRemoved.addListener((id) => onWindowClosed(id).then(schedule))
  browser.notifications.onClicked.addListener(onNotificationClicked)
  onChange(() => void ready.then(schedule))
  onChange(() => void planCompaction().catch(console.error))
  void carryOn()

  const host = linkToHost(ready)
  browser.runtime.onInstalled.addListener(host.search)
  browser.runtime.onConnect.addListener(
    (port) => isOwnPage(port.sender) && !isReviewWindow(port.sender) && host.search(),
  )
  // An owner who has just run `countersign pair` turns to the browser next. The delay lets a new card be drawn first.
  browser.windows.onFocusChanged.addListener(() => void setTimeout(host.connect, 500))
  host.connect()
})
