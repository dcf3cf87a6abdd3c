import { refused } from '../support/actions.js'
import { expect, test, visit } from '../support/index.js'
import { checkScreen } from '../support/screens.js'
import { expectDone, field, goTo, openSettings, press, row, submit, useFirstRun } from '../support/settings.js'
import { startSourcify } from '../support/sourcify.js'

const firstRun = test.extend({ page: useFirstRun })

firstRun('the first run asks about look-ups, and presumes neither answer', async ({ page }) => {
  await press(page, 'Import a wallet')
  await field(page, 'Recovery phrase').fill(`${'test '.repeat(11)}junk`)
  for (const label of ['New password', 'Confirm new password']) await field(page, label).fill('plum orbit lantern')
  await press(page, 'Import wallet')
  const question = page.getByRole('group', { name: 'May it look up contracts' })
  await expect(question).toHaveAccessibleDescription(/learns the contract.*IP address.*never sent your account/)
  await expect(question.getByRole('radio', { checked: false })).toHaveCount(2)
  await press(page, 'Finish')
  await expect(page.getByRole('alert')).toHaveText('Choose whether to allow look-ups.')
  // The first answer has the focus.
  await page.keyboard.press('Space')
  await expect(question.getByRole('radio', { name: 'Allow look-ups' })).toBeChecked()
  await checkScreen(page, 'look-ups-onboarding')
  await press(page, 'Finish')
  await goTo(page, 'Contracts')
  await expect(page.getByRole('button', { name: 'Turn look-ups off' })).toBeVisible()
})

test('allowed from a refusal, a look-up gives the next request its card', async ({ wallet, site, chain, owner }) => {
  const { address, abi } = await chain.deploy('Orchard')
  const call = chain.call(address, abi, 'plantSaplingsFor', [chain.accounts[0], 3])
  const sourcify = await startSourcify({ [address]: { name: 'Orchard', abi } })
  await wallet.context.addCookies([{ name: 'visitor', value: '1', url: sourcify.url }])
  expect((await owner('lookUps.get')).isAllowed).toBeUndefined()
  const settings = await openSettings(wallet.context, '#contracts')
  await press(settings, 'Change server')
  await submit(settings, { 'Sourcify server': ` ${sourcify.url}/ ` }, 'Save')
  await expectDone(settings, 'server was saved')

  const dapp = await visit(wallet.context, site.url)
  await expect(dapp.send(call)).rejects.toMatchObject(refused('OPAQUE_PAYLOAD'))
  const { page } = await wallet.nextReview({ kind: 'refusal' })
  await expect(page.getByRole('button', { name: 'Allow look-ups' })).toBeEnabled()
  await checkScreen(page, 'look-ups-offer')
  await press(page, 'Allow look-ups')
  await expect(page.getByRole('status')).toContainText('ask again')
  await checkScreen(page, 'look-ups-allowed')
  expect(sourcify.asked).toEqual([])

  const outcome = dapp.send(call)
  const review = await wallet.nextReview()
  await expect(review.page.getByText("Sourcify's verified ABI of Orchard").first()).toBeAttached()
  await checkScreen(review.page, 'look-ups-card')
  await review.approve()
  expect((await chain.receipt(await outcome)).status).toBe('success')
  const [{ headers, url }, ...later] = sourcify.requests
  expect([headers.cookie, headers.referer, later]).toEqual([undefined, undefined, []])
  expect(JSON.stringify([url, headers]).toLowerCase()).not.toContain(chain.accounts[0].slice(2).toLowerCase())

  await settings.bringToFront()
  await expect(row(settings, 'Look unknown contracts up')).toContainText('On')
  await checkScreen(settings, 'look-ups-settings')
  await press(settings, 'Clear cache')
  await expectDone(settings, 'cleared')
  await dapp.prepare(call)
  await press(settings, 'Turn look-ups off')
  await expect(settings.getByRole('button', { name: 'Turn look-ups on' })).toBeVisible()
  await expect(dapp.send(call)).rejects.toMatchObject(refused('OPAQUE_PAYLOAD'))
  const declined = (await wallet.nextReview({ kind: 'refusal' })).page
  await expect(declined.getByRole('button', { name: 'Look it up on Sourcify' })).toBeVisible()
  await expect(declined.getByRole('button', { name: 'Allow look-ups' })).toHaveCount(0)
  expect(sourcify.asked).toEqual([address, address])
  await sourcify.stop()
})
