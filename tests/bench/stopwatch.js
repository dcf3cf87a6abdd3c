import assert from 'node:assert/strict'
import { mkdtemp, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as pause } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { launchBrowser } from '../../dist/node/testing/browser.js'
import { loopbackOnly } from '../support/wallet.js'

// Times a request from the page's call to the first frame that holds a card, by the browser's own clock.

/** Runs in every page. */
function watchForCard() {
  window.cardDrawnAt = new Promise((resolve) => {
    const observer = new MutationObserver(look)
    function look() {
      if (!document.querySelector('[data-card]')) return
      observer.disconnect()
      // A task queued in a frame's callback runs once that frame is painted.
      requestAnimationFrame(() =>
        setTimeout(() => resolve(performance.timeOrigin + performance.mark('drawn').startTime)),
      )
    }
    observer.observe(document, { childList: true, subtree: true })
    look()
  })
}

/** Runs in the site's page. The empty extension hears an event, and the wallet a request. */
async function ask(request) {
  const provider = request && (await window.discovered)
  const askedAt = performance.timeOrigin + performance.mark('asked').startTime
  if (provider) Promise.allSettled([provider.request(request)])
  else window.dispatchEvent(new Event('ask'))
  return askedAt
}

/** Lets what the last round started come to rest, so that it is not counted in the next. */
const restMs = 700

/** Opens no page, unlike the testers' `stopWorker`: a change of focus would start the worker again. */
async function stopWorkerFrom(page) {
  const session = await page.context().newCDPSession(page)
  let status
  session.on('ServiceWorker.workerVersionUpdated', ({ versions }) => {
    status = versions.at(-1)?.runningStatus
  })
  await session.send('ServiceWorker.enable')
  await session.send('ServiceWorker.stopAllWorkers')
  await pause(restMs)
  assert.equal(status, 'stopped')
  await session.detach()
}

export async function stopwatchOn(context, siteUrl) {
  await context.addInitScript(watchForCard)
  const page = await context.newPage()
  await page.goto(siteUrl)
  return async (request, worker = 'running') => {
    await pause(restMs)
    if (worker === 'stopped') await stopWorkerFrom(page)
    const [opened, askedAt] = await Promise.all([context.waitForEvent('page'), page.evaluate(ask, request)])
    const ms = (await opened.evaluate(() => window.cardDrawnAt)) - askedAt
    return { ms, opened }
  }
}

export async function launchEmpty() {
  const folder = fileURLToPath(new URL('empty', import.meta.url))
  const profile = await mkdtemp(join(tmpdir(), 'countersign-empty-'))
  // Of two such flags, Chromium heeds the last.
  const args = [`--load-extension=${folder}`, `--disable-extensions-except=${folder}`, ...loopbackOnly.args]
  const context = await launchBrowser(profile, { headless: true, args })
  if (context.serviceWorkers().length === 0) await context.waitForEvent('serviceworker')
  return {
    context,
    close: () => context.close().then(() => rm(profile, { recursive: true, force: true, maxRetries: 5 })),
  }
}

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1]
