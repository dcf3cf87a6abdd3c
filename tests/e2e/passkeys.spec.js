import { verifyMessage } from 'viem'
import { anvilPhrase, openDesk } from '../support/authenticator.js'
import { countersign } from '../support/command.js'
import { ether, expect, test } from '../support/index.js'
import { entriesOf, resigned } from '../support/journal.js'
import { checkScreen } from '../support/screens.js'
import { expectAlert, expectDone, goTo, press, row, submit } from '../support/settings.js'

test('a passkey is enrolled, approves, guards the settings, and is recovered from by phrase', async ({
  wallet,
  dapp,
  chain,
}) => {
  const [account] = chain.accounts
  const desk = await openDesk(wallet)
  const { page } = desk
  const password = { 'Your password': wallet.password }
  let first

  await test.step('enrolment wants the phrase, and an authenticator with PRF', async () => {
    const plain = await desk.plug({ hasPrf: false })
    await checkScreen(page, 'passkeys-none')
    await press(page, 'Set up a passkey')
    await submit(page, { 'Recovery phrase': `${'zoo '.repeat(11)}wrong`, ...password }, 'Create passkey')
    await expectAlert(page, 'That is not a phrase')
    await submit(page, { 'Recovery phrase': anvilPhrase.toUpperCase() }, 'Create passkey')
    await expectAlert(page, 'lacks the PRF extension')
    await checkScreen(page, 'passkeys-enrol')
    await plain.unplug()
    first = await desk.plug()
    await submit(page, {}, 'Create passkey')
    await expectDone(page, 'The passkey is set up')
    await expect(row(page, 'Recovery phrase')).toContainText('needs a passkey')
  })

  await test.step('a payment waits for a verified touch', async () => {
    const sent = dapp.send(chain.pay({ amount: ether(1) }))
    await wallet.nextReview()
    await first.verifies(false)
    await desk.approve()
    await expectAlert(page, /No passkey answered|needs your passkey's answer/)
    await checkScreen(page, 'passkeys-card')
    await first.verifies(true)
    await desk.approve()
    expect((await chain.receipt(await sent)).status).toBe('success')
  })

  await test.step('the card says that it waits for a touch, and can still be rejected', async () => {
    const refused = expect(dapp.send(chain.pay({ amount: ether(1) }))).rejects.toMatchObject({ code: 4001 })
    await wallet.nextReview()
    await first.touchable(false)
    await desk.approve()
    await expect(page.getByText('Waiting for your passkey…')).toBeVisible()
    await checkScreen(page, 'passkeys-waiting')
    await press(page, 'Reject')
    await refused
  })

  await test.step('a second passkey works alone', async () => {
    await desk.open('options.html#security')
    await first.touchable(false)
    const second = await desk.plug()
    await press(page, 'Add a passkey')
    await submit(page, { 'Name of the passkey': 'Spare key' }, 'Create passkey')
    await expect(page.getByRole('dialog')).toContainText('The new passkey works')
    await Promise.all([second.touchable(false), first.touchable(true)])
    await submit(page, {}, 'Confirm')
    await expectDone(page, 'The passkey was added')
    await checkScreen(page, 'passkeys-enrolled')
    await Promise.all([second.touchable(true), first.unplug()])

    await goTo(page, 'Accounts')
    await press(page, 'Show phrase: Recovery phrase')
    await submit(page, password, 'Show phrase')
    await expect(page.getByRole('dialog')).toContainText('junk')

    const signature = dapp.request('personal_sign', ['Hello', account])
    await wallet.nextReview()
    await desk.approve()
    expect(await verifyMessage({ address: account, message: 'Hello', signature: await signature })).toBe(true)
    await second.unplug()
  })

  await test.step('the verifier checks each assertion', async () => {
    const journal = await wallet.journal()
    expect(journal).not.toContain('"prf"')
    expect(countersign(['verify', '-'], journal).stdout).toContain('Passkey assertions checked: 2')
    const entries = entriesOf(journal)
    const [payment, message] = entries.filter(({ state }) => state === 'approved')
    const forged = async (proofs) =>
      countersign(
        ['verify', '-'],
        await resigned(entries.map((each) => (each === message ? { ...each, proofs } : each))),
      )
    expect((await forged(payment.proofs)).stderr).toContain('is not the answer of an enrolled passkey')
    expect((await forged([])).stderr).toContain('approved without one')
  })

  await test.step('with every passkey lost, the phrase brings the account back', async () => {
    await desk.open('options.html#security')
    await press(page, 'Take out, or recover: Main')
    await submit(page, { 'Recovery phrase': anvilPhrase, ...password }, 'Take it out')
    await expect(page.getByRole('button', { name: 'Set up a passkey' })).toBeVisible()
    const sent = dapp.send(chain.pay())
    await (await wallet.nextReview()).approve()
    expect((await chain.receipt(await sent)).status).toBe('success')
  })
})
