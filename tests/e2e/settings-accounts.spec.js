import { entropyToMnemonic } from '@scure/bip39'
import { wordlist as spanish } from '@scure/bip39/wordlists/spanish'
import { verifyMessage } from 'viem'
import { mnemonicToAccount, privateKeyToAddress } from 'viem/accounts'
import { softDevice } from '../support/device.js'
import { expect, test } from '../support/index.js'
import { checkScreen } from '../support/screens.js'
import {
  chooseFile,
  expectAlert,
  expectClosed,
  expectDone,
  field,
  goTo,
  keystoreOf,
  openSettings,
  press,
  row,
  settings,
  submit,
} from '../support/settings.js'

const anvilPhrase = 'test test test test test test test test test test test junk'
const key = `0x${'42'.repeat(32)}`
const shownWords = (page) => page.getByRole('list', { name: 'Recovery phrase' }).getByRole('listitem')

test('accounts come from more indexes, a new phrase, an imported phrase and a keystore', async ({ wallet, chain }) => {
  const page = await openSettings(wallet.context, '#accounts')
  await press(page, 'Add account: Recovery phrase')
  await submit(page, { 'Index (optional)': '0' }, 'Add account')
  await expectAlert(page, 'already holds that account, as "Main"')
  await checkScreen(page, 'settings-add-account')
  await submit(page, { 'Index (optional)': '' }, 'Add account')
  await expect(row(page, 'Account 2')).toContainText(chain.accounts[1])
  await expect(page.getByRole('button', { name: 'Add account: Recovery phrase' })).toBeFocused()

  await press(page, 'New phrase')
  await expect(shownWords(page)).toHaveCount(12)
  const words = await shownWords(page).allTextContents()
  await checkScreen(page, 'settings-new-phrase')
  await submit(page, {}, 'I have written it down')
  await submit(page, {}, 'Add phrase')
  await expect(page.getByRole('alert')).toHaveCount(3)
  await checkScreen(page, 'settings-new-phrase-check')
  const labels = await page.getByRole('dialog').locator('label').allTextContents()
  const answers = labels.map((label) => [label, words[Number(label.replace('Word ', '')) - 1]])
  await submit(page, Object.fromEntries(answers), 'Add phrase')
  await expect(row(page, 'Account 3')).toContainText(mnemonicToAccount(words.join(' ')).address)

  await expectClosed(page)
  await press(page, 'Import')
  await submit(page, { 'Recovery phrase': anvilPhrase.toUpperCase() }, 'Import')
  await expectAlert(page, 'This wallet already holds that phrase, for the account "Main".')
  await page.getByText('This phrase has a passphrase').click()
  await checkScreen(page, 'settings-import')
  const phrase = entropyToMnemonic(new Uint8Array(16).fill(1), spanish)
  const withoutAccents = phrase.replace(/\p{M}/gu, '')
  expect(withoutAccents).not.toBe(phrase)
  await submit(page, { 'Recovery phrase': withoutAccents, Passphrase: 'Caña ' }, 'Import')
  await expect(row(page, 'Account 4')).toContainText(mnemonicToAccount(phrase, { passphrase: 'Caña ' }).address)

  await expectClosed(page)
  await press(page, 'Import')
  await page.getByRole('radio', { name: 'A keystore' }).check()
  await chooseFile(page, 'Keystore file', keystoreOf(key, 'of the file'))
  await submit(page, { 'Password of the file': 'of the file' }, 'Import')
  await expect(row(page, 'Account 5')).toContainText(privateKeyToAddress(key))

  await press(page, 'Rename: Account 5')
  await page.keyboard.type('Savings')
  await checkScreen(page, 'settings-rename')
  await page.keyboard.press('Enter')
  await expect(row(page, 'Savings')).toContainText(privateKeyToAddress(key))
  await checkScreen(page, 'settings-accounts')
  await page.setViewportSize({ width: 400, height: 780 })
  await checkScreen(page, 'settings-accounts-narrow')
})

