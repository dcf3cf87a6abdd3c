import { verifyMessage } from 'viem'
import { expect, test } from '../support/index.js'
import { addLedgerAccount, openPairing, plugLedger, recordRequests } from '../support/ledger.js'
import { checkScreen } from '../support/screens.js'

const button = (within, name) => within.getByRole('button', { name, exact: true })

async function pendingOn(device) {
  await expect.poll(() => device.pending).toBeDefined()
  return device.pending
}

test('each failure of a Ledger has its own message, and one request outlasts them all', { tag: '@slow' }, async ({
  wallet,
  dapp,
  chain,
  owner,
  expectNothingSent,
}) => {
  const traffic = recordRequests(wallet.context)
  const { device, socket } = await plugLedger(wallet.context, { isLocked: true }, { isPermitted: false })
  const from = await addLedgerAccount({ owner, chain, dapp, device })
  const sent = dapp.send({ ...chain.transfer(), from })
  const { page, approve } = await wallet.nextReview()
  await approve()
  const retry = () => button(page, 'Try again').click()
  const expectAlert = (words) => expect(page.getByRole('alert')).toContainText(words)

  await test.step('a Ledger that the browser has not been allowed is chosen in a tab', async () => {
    await expectAlert('No Ledger was found')
    await checkScreen(page, 'ledger-absent')
    const opened = wallet.context.waitForEvent('page')
    await button(page, 'Choose a Ledger').click()
    const tab = await opened
    socket.isPicked = false
    await button(tab, 'Show the list').click()
    await expect(tab.getByRole('alert')).toContainText('No Ledger was chosen')
    await checkScreen(tab, 'ledger-choose')
    socket.isPicked = true
    await Promise.all([tab.waitForEvent('close'), button(tab, 'Show the list').click({ noWaitAfter: true })])
    await expectAlert('The Ledger is locked')
  })

  for (const [state, words] of [
    [{ isLocked: false, app: 'Bitcoin' }, 'Another app is open'],
    [{ app: 'BOLOS', hasEthereumApp: false }, 'has no Ethereum app'],
    [{ hasEthereumApp: true, answer: 'reject' }, 'is on its home screen'],
    [{ answer: 'approve', passphrase: 'hidden' }, 'another recovery phrase or passphrase'],
    [{ passphrase: '', blindSigning: false }, 'Turn on “Blind signing”'],
    [{ blindSigning: true, answer: 'reject' }, 'You rejected this on the Ledger'],
  ]) {
    Object.assign(device, state)
    await retry()
    await expectAlert(words)
  }

  socket.isHeldByProgram = true
  await retry()
  await expectAlert('Close Ledger Live')
  socket.isHeldByProgram = false

  device.answer = 'wait'
  await retry()
  await pendingOn(device)
  await socket.unplug()
  await expectAlert('The Ledger was disconnected')
  await socket.plugIn()
  await expectNothingSent()

  device.answer = 'approve'
  await expect(button(page, 'Try again')).toBeFocused()
  await page.keyboard.press('Enter')
  expect(await chain.receipt(await sent)).toMatchObject({ status: 'success' })
  expect(await chain.sent()).toHaveLength(1)
  expect(traffic.outside()).toEqual([])
})

