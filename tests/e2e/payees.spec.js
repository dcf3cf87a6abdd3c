import { StdioClientTransport } from '@modelcontextprotocol/client/stdio'
import { getAddress } from 'viem'
import { shown } from '../support/approving.js'
import { ether, expect, test } from '../support/index.js'
import { connectMcp, mcpCommand } from '../support/mcp.js'
import { exportPayments } from '../support/payments.js'
import { field, openPopup, press } from '../support/popup.js'
import { checkScreen } from '../support/screens.js'
import { expectDone, goTo, openSettings, row } from '../support/settings.js'
import { startPaywall } from '../support/x402.js'

test('an agent asks for a payee, pays its x402 demand, and is shown and paused in Settings', async ({
  wallet,
  bridge,
  pairAgent,
  chain,
}) => {
  test.setTimeout(180_000)
  const [account, alice, payee] = chain.accounts
  const { address: asset } = await chain.deploy('PaymentToken', [account])
  for (const [name, address] of Object.entries({ Alice: alice, EURC: asset }))
    await wallet.addAddress({ chain_id: chain.id, address, name })
  const limits = [{ chain_id: chain.id, asset: `erc20:${asset}`, per_day: `${ether(1)}` }]
  await wallet.setPolicy({ version: 1, agents: { limits } })
  await pairAgent('treasury')
  const { client, call } = await connectMcp(new StdioClientTransport(mcpCommand(bridge, 'treasury')))
  const paywall = await startPaywall(chain, { asset, name: 'Euro Coin', amount: ether(0.25), payTo: payee })
  const demand = (await fetch(paywall.url)).headers.get('payment-required')
  const pay = () => call('pay_x402', { demand, intent_id: 'report', reference: '=HYPERLINK("x")', timeout_seconds: 45 })

  await test.step('the owner rejects a look-alike, and accepts the payee with the password', async () => {
    expect(await pay()).toMatchObject({
      refused: { reason: 'UNKNOWN_ADDRESS' },
      next_step: expect.stringContaining('request_payee'),
    })
    const lookAlike = getAddress(`${alice.slice(0, 8)}${'0'.repeat(28)}${alice.slice(-6)}`.toLowerCase())
    await call('request_payee', { name: 'Alice (new bank)', address: lookAlike, note: '<b>From her email</b>' })
    const ask = () => call('request_payee', { name: 'Reports Ltd', address: payee })
    expect(await ask()).toMatchObject({ state: 'waiting' })

    const popup = await openPopup(wallet)
    await press(popup, '2 requests for payees in your inbox')
    const [forged, honest] = [lookAlike, payee].map((address) => popup.locator(`[data-payee-request="${address}"]`))
    await expect(forged.locator('[data-warning]')).toContainText('This is not Alice')
    await expect(forged).toContainText('Note (not verified)<b>From her email</b>')
    await checkScreen(popup, 'inbox-payee')
    await press(forged, 'Reject')
    await press(honest, 'Accept…')
    await field(honest, 'Your password').fill(wallet.password)
    await checkScreen(popup, 'inbox-payee-accept')
    await press(honest, 'Add payee')
    await expect(popup.getByText('Nothing is waiting')).toBeVisible()
    expect(await ask()).toMatchObject({ state: 'accepted' })
  })

  await test.step("x402's own facilitator settles the payment, once", async () => {
    const paying = pay()
    const review = await wallet.nextReview()
    expect(shown(review.card, 'Send')).toContain('0.25 EURC')
    await checkScreen(review.page, 'card-x402')
    await review.approve()
    const { header } = await paying
    expect(await (await fetch(paywall.url, { headers: { [header.name]: header.value } })).text()).toBe('The paid page')
    expect(await pay()).toMatchObject({ state: 'settled' })
    expect(await chain.balanceOf(asset, payee)).toBe(ether(0.25))
    expect((await call('get_limits')).limits).toMatchObject([{ per_day: '1', spent: '0.25', left: '0.75' }])
    expect(await exportPayments(wallet.context)).toMatchObject([
      { status: 'signed', reference: `'=HYPERLINK("x")`, payee_name: 'Reports Ltd', amount: '0.25' },
    ])
  })

  await test.step('Settings shows its use, and pauses it', async () => {
    const page = await openSettings(wallet.context, '#agents')
    await expect(row(page, 'treasury')).toContainText(/last used.*0\.25 EURC of 1 EURC.*0\.75 EURC left/)
    await press(page, 'Pause: treasury')
    await expectDone(page, 'treasury was paused')
    await checkScreen(page, 'settings-agent-paused')
    expect(await call('get_balances')).toMatchObject({ refused: { reason: 'AGENT_PAUSED' } })
    await press(page, 'Resume: treasury')
    await expectDone(page, 'treasury was resumed')
    expect(await call('get_balances')).toMatchObject({ isError: false })
    await goTo(page, 'Address book')
    await expect(row(page, 'Reports Ltd')).toContainText(/Payments only.*Asked for by the agent treasury/)
    await checkScreen(page, 'settings-book-payee')
    await goTo(page, 'Payments')
    await checkScreen(page, 'settings-payments')
  })
  await Promise.all([client.close(), paywall.stop()])
})
