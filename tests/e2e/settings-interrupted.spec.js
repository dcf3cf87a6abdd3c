import { mkdtemp, rm, writeFile } from 'node:fs/promises'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { test as base, expect, usdc, visit } from '../support/index.js'
import { checkScreen } from '../support/screens.js'
import {
  expectAlert,
  expectDone,
  field,
  finishFirstRun,
  goTo,
  openSettings,
  press,
  row,
  settings,
  submit,
  useFirstRun,
} from '../support/settings.js'

const test = base.extend({ firstRun: useFirstRun })

const dialog = (page) => page.getByRole('dialog')
const heading = (page) => page.getByRole('heading', { level: 1 })

async function wordsOn(page) {
  const words = page.getByRole('list', { name: 'Recovery phrase' }).getByRole('listitem')
  await expect(words).toHaveCount(12)
  return words.allTextContents()
}

test.describe('@slow', () => {
  test('the journal draws a removal and a refusal, and every way back from a timeline leads to the list', async ({
    wallet,
    owner,
    dapp,
    chain,
  }) => {
    await owner('book.remove', { chain_id: chain.id, address: chain.addresses.dai })
    await owner('policy.tighten', { policy: { version: 1, sites: { known_addresses_only: true } } })
    await expect(dapp.send(chain.transfer({ amount: usdc(125) }))).rejects.toMatchObject({ code: -32003 })
    const page = await openSettings(wallet.context, '#journal')
    const groups = page.getByRole('list', { name: 'Newest first' }).getByRole('button')
    await expect(groups.first()).toContainText(`125 USDC to ${chain.accounts[1]}`)
    await checkScreen(page, 'journal-refusal-list')

    await groups.first().click()
    await expect(page.locator('.timeline')).toContainText(/Asked to send125 USDC.*RuleUnknown addresses/s)
    await checkScreen(page, 'journal-refusal')
    await goTo(page, 'Journal')
    await groups.filter({ hasText: 'Policy changed' }).click()
    await expect(page.locator('.timeline')).toContainText(/Unknown addressesAllowed\s+→ Refused/)
    await checkScreen(page, 'journal-policy')
    await press(page, 'Back to the journal')

    await field(page, 'Search').fill('removed dai')
    await expect(groups).toHaveCount(1)
    await groups.click()
    await expect(page.locator('.timeline')).toContainText(`DAI${chain.addresses.dai}`)
    await page.goBack()
    await expect(heading(page)).toHaveText('Journal')
    await expect(field(page, 'Search')).toHaveValue('removed dai')
    await page.goForward()
    await page.reload()
    await expect(heading(page)).toHaveText('Removed from the address book')
  })

  test('a failure is shown although Escape or Back was pressed meanwhile', async ({ wallet }) => {
    const page = await openSettings(wallet.context, '#accounts')
    await goTo(page, 'Security')
    // The worker's answer is held back until the test has interrupted the dialog.
    await page.evaluate(() => {
      const send = chrome.runtime.sendMessage.bind(chrome.runtime)
      chrome.runtime.sendMessage = async (message) => {
        if (message.type === 'vault.changePassword') await new Promise((release) => Object.assign(window, { release }))
        return send(message)
      }
    })
    const next = 'a new long password'
    const typed = { 'Current password': 'a wrong guess', 'New password': next, 'Confirm new password': next }
    await press(page, 'Change password')
    await submit(page, typed, 'Change password')
    for (let count = 0; count < 3; count++) await page.keyboard.press('Escape')
    await page.evaluate(() => window.release())
    await expect(dialog(page).getByRole('alert')).toHaveText('That password is wrong.')

    await press(dialog(page), 'Change password')
    await page.goBack()
    await expect(heading(page)).toHaveText('Accounts')
    await page.evaluate(() => window.release())
    await expectAlert(page, '“Change your password” failed. That password is wrong.')
    await press(page, 'Import')
    await page.keyboard.press('Escape')
    await expect(dialog(page)).toHaveCount(0)
  })

  test('a new phrase outlasts a lock, a reload is announced, and activity postpones the lock', async ({ wallet }) => {
    const page = await openSettings(wallet.context, '#accounts')
    const lockAt = () => page.evaluate(async () => (await chrome.storage.session.get('unlocked')).unlocked.lockAt)
    await expect(settings(page)).toBeVisible()
    const before = await lockAt()
    await page.mouse.move(300, 300)
    await expect.poll(lockAt).toBeGreaterThan(before)

    await press(page, 'New phrase')
    const words = await wordsOn(page)
    await wallet.lock()
    await field(page, 'Password').fill('a wrong guess')
    await press(page, 'Unlock')
    await expectAlert(page, 'That password is wrong.')
    await page.keyboard.type(wallet.password)
    await page.keyboard.press('Enter')
    await expect(settings(page)).toContainText('Your new phrase is not saved yet.')
    await press(page, 'New phrase')
    expect(await wordsOn(page)).toEqual(words)
    await expect(page.getByRole('alert')).toHaveCount(0)
    expect(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage]))).not.toContain(
      words.slice(0, 2).join(' '),
    )

    await page.reload()
    await press(page, 'New phrase')
    await expectAlert(page, 'These are new words, not the ones')
    await checkScreen(page, 'settings-phrase-again')
  })

  test("a reload during a new wallet's phrase is announced, and a saved phrase leaves no notice", async ({
    firstRun: page,
  }) => {
    await press(page, 'Create a new wallet')
    await wordsOn(page)
    await expect(page.getByRole('alert')).toHaveCount(0)
    await page.reload()
    await press(page, 'Create a new wallet')
    await expectAlert(page, 'These are new words, not the ones')
    const words = await wordsOn(page)
    await press(page, 'I have written it down')
    for (const label of await page.locator('label').allTextContents())
      await field(page, label).fill(words[label.slice(5) - 1])
    await press(page, 'Continue')
    for (const label of ['New password', 'Confirm new password']) await field(page, label).fill('plum orbit lantern')
    await press(page, 'Create wallet')
    await finishFirstRun(page)
    await press(page, 'New phrase')
    expect(await wordsOn(page)).not.toEqual(words)
    await expect(page.getByRole('alert')).toHaveCount(0)
  })

  test('the editors keep what another tab saved, and say what an edit will lead to', async ({
    wallet,
    owner,
    chain,
    site,
  }) => {
    const page = await openSettings(wallet.context, '#policy')
    await press(page, 'Change: Most slippage')
    await submit(page, { 'Sites and you': '0.5' }, 'Done')
    await owner('policy.tighten', {
      policy: { version: 1, sites: { known_addresses_only: true, max_slippage_bps: 20 } },
    })
    await expect(row(page, 'Unknown addresses').first()).toContainText('Refused')
    await press(page, 'Add an exception')
    await submit(page, { Site: 'nowhere.example' }, 'Done')
    await expect(settings(page)).toContainText('this exception applies to nobody yet')
    await expect(page.locator('.unsaved')).toContainText('Changed elsewhere while you were editing: Most slippage')
    await checkScreen(page, 'policy-conflict')
    await press(page, 'Review and save')
    await expect(dialog(page)).toContainText('Changed elsewhere')
    await submit(page, { 'Your password': wallet.password }, 'Save policy')
    await expectDone(page, 'The policy was saved.')
    expect((await owner('policy.get')).policy.sites).toEqual({ known_addresses_only: true, max_slippage_bps: 50 })

    const bob = { chain_id: chain.id, address: chain.accounts[1] }
    await wallet.addAddress({ ...bob, name: 'Bob' })
    await goTo(page, 'Address book')
    await press(page, 'Add an address')
    await field(dialog(page), 'Name').fill('bob ')
    await field(dialog(page), 'Address').fill(chain.accounts[2])
    await expect(dialog(page).getByRole('status')).toContainText(`“Bob” is also the name of ${bob.address}`)
    await checkScreen(page, 'book-namesake')
    await press(page, 'Cancel')
    await press(page, 'Rename: Bob')
    await owner('book.rename', { ...bob, name: 'Robert' })
    await submit(page, { Name: 'Bobby' }, 'Save')
    await expectAlert(page, 'was named "Robert" elsewhere')
    await press(page, 'Cancel')

    await owner('accounts.derive')
    await goTo(page, 'Connected sites')
    await press(page, `Edit: ${site.url}`)
    await owner('sites.disconnect', { origin: site.url })
    await dialog(page).getByRole('checkbox').last().check()
    await press(page, 'Save')
    await expectAlert(page, 'This site was disconnected elsewhere')
    expect(await owner('sites.list')).toEqual([])
  })
})

test('the fixture and "Import a file" work after a test has routed requests', async ({ wallet, site, chain }) => {
  const folder = await mkdtemp(join(tmpdir(), 'countersign-'))
  await writeFile(join(folder, 'Vault.json'), '["function stake(uint256 amount)"]')
  await wallet.context.route('**/*', (route) =>
    route.request().url().includes('127.0.0.1') || route.request().url().includes('localhost')
      ? route.continue()
      : route.abort(),
  )
  await wallet.teach({ abis: [folder] }).finally(() => rm(folder, { recursive: true }))
  expect(await wallet.journal()).toContain('Vault.json')

  const dapp = await visit(wallet.context, site.url)
  const unread = { from: chain.accounts[0], to: chain.addresses.router, data: '0x12345678' }
  await expect(dapp.send(unread)).rejects.toMatchObject({ data: { reason: 'OPAQUE_PAYLOAD' } })
  const { page } = await wallet.nextReview({ kind: 'refusal' })
  const [opened] = await Promise.all([wallet.context.waitForEvent('page'), press(page, 'Import a file')])
  await expect(heading(opened)).toHaveText('Contracts')
})
