import jsQR from 'jsqr'
import { expect, test } from '../support/index.js'
import { field, listed, openPopup, press, showTab } from '../support/popup.js'
import { checkScreen } from '../support/screens.js'

/** Reads the pixels that are on screen, as a camera would. */
async function scan(locator) {
  const png = [...(await locator.screenshot())]
  const { pixels, width, height } = await locator.evaluate(async (_, bytes) => {
    const image = await createImageBitmap(new Blob([new Uint8Array(bytes)]))
    const canvas = new OffscreenCanvas(image.width, image.height).getContext('2d')
    canvas.drawImage(image, 0, 0)
    const { data } = canvas.getImageData(0, 0, image.width, image.height)
    return { pixels: new Uint8Array(data.buffer), width: image.width, height: image.height }
  }, png)
  return jsQR(new Uint8ClampedArray(pixels), width, height, { inversionAttempts: 'dontInvert' })?.data
}

test('balances load, follow added tokens, and are never zero for want of an RPC', async ({
  wallet,
  chain,
  rpc,
  owner,
}) => {
  const early = await chain.deploy('EarlyToken')
  await chain.send({
    ...chain.call(early.address, early.abi, 'mint', [chain.accounts[0], 5000n]),
    from: chain.deployer,
  })
  const slow = rpc.hold('eth_call')
  const popup = await openPopup(wallet)
  const balance = popup.locator('[data-balance]')
  await expect(popup.getByRole('status', { name: 'Loading the balance' })).toBeVisible()
  await checkScreen(popup, 'popup-loading')
  slow.release()
  await expect(balance).toHaveText('10,000 ETH')
  await expect(listed(popup)).toHaveText([/100,000 DAI/, /100,000 USDC/])

  await press(popup, 'Add a token')
  for (const [typed, words] of [
    [chain.accounts[1], 'no contract at this address'],
    [chain.addresses.router, 'not an ERC-20 token'],
  ]) {
    await field(popup, 'Contract address').fill(typed)
    await press(popup, 'Add token')
    await expect(popup.getByRole('alert')).toContainText(words)
  }
  await checkScreen(popup, 'popup-add-token')
  await field(popup, 'Contract address').fill(` ${early.address.slice(2).toUpperCase()} `)
  await popup.keyboard.press('Enter')
  await expect(listed(popup).last()).toHaveText(/unlisted token.*5,000 base units of OLD/)
  await checkScreen(popup, 'popup-tokens')
  await press(popup, /OLD/)
  await expect(popup.locator('[data-screen="token"]')).toContainText(early.address)
  await checkScreen(popup, 'popup-token')
  await press(popup, 'Remove from list')
  await expect(listed(popup)).toHaveCount(2)

  // Changes that cannot alter a balance ask the RPC nothing, though the timer may come round once meanwhile.
  const asked = rpc.callsTo('eth_getBlockByNumber').length
  for (const minutes of [5, 10, 20, 30]) await owner('settings.setAutoLock', { minutes })
  expect(rpc.callsTo('eth_getBlockByNumber').length - asked).toBeLessThanOrEqual(1)

  rpc.down()
  await popup.reload()
  await expect(popup.getByRole('alert')).toContainText('No RPC of Anvil answered')
  await expect(balance).toHaveText('10,000 ETH')
  await expect(popup.locator('[data-freshness]')).toContainText('Last known')
  await checkScreen(popup, 'popup-rpc-down')
  await owner('accounts.select', await owner('accounts.derive', {}))
  await expect(balance).toHaveText('Balance unavailable')
  await owner('accounts.select', { address: chain.accounts[0] })
  await expect(balance).toHaveText('10,000 ETH')
  await expect(popup.getByRole('alert')).toBeVisible()
  rpc.up()
  await press(popup, 'Try again')
  await expect(popup.locator('[data-freshness]')).toBeEmpty()
  await expect(balance).toHaveText('10,000 ETH')
  await chain.send({ ...chain.pay({ to: chain.accounts[0] }), from: chain.accounts[1] })
  await expect(balance).toHaveText('10,001 ETH', { timeout: 30_000 })
})

