import { stringify, toHex } from 'viem'
import { mnemonicToAccount } from 'viem/accounts'
import { shown, typedData } from '../support/approving.js'
import { deployEns } from '../support/ens.js'
import { expect, test, usdc } from '../support/index.js'
import { listed, openPopup, showTab } from '../support/popup.js'
import { checkScreen } from '../support/screens.js'
import { expectAlert, expectDone, field, goTo, openSettings, press, row, submit } from '../support/settings.js'

const anvilPhrase = 'test test test test test test test test test test test junk'

/** Nothing on the card can be ticked, edited or approved, and the worker refuses an approval that is sent anyway. */
async function expectOnlyReject({ page, card }, owner) {
  await expect(page.locator('[data-watch-only]')).toBeInViewport({ ratio: 1 })
  await expect(page.locator('button:not(.name-toggle)').filter({ hasNotText: 'More below' })).toHaveText(['Reject'])
  await expect(page.getByRole('checkbox')).toHaveCount(0)
  await expect(owner('review.approve', { review_hash: card.reviewHash, proofs: [] })).rejects.toThrow(/watch-only/)
}

test('a watched address connects, and gets whole cards that cannot be approved', async ({
  wallet,
  chain,
  owner,
  openDapp,
  expectNothingSent,
}) => {
  const from = chain.accounts[1]
  await chain.send({ ...chain.approve({ amount: usdc(5000) }), from })
  const page = await openSettings(wallet.context, '#accounts')
  await press(page, 'Watch an address')
  await submit(page, { 'Address or ENS name': from.slice(0, -1), 'Name (optional)': 'Treasury' }, 'Watch')
  await expectAlert(page, 'this has 39')
  await checkScreen(page, 'settings-watch')
  await submit(page, { 'Address or ENS name': ` ${from.toLowerCase()} ` }, 'Watch')
  await expectDone(page, `Watching ${from}`)
  await expect(row(page, 'Treasury').getByRole('button')).toHaveText(['Copy address', 'Rename', 'Remove'])
  await owner('accounts.select', { address: from })

  const dapp = await openDapp({ connected: false })
  const connecting = dapp.request('eth_requestAccounts')
  const prompt = await wallet.nextReview()
  await expect(prompt.page.getByRole('checkbox', { name: /Treasury Watch-only/ })).toBeChecked()
  await checkScreen(prompt.page, 'connect-watched')
  await prompt.approve()
  expect(await connecting).toEqual([from.toLowerCase()])

  const swapping = dapp.send({ ...(await chain.swap({ to: from })), from })
  const swap = await wallet.nextReview()
  expect(swap.card.title).toContain('Swap')
  expect(shown(swap.card, 'Send')).toContain('1,000 USDC')
  expect(shown(swap.card, 'Receive at least')).toContain('WETH')
  expect(stringify(swap.card)).not.toContain('your account')
  await expectOnlyReject(swap, owner)
  await checkScreen(swap.page, 'card-watched-swap')
  await swap.reject()
  await expect(swapping).rejects.toMatchObject({ code: 4001 })

  const domain = { name: 'USD Coin', version: '1', chainId: chain.id, verifyingContract: chain.addresses.usdc }
  const Permit = 'address owner,address spender,uint256 value,uint256 nonce,uint256 deadline'
  const message = { owner: from, spender: chain.addresses.router, value: usdc(250), nonce: 0, deadline: 4_102_444_800 }
  const signing = dapp.request('eth_signTypedData_v4', [from, stringify(typedData(domain, { Permit }, message))])
  const permit = await wallet.nextReview()
  expect(shown(permit.card, 'Allow')).toBe('250 USDC until you revoke it')
  expect(shown(permit.card, 'Signed by')).toBeUndefined()
  await expectOnlyReject(permit, owner)
  await checkScreen(permit.page, 'card-watched-permit')
  await permit.reject()
  await expect(signing).rejects.toMatchObject({ code: 4001 })
  await expectNothingSent()
})

