import { expect, test } from '../support/index.js'
import { checkScreen } from '../support/screens.js'
import { damage, expectAlert, expectDone, field, goTo, openSettings, press, row, submit } from '../support/settings.js'

const lowerCase = (addresses) => addresses.map((address) => address.toLowerCase())

test('a chain is checked before it is saved, and a site is moved, narrowed and disconnected', async ({
  wallet,
  dapp,
  chain,
  rpc,
  owner,
  openChain,
  openProxy,
}) => {
  const other = await openChain({ chainId: 1337 })
  const second = await openProxy(other.url)
  const page = await openSettings(wallet.context, '#chains')

  await press(page, 'Add a chain')
  await press(page, 'Enter by hand')
  await submit(
    page,
    { Name: 'Devnet', 'Chain ID': ' 0x539 ', 'RPC URLs': `${other.url}\n${rpc.url}` },
    'Check and save',
  )
  await expectAlert(page, `RPC 2 (${new URL(rpc.url).host}) serves chain ${chain.id}, not chain 1337.`)
  await checkScreen(page, 'settings-chain-wrong')
  second.down()
  await submit(page, { 'RPC URLs': second.url }, 'Check and save')
  await expectAlert(page, 'did not give its chain ID: it could not be reached')
  expect((await owner('chains.list')).chains).toHaveLength(1)
  await submit(page, { 'RPC URLs': `\n${other.url}\n\n` }, 'Check and save')
  await expect(row(page, 'Devnet')).toContainText('ID 1337')

  second.up()
  await press(page, 'Edit: Devnet')
  await checkScreen(page, 'settings-chain-edit')
  await submit(page, { 'RPC URLs': `${other.url}, ${second.url}` }, 'Check and save')
  await expect(row(page, 'Devnet')).toContainText(new URL(second.url).host)
  await checkScreen(page, 'settings-chains')

  await owner('accounts.derive')
  await goTo(page, 'Connected sites')
  await press(page, `Edit: ${dapp.origin}`)
  await page.getByRole('checkbox', { name: /Account 2/ }).check()
  await field(page, 'Account in use').selectOption('Account 2')
  await field(page, 'Chain').selectOption('Devnet')
  await checkScreen(page, 'settings-site-edit')
  await submit(page, {}, 'Save')
  await expect(row(page, dapp.origin)).toContainText('Devnet · Account 2, Main')
  expect(lowerCase(await dapp.request('eth_accounts'))).toEqual(lowerCase([chain.accounts[1], chain.accounts[0]]))
  await expect.poll(dapp.events).toContainEqual({ name: 'chainChanged', value: '0x539' })
  await checkScreen(page, 'settings-sites')

  await goTo(page, 'Chains')
  await press(page, 'Remove: Devnet')
  await checkScreen(page, 'settings-chain-remove')
  await submit(page, {}, 'Remove chain')
  await expect(row(page, 'Devnet')).toHaveCount(0)
  await expect(page.getByRole('heading', { level: 1 })).toBeFocused()
  await expect.poll(async () => Number(await dapp.request('eth_chainId'))).toBe(chain.id)

  await goTo(page, 'Connected sites')
  await press(page, `Disconnect: ${dapp.origin}`)
  await expect(page.getByRole('heading', { name: 'No site is connected' })).toBeVisible()
  expect(await dapp.request('eth_accounts')).toEqual([])
  await checkScreen(page, 'settings-sites-empty')
})