test('the owner switches account and chain, receives, and locks', async ({ wallet, chain, rpc, openChain, owner }) => {
  const other = await openChain({ chainId: 1337, args: ['--balance', '2500'] })
  await owner('chains.replace', {
    chains: [
      { id: chain.id, name: 'Anvil', rpcUrls: [rpc.url] },
      { id: other.id, name: 'Side chain', rpcUrls: [other.url], currency: { symbol: 'POL', decimals: 18 } },
    ],
  })
  const popup = await openPopup(wallet)
  await press(popup, /^Account:/)
  await press(popup, 'Add account')
  await expect(popup.locator('[data-screen="home"]')).toContainText(chain.accounts[1])
  await press(popup, /^Account: Account 2/)
  await checkScreen(popup, 'popup-accounts')
  await press(popup, /^Main/)

  await press(popup, /^Chain: Anvil/)
  await checkScreen(popup, 'popup-chains')
  await press(popup, /^Side chain/)
  await expect(popup.locator('[data-balance]')).toHaveText('2,500 POL')
  await expect(listed(popup).first()).toHaveText(/ETH.*Anvil.*10,000 ETH/)
  await owner('overview.setAllChains', { isOn: false })
  await expect(popup.getByRole('tabpanel')).toContainText('No tokens yet')
  await checkScreen(popup, 'popup-tokens-empty')
  await showTab(popup, 'Tokens')
  for (const name of ['NFTs', 'activity', 'allowances']) {
    await popup.keyboard.press('ArrowRight')
    await expect(popup.getByRole('tabpanel')).toContainText(`No ${name}`)
    await checkScreen(popup, `popup-${name.toLowerCase()}-empty`)
  }

  await press(popup, 'Receive')
  await checkScreen(popup, 'popup-receive')
  for (const colorScheme of ['dark', 'light']) {
    await popup.emulateMedia({ colorScheme })
    expect(await scan(popup.getByRole('img', { name: 'QR code' }))).toBe(chain.accounts[0])
  }
  await press(popup, 'Back')

  const opening = wallet.context.waitForEvent('page')
  await press(popup, 'Settings')
  await expect(await opening).toHaveURL(/options\.html/)
  await press(popup, 'Lock now')
  await expect(popup.getByRole('heading', { level: 1 })).toHaveText('Countersign is locked')
})

test("the popup shows and changes the current site's connection", async ({ wallet, dapp, chain, rpc, owner }) => {
  const rpcUrls = [rpc.url]
  await owner('chains.replace', {
    chains: [
      { id: chain.id, name: 'Anvil', rpcUrls },
      { id: 1337, name: 'Side chain', rpcUrls },
    ],
  })
  await owner('accounts.derive', {})
  const accounts = async () => (await dapp.request('eth_accounts')).map((account) => account.toLowerCase())
  const [first, second] = chain.accounts.map((account) => account.toLowerCase())

  const request = dapp.send(chain.transfer())
  const review = await wallet.nextReview()
  const popup = await openPopup(wallet, { over: dapp.page })
  await expect(popup.getByRole('button', { name: dapp.origin })).toContainText('Connected · Main · Anvil')
  await expect(listed(popup)).toHaveCount(2)
  await checkScreen(popup, 'popup-waiting')
  await press(popup, '1 request is waiting for you')
  await review.reject()
  await expect(request).rejects.toMatchObject({ code: 4001 })
  await expect(popup.getByText('waiting for you')).toBeHidden()

  await press(popup, /Connected/)
  await press(popup, 'Share and use')
  await expect.poll(accounts).toEqual([second, first])
  await checkScreen(popup, 'popup-site')
  await press(popup, 'Stop sharing')
  await expect.poll(accounts).toEqual([second])
  await field(popup, 'Chain').selectOption('Side chain')
  await expect.poll(() => dapp.request('eth_chainId')).toBe('0x539')
  await press(popup, 'Disconnect')
  await expect(popup.getByRole('heading', { name: 'Not connected' })).toBeVisible()
  expect(await accounts()).toEqual([])
  await checkScreen(popup, 'popup-site-disconnected')

  await press(popup, 'Back')
  await owner('accounts.rename', {
    address: chain.accounts[0],
    name: 'Savings for the long run, never used with a new site',
  })
  await owner('chains.replace', { chains: [{ id: chain.id, name: 'A development chain with a long name', rpcUrls }] })
  await expect(popup.getByRole('button', { name: /^Chain: A development/ })).toBeVisible()
  await checkScreen(popup, 'popup-long-names')
})