test('pairing lists each scheme, drops a list that the Ledger disowns, and gives way to a request', {
  tag: '@slow',
}, async ({ wallet, dapp, chain, owner, expectNothingSent }) => {
  const { device, socket } = await plugLedger(wallet.context, {}, { isPermitted: false, isPicked: false })
  const from = await addLedgerAccount({ owner, chain, dapp, device })
  const dialog = await openPairing(wallet)
  const settings = dialog.page()
  const rows = dialog.getByRole('listitem')
  const confirm = () => rows.nth(1).getByRole('button').click()
  const expectAlert = (words) => expect(dialog.getByRole('alert')).toContainText(words)

  await test.step('choosing, schemes and pages', async () => {
    await button(dialog, 'Connect').click()
    await expectAlert('No Ledger was chosen')
    await checkScreen(settings, 'ledger-pair-none')
    socket.isPicked = true
    await button(dialog, 'Try again').click()
    await expect(rows.first()).toContainText('already added')
    socket.isPicked = false
    await dialog.getByLabel('Derivation scheme').selectOption('legacy')
    await expect(rows.first()).toContainText(device.addressAt("m/44'/60'/0'/0"))
    await dialog.getByLabel('Derivation scheme').selectOption('standard')
    await button(dialog, 'Show more').click()
    await expect(rows.nth(9)).toContainText(device.addressAt("m/44'/60'/0'/0/9"))
  })

  await test.step('another address', async () => {
    device.isLocked = true
    await rows.nth(9).getByRole('button').click()
    await expectAlert('The Ledger is locked')
    await expect(dialog.getByRole('alert')).toBeInViewport()
    Object.assign(device, { isLocked: false, passphrase: 'hidden' })
    await confirm()
    await expectAlert('The Ledger gave another address')
    await expect(rows).toHaveCount(0)
    device.passphrase = ''
    await button(dialog, 'Try again').click()
  })

  await test.step('a request takes the Ledger from Settings, and lets it go when it is rejected', async () => {
    device.answer = 'wait'
    await confirm()
    const address = await pendingOn(device)
    await checkScreen(settings, 'ledger-pair-confirm')
    const sent = dapp.send({ ...chain.pay(), from })
    const { page, approve, reject } = await wallet.nextReview()
    await approve()
    await expectAlert('Another Countersign window needs the Ledger')
    await expect(page.getByRole('alert')).toContainText('still shows an earlier request')
    address.reject()
    await button(page, 'Try again').click()
    const payment = await pendingOn(device)
    expect(payment.kind).toBe('transaction')
    const commands = device.apdus.length
    await confirm()
    await expectAlert('Another Countersign window needs the Ledger')
    expect(device.apdus).toHaveLength(commands)
    await reject()
    await expect(sent).rejects.toMatchObject({ code: 4001 })
    await expect.poll(() => socket.holders.size).toBe(0)
    payment.approve()
    device.answer = 'approve'
    await confirm()
    await expect(rows.nth(1)).toContainText('Confirmed')
    await checkScreen(settings, 'ledger-pair-confirmed')
    await expectNothingSent()
  })
})

test("a Ledger's answer outlasts another card and a lock, and it is never asked twice", { tag: '@slow' }, async ({
  wallet,
  dapp,
  chain,
  owner,
  expectNothingSent,
}) => {
  const { device } = await plugLedger(wallet.context, { answer: 'wait' })
  const from = await addLedgerAccount({ owner, chain, dapp, device })
  const sent = dapp.send({ ...chain.pay(), from })
  const { page, approve } = await wallet.nextReview()
  await approve()
  const declined = await pendingOn(device)
  await expect(page.locator('[data-digests]')).toContainText('1 ETH')
  await expect(page.getByRole('region', { name: 'What you approved' })).toContainText('Recipient')
  await checkScreen(page, 'ledger-asking-payment')

  const signed = dapp.request('personal_sign', ['0x48656c6c6f', from])
  await button(page, 'Next request').click()
  await (await wallet.nextReview()).approve()
  await expect(page.locator('[data-ledger]')).toContainText('still shows an earlier request')
  await checkScreen(page, 'ledger-waiting')
  declined.reject()
  await expect.poll(() => device.pending && device.pending !== declined).toBe(true)
  const message = device.pending
  await button(page, 'Previous request').click()
  await expect(page.getByRole('alert')).toContainText('You rejected this on the Ledger')
  message.approve()
  expect(await verifyMessage({ address: from, message: 'Hello', signature: await signed })).toBe(true)
  expect(device.pending).toBeUndefined()

  await button(page, 'Try again').click()
  const payment = await pendingOn(device)
  await wallet.lock()
  await expect(page.locator('[data-screen="unlock"]')).toBeVisible()
  const commands = device.apdus.length
  payment.approve()
  await expectNothingSent()
  await wallet.unlock()
  expect(await chain.receipt(await sent)).toMatchObject({ status: 'success' })
  expect(device.apdus).toHaveLength(commands)
})
