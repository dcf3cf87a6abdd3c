import { deployEns } from '../support/ens.js'
import { ether, expect, test, usdc } from '../support/index.js'
import { field, listed, openPopup, press, showTab } from '../support/popup.js'
import { checkScreen } from '../support/screens.js'

async function enter(popup, label, text) {
  await field(popup, label).fill(text)
  await field(popup, label).press('Enter')
}

/** Sends the review window's own message, to spare twenty waits for its button to arm. */
async function approveAtOnce(page) {
  const call = (type, params) => page.evaluate((message) => chrome.runtime.sendMessage(message), { type, params })
  const shown = async () => (await call('queue.view', {})).result?.screen
  await expect.poll(shown, { intervals: [20] }).toMatchObject({ status: 'open' })
  await call('review.approve', { review_hash: (await shown()).card.reviewHash, proofs: [] })
}

const statuses = (popup) => listed(popup).locator('.status')

test('a token goes to an ENS name, and Max empties the account', async ({ wallet, chain, owner }) => {
  const [account, own, friend] = chain.accounts
  await owner('accounts.derive', {})
  const popup = await openPopup(wallet)
  await press(popup, 'Send')
  await expect(popup.getByRole('button', { name: /^Account 2/ })).toBeVisible()
  await checkScreen(popup, 'popup-send')
  await enter(popup, 'To', friend.replace('C', 'c'))
  await expect(popup.getByRole('alert')).toContainText('wrong checksum')
  await enter(popup, 'To', 'friend.eth')
  await expect(popup.getByRole('alert')).toContainText('Anvil has no ENS')
  await checkScreen(popup, 'popup-send-refused')

  await field(popup, 'To').fill('')
  await expect(popup.getByRole('alert')).toBeHidden()
  await expect(popup.getByRole('listitem')).toHaveText([/Account 2/, /Uniswap V2 Router/, /WETH/])
  await press(popup, /^WETH/)
  await expect(popup.getByRole('note', { name: 'Danger' })).toContainText("a token's contract")
  await checkScreen(popup, 'popup-send-warning')
  await press(popup, 'Back')

  await (await deployEns(chain)).setAddress('friend.eth', friend)
  await enter(popup, 'To', ' Friend.ETH ')
  await expect(popup.locator('[data-recipient]')).toHaveText(new RegExp(`friend.eth.*${friend}.*first time`))
  await field(popup, 'Asset').selectOption('USDC')
  await enter(popup, 'Amount', '1,250')
  await expect(popup.getByRole('alert')).toContainText('Does 1,250 mean 1250 or 1.25?')
  await checkScreen(popup, 'popup-send-amount')
  await field(popup, 'Amount').fill('1,25')
  await expect(popup.getByRole('alert')).toBeHidden()
  await enter(popup, 'Amount', '1.250,5')
  const review = await wallet.nextReview()
  await expect(review.page.locator('[data-requester="owner"]')).toBeVisible()
  expect(review.card.rows).toContainEqual({ label: 'Send', value: expect.stringContaining('1,250.5 USDC') })
  expect(review.card.rows).toContainEqual({ label: 'Recipient', value: expect.stringContaining(friend) })
  await review.approve()
  await expect(statuses(popup)).toHaveText(['Confirmed'])
  expect(await chain.balanceOf(chain.addresses.usdc, friend)).toBe(usdc(1250.5))
  await showTab(popup, 'Tokens')
  await expect(listed(popup).last()).toContainText('98,749.5 USDC', { timeout: 5000 })
  await checkScreen(popup, 'popup-after-send')

  await press(popup, 'Send')
  await field(popup, 'To').fill('account')
  await press(popup, /^Account 2/)
  await press(popup, 'Max')
  await expect(field(popup, 'Amount')).toHaveValue(/^9999\.999/)
  const sent = ether(await field(popup, 'Amount').inputValue())
  await checkScreen(popup, 'popup-send-max')
  await press(popup, 'Review')
  await (await wallet.nextReview()).approve()
  await expect(statuses(popup)).toHaveText(['Confirmed', 'Confirmed'])
  expect(await chain.publicClient.getBalance({ address: own })).toBe(ether(10_000) + sent)
  expect(await chain.publicClient.getBalance({ address: account })).toBeLessThan(ether(0.0001))
})

