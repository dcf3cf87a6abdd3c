import { verifyMessage } from 'viem'
import { privateKeyToAddress } from 'viem/accounts'
import { watchReviews } from '../../dist/node/testing/review.js'
import { test as base, expect, visit } from '../support/index.js'
import { checkScreen } from '../support/screens.js'
import {
  chooseFile,
  damage,
  downloaded,
  expectAlert,
  expectDone,
  field,
  goTo,
  openSettings,
  press,
  row,
  settings,
  submit,
  useFirstRun,
} from '../support/settings.js'

const test = base.extend({ firstRun: useFirstRun })

const key = `0x${'42'.repeat(32)}`
const laterKey = `0x${'43'.repeat(32)}`

async function restore(page, text, password) {
  await chooseFile(page, 'Backup file', text)
  await field(page, 'Password of the backup').fill(password)
  await press(page, 'Restore')
}

test('a backup restored in a second profile gives the same accounts, which sign', async ({
  wallet,
  owner,
  chain,
  site,
  firstRun,
}) => {
  await owner('accounts.derive', { index: 3 })
  await owner('lookUps.set', { isAllowed: false })
  const { address: imported } = await owner('accounts.import', { secret: { kind: 'key', key } })
  const accounts = [chain.accounts[0], chain.accounts[3], imported]
  await owner('sites.connect', { origin: site.url, accounts })

  const page = await openSettings(wallet.context, '#backup')
  await press(page, 'Download a backup')
  await checkScreen(page, 'settings-backup-create')
  const { name, text } = await downloaded(page, () => submit(page, { 'Your password': wallet.password }, 'Download'))
  expect(name).toMatch(/^countersign-backup-[\d-]{10}\.json$/)
  await checkScreen(page, 'settings-backup')

  await press(firstRun, 'Restore a backup')
  for (const [file, password, complaint] of [
    [text, 'a guess', 'That password does not open this backup.'],
    [text.replace('"version": 1', '"version": 2'), wallet.password, 'made by a newer version'],
    [text.replace('"ciphertext": "0x', '"ciphertext": "0x00'), wallet.password, 'was edited or damaged'],
    [text.slice(0, -200), wallet.password, 'This backup is cut short.'],
  ]) {
    await restore(firstRun, file, password)
    await expectAlert(firstRun, complaint)
  }
  await checkScreen(firstRun, 'restore')
  await restore(firstRun, `\ufeff${text.replaceAll('\n', '\r\n')}`, wallet.password)
  await expect(firstRun.getByText('Look-ups of unknown contracts are off')).toBeVisible()
  await expect(firstRun.getByRole('radio')).toHaveCount(0)
  await expect(firstRun.getByText('and 2 more accounts')).toBeVisible()
  await checkScreen(firstRun, 'ready-restored')
  await press(firstRun, 'Finish')
  await expect(row(firstRun, '0x')).toHaveText(accounts.map((address) => new RegExp(address)))

  const reviews = watchReviews(firstRun.context())
  const dapp = await visit(firstRun.context(), site.url)
  for (const address of accounts) {
    const signature = dapp.request('personal_sign', ['Restored', address])
    await (await reviews.next()).approve()
    expect(await verifyMessage({ address, message: 'Restored', signature: await signature })).toBe(true)
  }
  const sent = dapp.send(chain.transfer())
  await (await reviews.next()).approve()
  expect((await chain.receipt(await sent)).status).toBe('success')
})

test('a restore loses no key of a working wallet, and keeps a damaged vault aside', async ({ wallet, owner }) => {
  const { address } = await owner('accounts.import', { secret: { kind: 'key', key } })
  const bob = { chain_id: 1, address: privateKeyToAddress(`0x${'44'.repeat(32)}`) }
  await owner('book.add', { entries: [{ ...bob, name: 'Bob' }] })
  const { file } = await owner('backup.create')
  await owner('book.remove', bob)
  await owner('policy.tighten', { policy: { version: 1, sites: { max_slippage_bps: 50 } } })
  await owner('accounts.remove', { address })
  await owner('accounts.import', { secret: { kind: 'key', key: laterKey } })

  const page = await openSettings(wallet.context, '#backup')
  await press(page, 'Restore a backup')
  await chooseFile(page, 'Backup file', file)
  await checkScreen(page, 'settings-backup-merge')
  await submit(page, { 'Password of the backup': wallet.password }, 'Next')
  const changes = page.getByRole('region', { name: 'What changes' })
  await expect(changes.getByRole('checkbox', { checked: false })).toHaveCount(3)
  await expect(changes).toContainText(/Stays as it is now.*Most slippage.*0.5%.*10%.*Bob.*Removed from this wallet/)
  await checkScreen(page, 'settings-backup-preview')
  await changes.locator('label', { hasText: address }).getByRole('checkbox').check()
  await submit(page, { 'Your password': wallet.password }, 'Restore')
  await expectDone(page, 'The backup was restored. 1 account was added.')
  expect(await owner('book.list')).not.toContainEqual(expect.objectContaining(bob))
  await goTo(page, 'Accounts')
  await expect(row(page, address)).toBeVisible()
  await expect(row(page, privateKeyToAddress(laterKey))).toBeVisible()

  const cut = await damage(page, 'vault')
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Your keys cannot be read')
  await checkScreen(page, 'vault-damaged')
  await press(page, 'Restore a backup')
  await restore(page, file, wallet.password)
  await expect(settings(page)).toContainText(address)

  await goTo(page, 'Backup')
  await expect(row(page, 'A damaged vault was kept aside')).toBeVisible()
  await checkScreen(page, 'settings-backup-damaged')
  await press(page, 'Download it')
  const { text } = await downloaded(page, () => submit(page, { 'Your password': wallet.password }, 'Download'))
  expect(JSON.parse(text)).toEqual([cut])
})
