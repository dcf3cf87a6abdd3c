import { toHex } from 'viem'
import { softDevice } from '../support/device.js'
import { ether, expect, test } from '../support/index.js'
import { checkScreen } from '../support/screens.js'

test("a device's card folds a batch's digests, keeps Reject away from Approve, and goes stale truthfully @slow", async ({
  wallet,
  dapp,
  chain,
  owner,
  expectNothingSent,
}) => {
  const { address: from, account } = softDevice({ kind: 'qr' })
  await owner('accounts.addDevice', { accounts: [account] })
  await owner('sites.connect', { origin: dapp.origin, accounts: [from] })
  await chain.rpc('anvil_setBalance', [from, toHex(ether(100))])
  await chain.mine()
  const calls = Array.from({ length: 16 }, (_, index) => ({
    to: chain.accounts[1],
    value: toHex(ether(index + 1) / 100n),
  }))
  dapp.request('wallet_sendCalls', [{ version: '2.0.0', chainId: toHex(chain.id), from, calls }])
  const { page } = await wallet.nextReview()

  const digests = page.locator('[data-digests]')
  await digests.scrollIntoViewIfNeeded()
  await expect(digests.getByText('Signature 16 of 16')).toBeHidden()
  await checkScreen(page, 'card-device-batch')
  await digests.getByText('16 signatures').click()
  await expect(digests.getByText('Signature 16 of 16')).toBeVisible()

  const approve = page.getByRole('button', { name: 'Approve, then sign' })
  const { x: approveStarts } = await approve.boundingBox()
  await approve.click()
  await expect(page.locator('[data-screen="device"]')).toContainText('1 of 16')
  const reject = await page.getByRole('button', { name: 'Reject' }).boundingBox()
  expect(reject.x + reject.width).toBeLessThan(approveStarts)
  await expect(page.locator('.qr-code')).toBeVisible()
  await checkScreen(page, 'device-screen')
  await page.getByText('Details', { exact: true }).scrollIntoViewIfNeeded()
  await page.getByRole('button', { name: 'Scan the signature' }).click()
  await expect(page.getByRole('button', { name: 'Paste text' })).toBeInViewport()

  await owner('policy.tighten', { policy: { version: 1, sites: { max_slippage_bps: 100 } } })
  await expect(page.getByRole('alert')).toContainText('If your QR signer signed it, that signature was not used.')
  await expect(page.getByRole('alert')).not.toContainText('was not signed')
  await checkScreen(page, 'card-device-stale')
  await expectNothingSent()
})
