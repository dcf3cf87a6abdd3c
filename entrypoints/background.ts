import { browser } from 'wxt/browser'
import { defineBackground } from 'wxt/utils/define-background'
import { bridgeAlarm, linkToHost } from '../lib/bridge/link.ts'
import { answerOwner, isOwnPage, serveOwnPage } from '../lib/owner/serve.ts'
import { onNotificationClicked } from '../lib/prompts/toolbar.ts'
import { onFetch, onInstall } from '../lib/prompts/window-script.ts'
import { adoptWindows } from '../lib/prompts/windows.ts'
import { servePage } from '../lib/requester/pages.ts'
import { resume } from '../lib/review/lapses.ts'
import { onWindowClosed, schedule } from '../lib/review/scheduler.ts'
import { keepReadsIn, type Lists } from '../lib/simulate/evm/last-reads.ts'
import { onChange } from '../lib/store/changes.ts'
import { sessionValue } from '../lib/store/session.ts'
import { track } from '../lib/track/tracker.ts'
import { isUnlocked } from '../lib/vault/lock.ts'

const isReviewWindow = (sender?: { url?: string }) => sender?.url?.startsWith(browser.runtime.getURL('/review.html'))

export default defineBackground(() => {
  const adopted = adoptWindows().catch(console.error)
  const ready = resume()
    .catch(console.error)
    .then(() => adopted)
  keepReadsIn(sessionValue<Lists>('last reads', []))
  async function carryOn() {
    await ready
    // Asking locks the wallet if its time is up.
    await Promise.all([isUnlocked(), schedule(), track()])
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
  browser.windows.onRemoved.addListener(onWindowClosed)
  browser.notifications.onClicked.addListener(onNotificationClicked)
  self.addEventListener('install', onInstall)
  self.addEventListener('fetch', onFetch)
  onChange(() => void ready.then(schedule))
  void carryOn()

  const host = linkToHost(ready)
  browser.runtime.onInstalled.addListener(host.search)
  browser.runtime.onConnect.addListener(
    (port) => isOwnPage(port.sender) && !isReviewWindow(port.sender) && host.search(),
  )
  // Whoever has just run `countersign pair` comes to the browser next. A card that takes the focus is drawn first.
  browser.windows.onFocusChanged.addListener(() => void setTimeout(host.connect, 500))
  host.connect()
})
