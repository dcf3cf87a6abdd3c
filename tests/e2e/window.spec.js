import { expect, test } from '../support/index.js'

test("the window's security policy forbids a script that was not built into it", async ({ wallet, dapp, chain }) => {
  dapp.request('personal_sign', ['Hello', chain.accounts[0]])
  const { page } = await wallet.nextReview()
  await expect(page.locator('[data-card=message]')).toBeVisible()
  await expect(page.addScriptTag({ content: 'document.title = "Foreign"' })).rejects.toThrow('Content Security Policy')
})

test('a window whose id was lost with the worker is used and closed, and no second one opens', async ({
  wallet,
  dapp,
  chain,
}) => {
  const outcome = dapp.request('personal_sign', ['Hello', chain.accounts[0]])
  const review = await wallet.nextReview()
  await review.page.evaluate(() => chrome.storage.session.remove('windows'))
  await wallet.stopWorker()
  await review.approve()
  await outcome
  await expect.poll(() => wallet.context.pages().filter((page) => page.url().endsWith('/review.html'))).toEqual([])
})

test('a script cannot acknowledge a change, and Approve is disarmed as soon as the window is shown again', async ({
  wallet,
  dapp,
  chain,
}) => {
  async function revise(to) {
    dapp.submit(await dapp.prepare(chain.transfer({ to }), { intent_id: 'rent' }))
    return wallet.nextReview()
  }
  await revise(chain.accounts[1])
  const { page } = await revise(chain.accounts[2])
  const [box, approve] = [page.locator('[data-acknowledge]'), page.locator('[data-approve]')]
  await box.evaluate((input) => input.click())
  await expect(box).not.toBeChecked()

  await box.check()
  await expect(approve).toBeEnabled()
  const isDisabledAtOnce = await approve.evaluate((button) => {
    document.dispatchEvent(new Event('visibilitychange'))
    return button.disabled
  })
  expect(isDisabledAtOnce).toBe(true)
})

test("a typed password is not copied into the window's markup", async ({ wallet, dapp, chain }) => {
  await wallet.lock()
  const opening = wallet.context.waitForEvent('page')
  dapp.request('personal_sign', ['Hello', chain.accounts[0]])
  const page = await opening
  const password = page.getByLabel('Password', { exact: true })
  await password.fill(wallet.password)
  await page.getByRole('button', { name: 'Show' }).click()
  await expect(password).toHaveValue(wallet.password)
  expect(await page.content()).not.toContain(wallet.password)
})
