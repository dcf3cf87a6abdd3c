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

test("a denial under known addresses offers the request's addresses for the book", async ({ wallet, dapp, chain }) => {
  await wallet.setPolicy({ version: 1, sites: { known_addresses_only: true } })
  const token = await chain.deploy('Token', ['Other', 'OTH', 18])
  const payment = chain.call(token.address, token.abi, 'transfer', [chain.accounts[6], 0n])
  await expect(dapp.send(payment)).rejects.toMatchObject(refused('POLICY_DENIED', { rule: 'known_addresses_only' }))
  const { page } = await wallet.nextReview({ kind: 'refusal' })
  await expect(page.getByRole('button', { name: /exception/ })).toHaveCount(0)
  await press(page, 'Add 2 addresses to your book…')
  await field(page, 'Name of address 1').fill('Landlord')
  await field(page, 'Name of address 2').fill('Rent token')
  await checkScreen(page, 'refusal-add-addresses')
  await field(page, 'Your password').fill(wallet.password)
  await press(page, 'Add 2 addresses')
  await expect(page.getByText('The addresses are in your book')).toBeVisible()

  const outcome = dapp.send(payment)
  const review = await wallet.nextReview()
  await expect(review.page.getByText('Landlord').first()).toBeVisible()
  await review.approve()
  expect((await chain.receipt(await outcome)).status).toBe('success')
})
