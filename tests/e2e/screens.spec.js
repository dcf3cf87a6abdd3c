import { maxInt256, maxUint256 } from 'viem'
import { expect, test, usdc } from '../support/index.js'
import { checkScreen } from '../support/screens.js'

const rejected = { code: 4001 }
const button = (page, name) => page.getByRole('button', { name, exact: true })
const approveButton = (page) => page.locator('[data-approve]')
const rowValue = ({ card }, label) => card.rows.find((row) => row.label === label)?.value

test.describe('each screen', () => {
  test('a swap fits the window, and its fee can be changed', async ({ wallet, dapp, chain }) => {
    await chain.send(chain.approve())
    dapp.send(await chain.swap())
    const { page, card } = await wallet.nextReview()
    await expect(approveButton(page)).toBeEnabled()
    await expect(page.getByRole('banner')).toContainText(dapp.origin)
    await expect(page.getByRole('timer')).toHaveText(/^\d:\d\d to decide$/)
    await expect(page.locator('[data-fee]')).toBeInViewport()
    await checkScreen(page, 'swap')

    await page.getByText('Every argument').click()
    await page.getByText('Details', { exact: true }).click()
    await expect(button(page, 'More below')).toBeVisible()
    await checkScreen(page, 'swap-unfolded')
    await page.keyboard.press('End')
    await expect(button(page, 'More below')).toBeHidden()

    await button(page, 'Edit fee').click()
    await checkScreen(page, 'swap-fee')
    await page.getByRole('button', { name: /^Fast/ }).click()
    expect((await wallet.nextReview()).card.reviewHash).not.toBe(card.reviewHash)
    await button(page, 'Edit fee').click()
    await expect(page.getByRole('button', { pressed: true })).toContainText('Fast')
  })

  test('an allowance is lowered, and a bad amount is explained beside the field', async ({ wallet, dapp, chain }) => {
    const sent = dapp.send(chain.approve({ amount: maxUint256 }))
    const { page } = await wallet.nextReview()
    await expect(approveButton(page)).toBeEnabled()
    await checkScreen(page, 'allowance')

    await button(page, 'Lower the allowance').click()
    const amount = page.getByLabel('New allowance')
    await amount.fill('five')
    await expect(approveButton(page)).toBeDisabled()
    await amount.press('Enter')
    await expect(amount).toHaveAttribute('aria-invalid', 'true')
    await expect(amount).toHaveAccessibleDescription(/number|amount/)
    await expect(amount).toHaveValue('five')
    await checkScreen(page, 'allowance-edit')

    await amount.fill('5')
    await amount.press('Enter')
    const lowered = await wallet.nextReview()
    expect(rowValue(lowered, 'Allow')).toContain('5 USDC')
    await lowered.approve()
    await chain.receipt(await sent)
    expect(await chain.allowance(chain.addresses.usdc)).toBe(usdc(5))
  })

  test('a change must be acknowledged, again for each new hash', async ({ wallet, dapp, chain }) => {
    async function revise(to) {
      dapp.submit(await dapp.prepare(chain.transfer({ to }), { intent_id: 'rent' }))
      return wallet.nextReview()
    }
    await revise(chain.accounts[1])
    const { page } = await revise(chain.accounts[2])
    await expect(page.locator('[data-change]', { hasText: chain.accounts[2] })).toBeInViewport()
    await checkScreen(page, 'diff')
    await expect(approveButton(page)).toBeDisabled()
    await page.getByRole('checkbox').check()
    await expect(approveButton(page)).toBeEnabled()

    const third = await revise(chain.accounts[3])
    await expect(third.page.getByRole('checkbox')).not.toBeChecked()
    await expect(approveButton(third.page)).toBeDisabled()
  })

  test('checking, signing and stale', async ({ wallet, dapp, chain, rpc }) => {
    const checks = rpc.hold('eth_simulateV1')
    const opening = wallet.context.waitForEvent('page')
    dapp.send(chain.transfer())
    const page = await opening
    await expect(page.locator('[data-screen="checking"]')).toBeVisible()
    await checkScreen(page, 'checking')
    checks.release()

    await wallet.nextReview()
    await chain.send(chain.pay())
    const recheck = rpc.hold(() => true)
    await approveButton(page).click()
    await expect(page.locator('[data-status="signing"]')).toBeVisible()
    await expect(approveButton(page)).toBeDisabled()
    await checkScreen(page, 'signing')
    recheck.release()

    await expect(page.locator('[data-status="stale"]')).toHaveAttribute('data-reason', 'NONCE_CHANGED')
    await expect(approveButton(page)).toHaveCount(0)
    await checkScreen(page, 'stale')
    await button(page, 'Review again').click()
    await expect(page.locator('[data-status="open"]')).toBeVisible()
  })

  test('unlock, then connect the chosen account', async ({ wallet, openDapp, owner, chain }) => {
    await owner('accounts.derive')
    const dapp = await openDapp({ connected: false })
    await wallet.lock()
    const opening = wallet.context.waitForEvent('page')
    const accounts = dapp.request('eth_requestAccounts')
    const page = await opening
    await expect(page.locator('[data-screen="unlock"]')).toContainText(dapp.origin)
    await checkScreen(page, 'unlock')
    await page.keyboard.type(wallet.password)
    await page.keyboard.press('Enter')

    const connect = await wallet.nextReview()
    await expect(approveButton(page)).toBeEnabled()
    await expect(approveButton(page)).not.toBeFocused()
    await checkScreen(page, 'connect')
    await page.getByRole('checkbox').first().uncheck()
    await expect(approveButton(page)).toBeDisabled()
    await page.getByRole('checkbox').last().check()
    await connect.approve()
    expect((await accounts).map((account) => account.toLowerCase())).toEqual([chain.accounts[1].toLowerCase()])
  })

  test('waiting for an earlier transaction', async ({ wallet, dapp, chain }) => {
    await chain.setAutomine(false)
    dapp.send(chain.pay())
    dapp.send(chain.transfer())
    const first = await wallet.nextReview()
    await first.approve()
    await expect(first.page.locator('[data-screen="waiting"]')).toContainText('1 ETH')
    await checkScreen(first.page, 'waiting')
    await button(first.page, 'Speed it up').click()
    expect((await wallet.nextReview()).card.title).toMatch(/speed/i)
  })

  test("the pager moves between requests, and rejects one site's", async ({ wallet, dapp, openDapp, chain }) => {
    const other = await openDapp()
    const sends = [dapp.send(chain.pay()), dapp.send(chain.transfer())]
    const { page } = await wallet.nextReview()
    await expect(page.getByRole('navigation')).toContainText('1 of 2')
    other.send(chain.pay())
    await expect(page.getByRole('navigation')).toContainText('1 of 3')
    await checkScreen(page, 'pager')
    await button(page, 'Next request').click()
    await expect(page.getByRole('navigation')).toContainText('2 of 3')
    await button(page, 'Reject all from this site').click()
    for (const send of sends) await expect(send).rejects.toMatchObject(rejected)
    await expect(page.getByRole('banner')).toContainText(other.origin)
    await expect(page.getByRole('navigation')).toHaveCount(0)
  })

  test('refusals share a window that offers no way to approve', async ({ wallet, dapp, chain }) => {
    await wallet.setPolicy({ version: 1, sites: { known_addresses_only: true } })
    await expect(dapp.send({ ...chain.transfer(), data: '0xdeadbeef' })).rejects.toMatchObject({ code: -32003 })
    await expect(dapp.send(chain.pay())).rejects.toMatchObject({ code: -32003 })
    const { page } = await wallet.nextReview({ kind: 'refusal' })
    await expect(page.locator('[data-reason="POLICY_DENIED"]')).toContainText('Rule Unknown addresses')
    await expect(page.getByRole('contentinfo').getByRole('button')).toHaveText(['Close'])
    await checkScreen(page, 'refusal-policy')
    await button(page, 'Next refusal').click()
    await expect(page.locator('[data-reason="OPAQUE_PAYLOAD"]')).toContainText('2 of 2')
    await checkScreen(page, 'refusal-opaque')
  })
})

