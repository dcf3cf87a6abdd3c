import { mnemonicToAccount } from 'viem/accounts'
import { stopWorker } from '../../dist/node/testing/browser.js'
import { asOwner, extensionUrl } from '../../dist/node/testing/owner.js'
import { watchReviews } from '../../dist/node/testing/review.js'
import { test as base, expect, visit } from '../support/index.js'
import { plugLedger, useAccount } from '../support/ledger.js'
import { choosePassword, openPairing } from '../support/pairing.js'
import { checkScreen } from '../support/screens.js'
import {
  chooseFile,
  field,
  finishFirstRun,
  goTo,
  keystoreOf,
  press,
  settings,
  useFirstRun,
} from '../support/settings.js'

const password = 'plum orbit lantern'
const anvilPhrase = 'test test test test test test test test test test test junk'
const firstAddress = '0xf39Fd6e51aad88F6F4ce6aB8827279cffFb92266'
const secondKey = '59c6995e998f97a5a0044966f0945389dc9e86dae88c7a8412f4603b6b78690d'
const secondAddress = '0x70997970C51812dc3A010C7d01b50e0d17dc79C8'

const test = base.extend({ page: useFirstRun })

async function fillPasswords(page, first = password, second = first) {
  await field(page, 'New password').fill(first)
  await field(page, 'Confirm new password').fill(second)
}

async function importPhrase(page) {
  await press(page, 'Import a wallet')
  await field(page, 'Recovery phrase').fill(anvilPhrase)
  await fillPasswords(page)
  await press(page, 'Import wallet')
  await finishFirstRun(page)
  await expect(settings(page)).toContainText(firstAddress)
}

async function openPopup(context) {
  const popup = await context.newPage()
  await popup.setViewportSize({ width: 380, height: 600 })
  await popup.goto(extensionUrl('popup.html'))
  return popup
}

async function expectUnassisted(page) {
  const fields = await page.locator('textarea, input:not([type="radio"], [type="checkbox"], [type="file"])').all()
  expect(fields.length).toBeGreaterThan(0)
  for (const input of fields) {
    await expect(input).toHaveAttribute('spellcheck', 'false')
    await expect(input).toHaveAttribute('autocomplete', 'off')
    await expect(input).toHaveAttribute('translate', 'no')
  }
}

test('a new phrase must pass the backup check, and gives its own first account', async ({ page }) => {
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Welcome to Countersign')
  await checkScreen(page, 'welcome')
  await press(page, 'Create a new wallet')
  const shown = page.getByRole('list', { name: 'Recovery phrase' }).getByRole('listitem')
  await expect(shown).toHaveCount(12)
  const words = await shown.allTextContents()
  await checkScreen(page, 'phrase')
  await press(page, 'I have written it down')

  const labels = await page.locator('label').allTextContents()
  const answers = labels.map((label) => words[Number(label.replace('Word ', '')) - 1])
  expect(labels).toHaveLength(3)
  await field(page, labels[0]).fill(` ${answers[0].toUpperCase()} `)
  await field(page, labels[1]).fill('countersign')
  await field(page, labels[2]).fill(answers[2])
  await press(page, 'Continue')
  await expect(page.getByRole('alert')).toContainText(`That is not ${labels[1].toLowerCase()}`)
  await expect(field(page, labels[1])).toBeFocused()
  await expectUnassisted(page)
  await checkScreen(page, 'backup-check')

  await press(page, 'Back')
  await expect(shown).toHaveText(words)
  await press(page, 'I have written it down')
  await field(page, labels[1]).fill(answers[1])
  await press(page, 'Continue')

  await fillPasswords(page)
  await checkScreen(page, 'password')
  await press(page, 'Create wallet')
  const { address } = mnemonicToAccount(words.join(' '))
  const ready = page.locator('[data-screen="ready"]')
  await expect(ready).toContainText(address)
  await page.reload()
  await expect(ready.getByRole('heading', { level: 1 })).toBeFocused()
  await expect(ready.getByRole('listitem').filter({ hasText: 'because' })).toHaveCount(3)
  await expect(ready.getByRole('button', { name: 'Finish' })).toBeInViewport({ ratio: 1 })
  await checkScreen(page, 'ready')
  await finishFirstRun(page)
  expect(await asOwner(page.context(), (call) => call('lookUps.get', {}))).toMatchObject({ isAllowed: false })
  await page.reload()
  await expect(settings(page)).toContainText(address)
  await checkScreen(page, 'settings-first')
})