test('an account watched by its ENS name shows what it holds, and signs once its key is imported @slow', async ({
  wallet,
  chain,
  dapp,
  owner,
}) => {
  const from = chain.accounts[1]
  await (await deployEns(chain)).setAddress('friend.eth', from)
  await chain.send({ ...chain.approve({ amount: usdc(5000) }), from })
  const page = await openSettings(wallet.context, '#accounts')
  await press(page, 'Watch an address')
  await submit(page, { 'Address or ENS name': 'fiend.eth' }, 'Watch')
  await expectAlert(page, 'fiend.eth has no address in ENS')
  await submit(page, { 'Address or ENS name': ' Friend.ETH ', 'Name (optional)': 'Main' }, 'Watch')
  await expectAlert(page, 'Another account is already called "Main"')
  await submit(page, { 'Name (optional)': '' }, 'Watch')
  await expect(row(page, 'friend.eth')).toContainText(from)
  await goTo(page, 'Guard')
  await expect(row(page, 'friend.eth')).toContainText('This account is watch-only')
  await expect(row(page, 'friend.eth').getByRole('button')).toHaveCount(0)

  await test.step('a payment to it is one to a stranger', async () => {
    dapp.send(chain.pay({ to: from }))
    const payment = await wallet.nextReview()
    await expect(payment.page.locator('[data-line] [data-remark]').filter({ hasText: 'first time' })).toHaveCount(1)
    expect(stringify(payment.card)).not.toContain('friend.eth')
    await payment.reject()
    await owner('policy.tighten', { policy: { version: 1, sites: { known_addresses_only: true } } })
    await expect(dapp.send(chain.pay({ to: from }))).rejects.toMatchObject({ data: { rule: 'known_addresses_only' } })
    await (await wallet.nextReview({ kind: 'refusal' })).reject()
    await owner('policy.set', { policy: { version: 1, sites: {} } })
  })

  await test.step('the popup', async () => {
    const popup = await openPopup(wallet)
    await press(popup, 'Account: Main')
    await checkScreen(popup, 'popup-accounts-watched')
    await popup.getByRole('button', { name: /friend.eth Watch-only/ }).click()
    await expect(popup.locator('.summary')).toContainText('Watch-only')
    await expect(listed(popup).filter({ hasText: 'USDC' })).toContainText('100,000')
    await checkScreen(popup, 'popup-watched')
    await showTab(popup, 'Allowances')
    await expect(listed(popup)).toHaveText([/5,000 USDC.*Uniswap V2 Router/])
    await expect(listed(popup).getByRole('button')).toHaveCount(0)
    await checkScreen(popup, 'popup-watched-allowances')
    await showTab(popup, 'Activity')
    await expect(popup.getByRole('tabpanel')).toContainText('+100,000 USDC')
    await press(popup, 'Receive')
    await expect(popup.locator('[data-screen="receive"]')).toContainText('This wallet has no key for this address')
    await checkScreen(popup, 'popup-watched-receive')
    await press(popup, 'Back')
    await press(popup, 'Preview send')
    await field(popup, 'To').fill(chain.accounts[2])
    await press(popup, 'Continue')
    await field(popup, 'Amount').fill('1')
    await checkScreen(popup, 'popup-watched-send')
    await popup.keyboard.press('Enter')
    const preview = await wallet.nextReview()
    await expectOnlyReject(preview, owner)
    await preview.reject()
  })

  await goTo(page, 'Accounts')
  await press(page, 'Import')
  await page.getByRole('radio', { name: 'A key', exact: true }).check()
  const key = toHex(mnemonicToAccount(anvilPhrase, { addressIndex: 1 }).getHdKey().privateKey)
  await submit(page, { 'Private key': key }, 'Import')
  await expect(page.getByRole('button', { name: 'Show key: friend.eth' })).toBeVisible()
  await expect(page.getByRole('heading', { name: 'Watch-only' })).toHaveCount(0)
  await owner('sites.connect', { origin: dapp.origin, accounts: [from] })
  const paying = dapp.send({ ...chain.pay({ to: chain.accounts[2] }), from })
  await (await wallet.nextReview()).approve()
  expect(await chain.receipt(await paying)).toMatchObject({ status: 'success', from: from.toLowerCase() })
})