test.describe('with an empty book', () => {
  test.use({ walletOptions: { addressBook: [] } })

  test('an address is pasted, named on a card, searched for, renamed and removed', async ({
    wallet,
    dapp,
    chain,
    owner,
  }) => {
    const friend = chain.accounts[1]
    const inGroups = friend.slice(2).toLowerCase().match(/.{4}/g).join(' ')
    const page = await openSettings(wallet.context, '#book')
    await expect(page.getByRole('heading', { name: 'Your address book is empty' })).toBeVisible()
    await checkScreen(page, 'settings-book-empty')

    await press(page, 'Add an address')
    await submit(page, { Name: ' Zoë ', Address: friend.slice(0, -1) }, 'Add')
    await expectAlert(page, 'An address has 40 characters after 0x, and this has 39.')
    await checkScreen(page, 'settings-book-add')
    await submit(page, { Address: ` ${inGroups} ` }, 'Add')
    await expect(row(page, 'Zoë')).toContainText(friend)
    await press(page, 'Add an address')
    await submit(page, { Name: 'Again', Address: friend }, 'Add')
    await expectAlert(page, 'already in the book for this chain, as "Zoë"')
    await submit(page, {}, 'Cancel')

    dapp.send(chain.pay({ to: friend }))
    const review = await wallet.nextReview()
    expect(JSON.stringify(review.card.rows)).toContain('Zoë')
    await review.reject()

    await owner('book.add', { entries: chain.addressBook })
    await expect(row(page, '0x')).toHaveCount(chain.addressBook.length + 1)
    await checkScreen(page, 'settings-book')
    const search = field(page, 'Search by name or address')
    await search.fill('nobody')
    await expect(page.getByRole('heading', { name: 'Nothing matches' })).toBeVisible()
    await checkScreen(page, 'settings-book-no-match')
    for (const wanted of ['ZOE', inGroups]) {
      await search.fill(wanted)
      await expect(row(page, '0x')).toHaveText([/Zoë/])
    }

    await press(page, 'Rename: Zoë')
    await submit(page, { Name: 'Landlord' }, 'Save')
    await press(page, 'Remove: Landlord')
    await checkScreen(page, 'settings-book-remove')
    await submit(page, {}, 'Remove address')
    await expectDone(page, 'Landlord was removed.')
    expect(await owner('book.list')).toHaveLength(chain.addressBook.length)
  })
})

test('each section shows that it is loading, and why it could not', async ({ wallet }) => {
  const page = await openSettings(wallet.context, '#chains')
  await expect(row(page, 'Anvil')).toBeVisible()
  await damage(page, 'chains')
  await expectAlert(page, "Countersign's stored chains cannot be read. Restore a backup in Settings.")
  await checkScreen(page, 'settings-error')
  await goTo(page, 'Backup')
  await expect(row(page, 'Stored settings cannot be read: chains')).toBeVisible()
  await checkScreen(page, 'settings-backup-unreadable')
  await press(page, 'Reset them')
  await submit(page, { 'Your password': wallet.password }, 'Reset')
  await expectDone(page, 'have their defaults again')
  await goTo(page, 'Chains')
  await expect(row(page, 'Sepolia')).toBeVisible()
  await checkScreen(page, 'settings-chains-default')

  const sections = await page.getByRole('navigation').getByRole('link').allTextContents()
  expect(sections).toEqual(expect.arrayContaining(['Accounts', 'Chains', 'Address book', 'Backup']))
  await page.evaluate(() => {
    chrome.runtime.connect = () => ({
      onMessage: { addListener: (answer) => window.held.push(answer) },
      onDisconnect: { addListener() {} },
      postMessage() {},
      disconnect() {},
    })
    window.held = []
  })
  // Payments has nothing to load: it reads only when its button is pressed.
  for (const name of sections.filter((each) => each !== 'Payments')) {
    await goTo(page, name)
    await expect(page.getByRole('heading', { level: 1 })).toHaveText(name)
    await expect(page.getByRole('status', { name: 'Loading' })).toHaveCSS('opacity', '1')
    if (name === 'Accounts') await checkScreen(page, 'settings-loading')
    await page.evaluate(() => {
      for (const answer of window.held.splice(0)) answer({ error: { code: -32603, message: 'Injected fault' } })
    })
    await expectAlert(page, 'Injected fault')
    await expect(page.getByRole('button', { name: 'Try again' })).toBeVisible()
  }
})