test('bad input to an import is explained, and nothing typed is lost @slow', async ({ page }) => {
  await press(page, 'Import a wallet')
  const phrase = field(page, 'Recovery phrase')
  for (const [typed, first, second, complaint] of [
    [anvilPhrase, password, `${password}s`, /not the same/],
    [anvilPhrase, 'short', 'short', /8 characters/],
    ['test test test', password, password, /words/],
    [anvilPhrase.replace('junk', 'junkk'), password, password, /word 12/i],
  ]) {
    await phrase.fill(typed)
    await fillPasswords(page, first, second)
    await press(page, 'Import wallet')
    await expect(page.getByRole('alert')).toContainText(complaint)
    await expect(phrase).toHaveValue(typed)
    await expect(field(page, 'New password')).toHaveValue(first)
    await expect(field(page, 'Confirm new password')).toHaveValue(second)
  }
  await expectUnassisted(page)
  await checkScreen(page, 'import-phrase')

  await stopWorker(page.context())
  await phrase.fill(` ${anvilPhrase.toUpperCase().replaceAll(' ', '\n')}\n`)
  await press(page, 'Import wallet')
  await finishFirstRun(page)
  await expect(settings(page)).toContainText(firstAddress)
})

test('a private key is imported @slow', async ({ page }) => {
  await press(page, 'Import a wallet')
  await page.getByRole('radio', { name: 'A key', exact: true }).check()
  await field(page, 'Private key').fill(secondKey.slice(1))
  await fillPasswords(page)
  await press(page, 'Import wallet')
  await expect(page.getByRole('alert')).toContainText('64')
  await expectUnassisted(page)
  await checkScreen(page, 'import-key')
  await field(page, 'Private key').fill(secondKey)
  await press(page, 'Import wallet')
  await finishFirstRun(page)
  await expect(settings(page)).toContainText(secondAddress)
})

test('a keystore file is imported @slow', async ({ page }) => {
  await press(page, 'Import a wallet')
  await page.getByRole('radio', { name: 'A keystore' }).check()
  await fillPasswords(page)
  await press(page, 'Import wallet')
  await expect(page.getByRole('alert')).toHaveText('Choose a keystore file.')
  await chooseFile(page, 'Keystore file', keystoreOf(`0x${secondKey}`, 'of the file'))
  await field(page, 'Password of the file').fill(password)
  await press(page, 'Import wallet')
  await expect(page.getByRole('alert')).toHaveText('That password does not open this keystore file.')
  await checkScreen(page, 'import-keystore')
  await field(page, 'Password of the file').fill('of the file')
  await press(page, 'Import wallet')
  await finishFirstRun(page)
  await expect(settings(page)).toContainText(secondAddress)
})

