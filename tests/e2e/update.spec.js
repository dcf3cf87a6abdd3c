import { cpSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { chromium, expect, test } from '@playwright/test'
import { extensionId, extensionPath } from '../../dist/node/cli/extension.js'
import { findBrowser } from '../../dist/node/testing/browser.js'
import { loopbackOnly } from '../support/index.js'

const { version } = JSON.parse(readFileSync('package.json', 'utf8'))
const olderWorkers = {
  'has another version': [version, '0.0.1'],
  'cannot tell its version': ['wallet.version', 'wallet.unknown'],
}

for (const [name, [text, replacement]] of Object.entries(olderWorkers)) {
  test(`pages that are newer than a worker that ${name} ask for a reload, and work after it @slow`, async () => {
    const folder = test.info().outputPath('extension')
    const worker = join(folder, 'background.js')
    cpSync(extensionPath(), folder, { recursive: true })
    writeFileSync(worker, readFileSync(worker, 'utf8').replaceAll(text, replacement))
    const context = await chromium.launchPersistentContext(test.info().outputPath('profile'), {
      executablePath: findBrowser(),
      args: [`--load-extension=${folder}`, `--disable-extensions-except=${folder}`, ...loopbackOnly.args],
    })
    const options = `chrome-extension://${extensionId()}/options.html`
    await expect.poll(() => context.pages().map((page) => page.url())).toContain(options)
    const settings = await context.newPage()
    await settings.goto('chrome://extensions')
    await settings.locator('#devMode').click()

    cpSync(extensionPath(), folder, { recursive: true })
    const page = await context.newPage()
    await page.goto(options)
    await expect(page.getByRole('alert')).toContainText('still running its old version')
    // The reload closes the page, sometimes before Playwright has finished the click.
    await Promise.allSettled([page.getByRole('button', { name: 'Reload Countersign' }).click()])

    await expect(async () => {
      await settings.goto(options)
      const reply = await settings.evaluate(() => chrome.runtime.sendMessage({ type: 'wallet.version' }))
      expect(reply).toEqual({ result: version })
    }).toPass({ timeout: 30_000 })
    await expect(settings.getByRole('button', { name: /Create/ })).toBeVisible()
    await context.close()
  })
}
