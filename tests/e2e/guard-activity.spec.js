import { deployGuard } from 'countersign/testing'
import { toHex } from 'viem'
import { expect, test } from '../support/index.js'
import { listed, openPopup, press, showTab } from '../support/popup.js'
import { checkScreen } from '../support/screens.js'

test('Activity speeds a guarded batch up, and says that the guard stopped it when it is mined late', async ({
  wallet,
  dapp,
  chain,
}) => {
  await deployGuard(chain.url)
  await wallet.guard()
  await chain.setAutomine(false)
  const calls = [chain.approve(), await chain.swap()].map(({ to, data }) => ({ to, data }))
  const sending = dapp.request('wallet_sendCalls', [{ version: '2.0.0', chainId: toHex(chain.id), calls }])
  await (await wallet.nextReview()).approve()
  await sending
  const [original] = (await chain.sent()).slice(-1)

  const popup = await openPopup(wallet)
  await showTab(popup, 'Activity')
  await press(popup, 'Speed up')
  const review = await wallet.nextReview()
  expect(review.card.title).toMatch(/^Speed up: /)
  await review.approve()
  await expect.poll(async () => (await chain.sent()).at(-1)).not.toBe(original)
  await chain.rpc('evm_increaseTime', [3600])
  await chain.mine()
  await expect(listed(popup).first()).toContainText('The guard stopped it: it was mined after its expiry.')
  await expect(listed(popup).first().getByText('Reverted by the guard')).toBeVisible()
  await checkScreen(popup, 'popup-activity-guard-stopped')
})
