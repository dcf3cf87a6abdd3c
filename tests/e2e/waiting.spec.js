import { toHex } from 'viem'
import { inWorker } from '../support/faults.js'
import { expect, test } from '../support/index.js'
import { listed, openPopup, press, showTab } from '../support/popup.js'
import { checkScreen } from '../support/screens.js'

async function windowShowing(wallet, screen) {
  const find = () => wallet.context.pages().find((page) => page.url().endsWith('/review.html'))
  await expect.poll(find).toBeDefined()
  await expect(find().locator(`[data-screen=${screen}]`)).toBeVisible()
  return find()
}

test("a reload of the extension fails a site's open request at once, and ends its card", async ({
  wallet,
  dapp,
  chain,
  owner,
  expectNothingSent,
}) => {
  // Chromium disables an unpacked extension that is reloaded outside developer mode.
  const settings = await wallet.context.newPage()
  await settings.goto('chrome://extensions')
  await settings.evaluate(() => chrome.developerPrivate.updateProfileConfiguration({ inDeveloperMode: true }))
  const outcome = dapp.submit(await dapp.prepare(chain.pay()))
  await wallet.nextReview()
  await inWorker(wallet, () => void setTimeout(() => chrome.runtime.reload()))
  await expect(outcome).rejects.toMatchObject({ code: 4900 })
  await expect(() => wallet.unlock()).toPass()
  expect(await owner('queue.view')).toBeNull()
  await expectNothingSent()
})

test("an own send waits for another wallet's transaction and for its own, and a late Cancel is told @slow", async ({
  wallet,
  chain,
  owner,
}) => {
  const [account, to] = chain.accounts
  const send = (amount) => owner('send.review', { chainId: chain.id, account, to, amount })
  await chain.setAutomine(false)
  await chain.rpc('eth_sendTransaction', [{ ...chain.pay(), gas: toHex(21_000) }])
  await send('1.5')
  const pooled = await windowShowing(wallet, 'pooled')
  await expect(pooled.getByRole('region', { name: 'This request' })).toContainText('1.5 ETH')
  await checkScreen(pooled, 'waiting-pooled')
  await press(pooled, 'Replace it with this request')
  const first = await wallet.nextReview()
  expect(first.card.warnings.join()).toContain('sent from another wallet')
  await checkScreen(first.page, 'card-displacing')

  await send('2.5')
  await press(first.page, 'Next request')
  await checkScreen(await windowShowing(wallet, 'waiting'), 'waiting-unanswered')
  await press(first.page, 'Show it')
  await first.approve()
  const waiting = await windowShowing(wallet, 'waiting')
  await expect(waiting.getByRole('button', { name: 'Speed it up' })).toBeVisible()
  await checkScreen(waiting, 'waiting-pending')
  await waiting.close()

  const popup = await openPopup(wallet)
  await showTab(popup, 'Activity')
  await press(popup, 'Cancel')
  const cancellation = await wallet.nextReview()
  expect(cancellation.card.title).toBe('Cancel a transaction')
  await chain.mine()
  const notice = await wallet.nextReview({ kind: 'refusal' })
  expect(notice.card.title).toBe('Too late: it went through')
  await checkScreen(notice.page, 'too-late')
  await notice.reject()

  await (await wallet.nextReview()).approve()
  await expect(listed(popup).locator('.status')).toHaveText(['Pending', 'Confirmed'])
  await owner('chains.replace', { chains: [{ id: 5, name: 'Other', rpcUrls: [chain.url] }] })
  await expect(listed(popup).locator('.status')).toHaveText(['No longer followed', 'Confirmed'])
  await listed(popup).first().locator('summary').click()
  await listed(popup).first().scrollIntoViewIfNeeded()
  await checkScreen(popup, 'popup-activity-unfollowed')
})
