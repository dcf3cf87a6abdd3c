import { expect, test } from '../support/index.js'
import { openPopup } from '../support/popup.js'
import { noArchive, notOnFreePlan } from '../support/public-rpc.js'
import { checkScreen } from '../support/screens.js'
import { expectClosed, expectDone, press, submit } from '../support/settings.js'

test.use({ rpcCount: 2, chainOptions: { chainId: 1 } })

test('the popup shows a failing RPC, and Settings checks and replaces it @slow', async ({
  wallet,
  chain,
  proxies: [sound, failing],
  openProxy,
  owner,
}) => {
  notOnFreePlan()(failing)
  await owner('assets.balances', { chainId: chain.id, account: chain.accounts[0] })
  // The failure must have lasted a while, so the worker's clock is moved on.
  await wallet.context.serviceWorkers()[0].evaluate(() => {
    const { now } = Date
    Date.now = () => now() + 15_000
  })
  const popup = await openPopup(wallet)
  const notice = popup.locator('.rpc-notice')
  await expect(notice).toContainText('chain is not available on free plan')
  await expect(popup.locator('[data-balance]')).toContainText('ETH')
  await checkScreen(popup, 'popup-failing-rpc')

  const [page] = await Promise.all([wallet.context.waitForEvent('page'), press(popup, 'Replace this RPC')])
  await page.setViewportSize({ width: 1040, height: 780 })
  const dialog = page.getByRole('dialog')
  await expect(dialog).toContainText(`RPC 2 (${new URL(failing.url).host}) keeps failing`)
  await checkScreen(page, 'settings-failing-rpc')
  await press(dialog, 'Cancel')

  noArchive()(sound, chain)
  await press(page, 'Check: Anvil')
  await expect(dialog).toContainText('Replace or remove RPC 2')
  await expect(dialog).toContainText('simulated by the wallet itself and by 1 RPC, on proven state')
  await expect(dialog).toContainText('Add an RPC that serves eth_getTransactionReceipt')
  await checkScreen(page, 'settings-check-problems')

  await press(dialog, 'Edit RPCs')
  await submit(page, { 'RPC URLs': `${sound.url}\n${(await openProxy()).url}` }, 'Check and save')
  await expectDone(page, 'Anvil was saved')
  await expectClosed(page)
  await expect(notice).toHaveCount(0)

  await press(page, 'Check: Anvil')
  await expect(dialog).toContainText('was priced and simulated')
  await dialog.getByText('RPC 1 (').click()
  await checkScreen(page, 'settings-check')
})
