import { expect, test, usdc } from '../support/index.js'
import { checkScreen } from '../support/screens.js'

test('an edit that cannot work is an error in its field, and Cancel gives the focus back @slow', async ({
  wallet,
  dapp,
  chain,
  rpc,
}) => {
  const calls = [chain.approve({ amount: usdc(5000) }), await chain.swap()].map(({ to, data }) => ({ to, data }))
  dapp.request('wallet_sendCalls', [{ calls }])
  const { page } = await wallet.nextReview()
  const button = (name) => page.getByRole('button', { name })
  await button('Lower the allowance').click()
  const allowance = page.getByLabel('New allowance')
  await allowance.fill('999')
  await allowance.press('Enter')
  await expect(allowance).toHaveAccessibleDescription(/would not go through. Call 2 of 2 reverts/)
  await checkScreen(page, 'allowance-too-low')
  await button('Cancel').click()
  await expect(button('Lower the allowance')).toBeFocused()

  rpc.down()
  await button('Edit fee').click()
  await button(/^Fast/).click()
  await expect(page.getByRole('alert')).toContainText('Try again')
  await expect(page.getByRole('alert')).toBeInViewport({ ratio: 1 })
  await checkScreen(page, 'fee-edit-offline')
  await button(/^Normal/).click()
  await expect(button('Edit fee')).toBeFocused()
  await expect(button('Approve')).toBeEnabled()
})

test('a diverted swap, and a gas limit that was replaced @slow', async ({ wallet, dapp, chain }) => {
  await chain.send(chain.approve({ amount: usdc(5000) }))
  dapp.send({ ...(await chain.swap()), gas: 21_000 })
  const first = await wallet.nextReview()
  expect(first.card.warnings).toContainEqual(expect.stringContaining('asked for a gas limit of 21,000'))
  await checkScreen(first.page, 'gas-replaced')
  await first.reject()
  dapp.send(await chain.swap({ amountIn: usdc(2000), to: chain.accounts[2] }))
  const { page, card } = await wallet.nextReview()
  expect(card.changes[0]).toMatchObject({ label: 'You receive', after: 'nothing' })
  await page.locator('[data-change]').first().scrollIntoViewIfNeeded()
  await checkScreen(page, 'diff-diverted')
})