test('hostile text is made visible, and a 77-digit amount stays whole', async ({ wallet, dapp, chain }) => {
  const token = await chain.deploy('Token', ['USD Coin', 'USD\u0421', 0])
  await chain.send(chain.call(token.address, token.abi, 'mint', [chain.accounts[0], maxUint256]))
  const prepare = (amount) => dapp.prepare(chain.transfer({ token: token.address, amount }))
  await expect(prepare(maxUint256)).rejects.toMatchObject({ data: { reason: 'SIMULATION_FAILED' } })
  const bound = await prepare(maxInt256)
  const explanation = `<b>Refund</b> to \u202Eevil${'\n'.repeat(61)}Спасибо`
  dapp.submit({ ...bound, explanation })
  const review = await wallet.nextReview()
  const { page, card } = review

  const digits = maxInt256.toLocaleString('en')
  expect(rowValue(review, 'Send')).toContain(`${digits} USD[\u0421 U+0421] unlisted token ${token.address}`)
  expect(card.rows.map(({ value }) => value)).toContain('<b>Refund</b> to [U+202E]evil[60 blank lines]Спасибо')
  expect(await page.locator('body').textContent()).not.toMatch(/\u202E|USD\u0421/)
  await checkScreen(page, 'hostile-token')
  await page.getByText("Requester's note (not verified)").click()
  await page.getByText('[60 blank lines]').scrollIntoViewIfNeeded()
  await checkScreen(page, 'hostile-note')
})

test('a card stays drawn through a restart of the worker', async ({ wallet, dapp, chain }) => {
  dapp.send(chain.pay())
  const { page, card } = await wallet.nextReview()
  const title = await page.getByRole('heading', { level: 1 }).elementHandle()
  await wallet.stopWorker()
  dapp.send(chain.transfer())
  await expect(page.getByRole('navigation')).toContainText('1 of 2')
  await expect(page.locator('[data-card]')).toHaveAttribute('data-review-hash', card.reviewHash)
  expect(await title.evaluate((node) => node.isConnected)).toBe(true)
})
