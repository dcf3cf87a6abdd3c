import { refused } from '../support/actions.js'
import { expect, test } from '../support/index.js'
import { checkScreen } from '../support/screens.js'
import { expectAlert, field, press } from '../support/settings.js'

test('a denial offers an exception for its site, behind the password', async ({
  wallet,
  dapp,
  chain,
  expectNothingSent,
}) => {
  await chain.send(chain.approve())
  const swap = await chain.swap({ slippageBps: 1500 })
  await expect(dapp.send(swap)).rejects.toMatchObject(refused('POLICY_DENIED'))
  const { page } = await wallet.nextReview({ kind: 'refusal' })
  await press(page, 'Make an exception for this site…')
  await expect(page.getByText(/10% → 15\.\d%/)).toBeVisible()
  await checkScreen(page, 'exception')
  await field(page, 'Your password').fill('not the password')
  await press(page, 'Allow it')
  await expectAlert(page, 'password is wrong')
  await field(page, 'Your password').fill(wallet.password)
  await press(page, 'Allow it')
  await expect(page.getByRole('status')).toContainText('ask again')
  await checkScreen(page, 'exception-made')
  await expectNothingSent()

  const outcome = dapp.send(swap)
  await (await wallet.nextReview()).approve()
  expect((await chain.receipt(await outcome)).status).toBe('success')
})
