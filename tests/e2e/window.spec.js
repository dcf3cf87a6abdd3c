import { readFileSync } from 'node:fs'
import { expect, test } from '../support/index.js'

test("the worker hands the window the script that was built, and the window's security policy holds", async ({
  wallet,
  dapp,
  chain,
}) => {
  dapp.request('personal_sign', ['Hello', chain.accounts[0]])
  const { page } = await wallet.nextReview()
  const isServed = (response) => response.url().endsWith('/review-window.js') && response.fromServiceWorker()
  const [script] = await Promise.all([page.waitForResponse(isServed), page.reload()])
  expect(await page.evaluate(() => performance.getEntriesByType('navigation')[0].workerMatchedSourceType)).toBe(
    'network',
  )
  expect(await script.text()).toBe(readFileSync('dist/extension/review-window.js', 'utf8'))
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
