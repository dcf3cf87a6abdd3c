import { mkdtemp, readFile, rm } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect } from 'countersign/testing'
import * as Keystore from 'ox/Keystore'
import { launchBrowser } from '../../dist/node/testing/browser.js'
import { extensionUrl } from '../../dist/node/testing/owner.js'
import { storeInPage } from './faults.js'
import { loopbackOnly } from './wallet.js'

const viewport = { width: 1040, height: 780 }

export const press = (scope, name) => scope.getByRole('button', { name, exact: true }).click()
export const field = (scope, label) => scope.getByLabel(label, { exact: true })
export const settings = (page) => page.locator('[data-screen="settings"]')
export const row = (page, text) => page.locator('.settings-section').getByRole('listitem').filter({ hasText: text })
export const goTo = (page, name) => page.getByRole('link', { name, exact: true }).click()

/** Passes the last screen of the first run, with look-ups off. */
export async function finishFirstRun(page) {
  await page.getByRole('radio', { name: 'Keep them off' }).check()
  await press(page, 'Finish')
  await expect(settings(page)).toBeVisible()
}

export const expectClosed = (page) => expect(page.getByRole('dialog')).toHaveCount(0)

export async function openSettings(context, hash = '') {
  const page = await context.newPage()
  await page.setViewportSize(viewport)
  await page.goto(extensionUrl(`options.html${hash}`))
  return page
}

/** A fixture: a new profile, and in it the tab that an install opens by itself. */
export async function useFirstRun({ headless }, use) {
  const profile = await mkdtemp(join(tmpdir(), 'countersign-'))
  const context = await launchBrowser(profile, { ...loopbackOnly, headless })
  const onboarding = () => context.pages().find((page) => page.url() === extensionUrl('options.html'))
  await expect.poll(() => onboarding() !== undefined).toBe(true)
  await onboarding().setViewportSize(viewport)
  await use(onboarding())
  await context.close()
  await rm(profile, { recursive: true, force: true, maxRetries: 5 })
}

/** Fills the open dialog's fields, by label, and presses a button of it. */
export async function submit(page, values, button) {
  const dialog = page.getByRole('dialog')
  for (const [label, value] of Object.entries(values)) await field(dialog, label).fill(value)
  await press(dialog, button)
}

/** Looks twice, because a dialog's closing is announced a frame after it has gone. */
export async function expectDone(page, text) {
  await expect(page.locator('.toast')).toContainText(text)
  await page.evaluate(() => new Promise(requestAnimationFrame))
  await expect(page.locator('.toast')).toContainText(text)
}

export const expectAlert = (page, text) => expect(page.getByRole('alert')).toContainText(text)

export const chooseFile = (page, label, text) =>
  field(page, label).setInputFiles({ name: 'chosen.json', mimeType: 'application/json', buffer: Buffer.from(text) })

export async function downloaded(page, start) {
  const [download] = await Promise.all([page.waitForEvent('download'), start()])
  return { name: download.suggestedFilename(), text: await readFile(await download.path(), 'utf8') }
}

export function keystoreOf(key, password) {
  const [derived, options] = Keystore.scrypt({ password, n: 1024, r: 8, p: 1 })
  return JSON.stringify(Keystore.encrypt(key, derived, options))
}

/** Cuts a stored record in half, as a fault of the disk might, and returns what is left of it. */
export async function damage(page, key) {
  const [whole] = await page.evaluate(storeInPage, { store: 'records', key })
  const text = JSON.stringify(whole)
  const value = text.slice(0, text.length / 2)
  await page.evaluate(storeInPage, { store: 'records', key, value })
  await page.reload()
  return value
}