test('a wallet that only watches speaks of no phrase, and offers no passkey @slow', async ({ page }) => {
  await press(page, 'Watch an address')
  await fillPasswords(page)
  await press(page, 'Create wallet')
  await expect(page.getByRole('alert')).toHaveText('Enter an address.')
  await field(page, 'Address or ENS name').fill(`ethereum:${secondAddress}`)
  await checkScreen(page, 'onboarding-watch')
  await press(page, 'Create wallet')
  await expect(page.locator('[data-screen="ready"]')).toContainText('Nothing can be signed for this address')
  await page.setViewportSize({ width: 400, height: 1000 })
  await checkScreen(page, 'ready-watching')
  await page.setViewportSize({ width: 1040, height: 780 })
  await finishFirstRun(page)
  await expect(settings(page)).toContainText(secondAddress)

  for (const [section, words] of [
    ['Backup', 'Accounts, chains, sites'],
    ['Policy', 'so it can have no passkey'],
    ['Security', 'this wallet stores none'],
  ]) {
    await goTo(page, section)
    await expect(settings(page)).toContainText(words)
    await expect(settings(page)).not.toContainText(/phrase|your keys/i)
    await expect(page.getByRole('button', { name: /passkey/i })).toHaveCount(0)
  }
  await checkScreen(page, 'security-keyless')
  await press(page, 'Lock now')
  await page.getByText('Forgot your password?').click()
  await expect(page.getByText('Nobody can reset it')).toContainText('and enter the addresses that you watch there')
  await field(page, 'Password').fill(password)
  await press(page, 'Unlock')
  await expect(settings(page)).toBeVisible()
  await expect((await openPopup(page.context())).locator('.summary')).toContainText('Watch-only')
})

test('a wallet is set up with only a Ledger, and pays with it @slow', async ({ page, chain, site }) => {
  const context = page.context()
  const owner = (type, params) => asOwner(context, (call) => call(type, params, password))
  const { device } = await plugLedger(context)
  await page.reload()
  const pairing = await openPairing(page, 'ledger')
  await press(pairing, 'Connect')
  await pairing.getByRole('checkbox').nth(1).check()
  await checkScreen(page, 'onboarding-ledger')
  await press(pairing, 'Add 2 accounts')
  await checkScreen(page, 'onboarding-device-password')
  await choosePassword(page, password)
  const from = device.addressAt("m/44'/60'/0'/0/0")
  await expect(settings(page)).toContainText(from)
  expect(await owner('vault.signerKinds', {})).toEqual(['ledger'])
  await goTo(page, 'Backup')
  await expect(settings(page)).toContainText('It does not hold the keys of a Ledger')
  await expect(settings(page)).not.toContainText(/phrase/i)

  await owner('chains.replace', { chains: [{ id: chain.id, name: 'Anvil', rpcUrls: [chain.url] }] })
  const dapp = await visit(context, site.url)
  await useAccount({ owner, chain, dapp }, from)
  const paying = dapp.send({ ...chain.pay(), from })
  await (await watchReviews(context).next()).approve()
  expect(await chain.receipt(await paying)).toMatchObject({ status: 'success', from: from.toLowerCase() })
})

test('the popup locks and unlocks, and settings follow it', async ({ page }) => {
  const popup = await openPopup(page.context())
  const home = popup.locator('[data-screen="home"]')
  await expect(popup.getByRole('button', { name: 'Set up Countersign' })).toBeVisible()
  await checkScreen(popup, 'popup-no-wallet')
  await importPhrase(page)
  await expect(home).toContainText('Main')

  await press(popup, 'Lock now')
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Countersign is locked')
  await checkScreen(page, 'options-locked')
  await field(popup, 'Password').fill('not the password')
  await press(popup, 'Unlock')
  await expect(popup.getByRole('alert')).toContainText(/password/i)
  await expect(field(popup, 'Password')).toBeFocused()
  await checkScreen(popup, 'popup-wrong-password')
  await field(popup, 'Password').fill(password)
  await popup.keyboard.press('Enter')
  await expect(home).toContainText('Main')
  await expect(settings(page)).toContainText(firstAddress)
})

test('a request made before there is a wallet waits for one', async ({ page, site }) => {
  const dapp = await visit(page.context(), site.url)
  const opening = page.context().waitForEvent('page')
  const accounts = dapp.request('eth_requestAccounts')
  const review = await opening
  await expect(review.locator('[data-screen="no-wallet"]')).toContainText(site.url)
  await checkScreen(review, 'no-wallet')
  await press(review, 'Set up Countersign')
  await importPhrase(page)
  await expect(review.locator('[data-card="connect"]')).toContainText(firstAddress)
  await review.close()
  await expect(accounts).rejects.toMatchObject({ code: 4001 })
})