test('a pending payment is sped up, and another is cancelled', async ({ wallet, dapp, chain }) => {
  const payee = chain.accounts[2]
  const popup = await openPopup(wallet)
  await showTab(popup, 'Activity')
  await chain.setAutomine(false)
  const pooled = async () => Object.values((await chain.rpc('txpool_content')).pending).flatMap(Object.values)

  async function payThen(button, title) {
    const paying = dapp.send(chain.pay({ to: payee }))
    await (await wallet.nextReview()).approve()
    const hash = await paying
    await expect(statuses(popup).first()).toHaveText('Pending')
    await checkScreen(popup, 'popup-activity-pending')
    await press(popup, button)
    const review = await wallet.nextReview()
    expect(review.card.title).toBe(title)
    await review.approve()
    await expect.poll(async () => (await pooled()).some((waiting) => waiting.hash !== hash)).toBe(true)
    await chain.mine()
  }

  await payThen('Speed up', 'Speed up: Send')
  await expect(statuses(popup)).toHaveText(['Confirmed', 'Sped up'])
  await payThen('Cancel', 'Cancel a transaction')
  await expect(statuses(popup)).toHaveText(['Confirmed', 'Cancelled', 'Confirmed', 'Sped up'])
  await expect(popup.getByRole('button', { name: 'Speed up', exact: true })).toBeHidden()
  expect(await chain.publicClient.getBalance({ address: payee })).toBe(ether(10_001))
  expect(await chain.publicClient.getTransactionCount({ address: chain.accounts[0] })).toBe(2)

  const { transactions } = await chain.publicClient.getBlock()
  await listed(popup).first().locator('summary').click()
  await expect(listed(popup).first()).toContainText(transactions[0])
  await listed(popup).nth(1).scrollIntoViewIfNeeded()
  await checkScreen(popup, 'popup-activity-details')
})

test('activity shows a revert and messages, twenty at a time', async ({ wallet, dapp, chain, owner }) => {
  test.slow()
  const [account] = chain.accounts
  await chain.send(chain.approve())
  await chain.setAutomine(false)
  const swapping = dapp.send(await chain.swap())
  await (await wallet.nextReview()).approve()
  await swapping
  // Mined after the swap's deadline.
  await chain.rpc('evm_increaseTime', [3600])
  await chain.mine()

  const popup = await openPopup(wallet)
  await showTab(popup, 'Activity')
  await expect(statuses(popup)).toHaveText(['Reverted'])
  await listed(popup).first().locator('summary').click()
  await listed(popup).first().scrollIntoViewIfNeeded()
  await checkScreen(popup, 'popup-activity-reverted')

  for (let count = 1; count <= 20; count++) {
    const signing = dapp.request('personal_sign', [`Message ${count}`, account])
    await approveAtOnce(popup)
    await signing
  }
  await expect(statuses(popup)).toHaveText(Array(20).fill('Signed'))
  await press(popup, 'Show older')
  await expect(statuses(popup)).toHaveText([...Array(20).fill('Signed'), 'Reverted'])
  await listed(popup).nth(19).locator('summary').click()
  await expect(listed(popup).nth(19).locator('.quoted')).toHaveText('Message 1')
  await listed(popup).last().scrollIntoViewIfNeeded()
  await checkScreen(popup, 'popup-activity-older')
  await owner('accounts.select', await owner('accounts.derive', {}))
  await expect(listed(popup)).toHaveText([/Received\+100,000 DAI/, /Received\+100,000 USDC/])
})