test('revealing a secret and removing an account each need the password', async ({ wallet, dapp, owner, chain }) => {
  const { address } = await owner('accounts.import', { secret: { kind: 'key', key } })
  await owner('sites.connect', { origin: dapp.origin, accounts: [address, chain.accounts[0]] })
  const page = await openSettings(wallet.context)

  await press(page, 'Show phrase: Recovery phrase')
  await submit(page, { 'Your password': 'a guess' }, 'Show phrase')
  await expectAlert(page, 'That password is wrong.')
  await checkScreen(page, 'settings-reveal-password')
  await submit(page, { 'Your password': wallet.password }, 'Show phrase')
  await expect(shownWords(page)).toHaveText(anvilPhrase.split(' '))
  await checkScreen(page, 'settings-reveal-phrase')
  await page.keyboard.press('Escape')
  await expect(page.locator('body')).not.toContainText('junk')

  await press(page, 'Show key: Account 2')
  await submit(page, { 'Your password': wallet.password }, 'Show key')
  await expect(page.getByRole('dialog')).toContainText(key)
  await checkScreen(page, 'settings-reveal-key')
  await owner('vault.lock')
  await expect(page.locator('body')).not.toContainText(key)
  await wallet.unlock()

  await press(page, 'Remove: Account 2')
  await expect(page.getByRole('dialog')).toContainText('Its key will be erased')
  await checkScreen(page, 'settings-remove-account')
  await submit(page, { 'Your password': 'a guess' }, 'Remove account')
  await expectAlert(page, 'That password is wrong.')
  await submit(page, { 'Your password': wallet.password }, 'Remove account')
  await expectDone(page, 'Account 2 was removed.')
  await expect(row(page, address)).toHaveCount(0)
  expect(await dapp.request('eth_accounts')).toHaveLength(1)
  await owner('accounts.import', { secret: { kind: 'key', key } })
  expect(await dapp.request('eth_accounts')).toHaveLength(1)
})

test('the password and the auto-lock change', async ({ wallet, dapp, owner, chain }) => {
  const newPassword = 'plum orbit lantern'
  const page = await openSettings(wallet.context, '#security')
  // Each choice is made before the one before it can have been saved.
  await field(page, 'Lock automatically after').evaluate((select) => {
    for (const minutes of ['5', '30', '60']) {
      select.value = minutes
      select.dispatchEvent(new Event('change', { bubbles: true }))
    }
  })
  await expect.poll(() => owner('settings.get')).toEqual({ autoLockMinutes: 60 })
  await expect(field(page, 'Lock automatically after')).toHaveValue('60')
  await checkScreen(page, 'settings-security')

  await press(page, 'Change password')
  const typed = { 'Current password': 'a guess', 'New password': newPassword, 'Confirm new password': newPassword }
  await submit(page, typed, 'Change password')
  await expectAlert(page, 'That password is wrong.')
  await checkScreen(page, 'settings-password')
  await submit(page, { 'Current password': wallet.password }, 'Change password')
  await expectDone(page, 'Your password was changed.')

  expect(await wallet.journal()).toContain('"event":"password_changed"')

  await goTo(page, 'Accounts')
  await press(page, 'Lock now')
  await field(page, 'Password').fill(wallet.password)
  await press(page, 'Unlock')
  await expectAlert(page, 'That password is wrong.')
  await field(page, 'Password').fill(newPassword)
  await press(page, 'Unlock')
  await expect(settings(page)).toContainText(chain.accounts[0])

  const signature = dapp.request('personal_sign', ['Still mine', chain.accounts[0]])
  await (await wallet.nextReview()).approve()
  expect(await verifyMessage({ address: chain.accounts[0], message: 'Still mine', signature: await signature })).toBe(
    true,
  )
})

test('accounts of devices are grouped, and show no key and no guard that they lack @slow', async ({
  wallet,
  owner,
  chain,
}) => {
  const qr = (index, more) => {
    const { address, signer } = softDevice({ kind: 'qr', index }).account
    return { address, signer: { ...signer, ...more } }
  }
  const accounts = [
    softDevice().account,
    qr(1, { model: 'Keystone' }),
    qr(2, { fingerprint: '0x0000beef', model: '<b>Ledger</b>' }),
  ]
  await owner('accounts.addDevice', { accounts })
  await owner('accounts.watch', { text: chain.accounts[3] })
  const page = await openSettings(wallet.context, '#accounts')
  await expect(page.locator('.group-head h2')).toHaveText([
    'Recovery phrase',
    'Ledger',
    'QR signer 73C5DA0A · “Keystone”',
    'QR signer 0000BEEF · “<b>Ledger</b>”',
    'Watch-only',
  ])
  await expect(row(page, 'QR signer 1')).toContainText("m/44'/60'/0'/0/1")
  await expect(page.getByRole('button', { name: /^Show key/ })).toHaveCount(1)
  await checkScreen(page, 'settings-devices')
  await page.setViewportSize({ width: 360, height: 780 })
  await checkScreen(page, 'settings-devices-narrow')
  await page.setViewportSize({ width: 1040, height: 780 })

  await goTo(page, 'Guard')
  await expect(row(page, 'QR signer 1')).toContainText('A QR signer cannot sign the authorisation')
  await checkScreen(page, 'settings-guard-devices')
  await goTo(page, 'Accounts')
  await press(page, 'Remove: Ledger 1')
  await expect(page.getByRole('dialog')).toContainText('Its key stays on your Ledger')
  await submit(page, { 'Your password': wallet.password }, 'Remove account')
  await expectDone(page, 'Ledger 1 was removed')
  await expect(row(page, 'Ledger 1')).toHaveCount(0)
})
