import { maxUint256 } from 'viem'
import { callAs, imitationOf, installUsdc, logRange } from '../support/history.js'
import { expect, test, usdc } from '../support/index.js'
import { listed, openPopup, press, showTab } from '../support/popup.js'
import { checkScreen } from '../support/screens.js'

test.use({ chainOptions: { chainId: 1 } })

/** Scrolls the tabs to the top, so that a screenshot is of the list. */
async function checkList(popup, name, first = popup.getByRole('tabpanel')) {
  await first.evaluate((element) => {
    element.style.scrollMarginTop = '44px'
    element.scrollIntoView()
  })
  await checkScreen(popup, name)
}

test('an account used in another wallet shows its allowances and payments @slow', async ({
  wallet,
  owner,
  dapp,
  chain,
  rpc,
}) => {
  const [account, , alice, stranger, landlord] = chain.accounts
  const as = (from, ...call) => callAs(chain, from, ...call)
  const token = await installUsdc(chain)
  const longName = 'The Very Long Name of a Property Management Company Ltd'
  const names = { [alice]: 'Alice', [landlord]: longName }
  await owner('book.add', { entries: Object.entries(names).map(([address, name]) => ({ chain_id: 1, address, name })) })
  await as(account, token, 'approve', [stranger, usdc(250)])
  await chain.mine(130)
  logRange(20)(rpc)
  const popup = await openPopup(wallet)
  const [panel, reach] = [popup.getByRole('tabpanel'), popup.locator('[data-reach]')]

  await test.step('what it could not know, it does not deny', async () => {
    await expect(listed(popup).first()).toContainText('DAI')
    expect(rpc.callsTo('eth_getLogs')).toEqual([])
    await showTab(popup, 'Allowances')
    await expect(panel).toContainText('None found so far')
    await expect(reach).toContainText(/The logs of Anvil have been read back to .* \(block \d+\)/)
    await checkList(popup, 'popup-allowances-unsure')
    await showTab(popup, 'Tokens')
  })

  await as(account, token, 'approve', ['0x68b3465833fb72A70ecDF485E0e4C7bD8665Fc45', maxUint256])
  const twin = imitationOf(alice)
  const fake = await chain.deploy('SpamToken', ['USDС claim at scam.example', false])
  const huge = await chain.deploy('Token', ['Huge', 'AVERYLONGSYMBOLTHATGOESONANDON', 0])
  const art = await chain.deploy('Artworks', [alice])
  await as(account, huge, 'mint', [account, 2n ** 255n])
  await as(alice, art, 'transferFrom', [alice, account, 1n])
  await token.pay(stranger, account, usdc('12.345678'))
  await token.pay(account, landlord, usdc(900))
  const payment = await token.pay(alice, account, usdc(1500))
  await as(twin, token, 'transferFrom', [account, twin, 0n])
  await as(twin, fake, 'fakeTransfers', [account, twin, usdc(900), 1n])
  await as(twin, fake, 'fakeApprovals', [account, 2n])
  const swapping = dapp.send(await chain.swapEth())
  await (await wallet.nextReview()).approve()
  await chain.receipt(await swapping)

  await test.step('Activity', async () => {
    await showTab(popup, 'Activity')
    await expect(listed(popup)).toHaveCount(7)
    const received = listed(popup).filter({ hasText: '+1,500 USDC' })
    await expect(received).toContainText('from Alice')
    await expect(received.locator('img.logo')).toBeVisible()
    await expect(listed(popup).filter({ hasText: '−900 USDC' })).toContainText(`to ${longName}`)
    await expect(listed(popup).filter({ hasText: 'AVERYLONG' })).toContainText('+5.78…e76')
    await expect(listed(popup).first()).toContainText(/−1 ETH.*with Uniswap V2 Router\+2,390\.\d+… USDC/)
    await expect(reach).toContainText('Plain ETH payments leave no log')
    await checkList(popup, 'popup-history')

    await popup.getByRole('searchbox').pressSequentially(alice.toUpperCase().slice(0, 12))
    await expect(listed(popup)).toHaveText([/1,500 USDC/, /ART #1/])
    await received.locator('summary').press('Enter')
    const link = received.getByRole('link', { name: 'View on etherscan.io' })
    await expect(link).toHaveAttribute('href', `https://etherscan.io/tx/${payment.transactionHash}`)
    await expect(received.getByRole('button')).toHaveText(['Copy hash', 'Copy address'])
    await checkList(popup, 'popup-history-entry')
    await popup.getByRole('searchbox').fill('nobody')
    await expect(panel).toContainText('Nothing matches')
    await popup.getByRole('searchbox').fill('')

    await expect(panel).not.toContainText(twin.slice(0, 10))
    await popup.getByText('2 likely spam transfers hidden').click()
    const dust = popup.locator('[data-dust]').first()
    await dust.locator('summary').click()
    await expect(dust).toContainText(twin)
    await expect(dust.getByRole('button')).toHaveText(['Copy hash'])
    await checkList(popup, 'popup-history-dust', popup.locator('.fold'))
  })

  await test.step('Allowances', async () => {
    await showTab(popup, 'Allowances')
    await expect(listed(popup)).toHaveText([/Unlimited USDC.*Uniswap V3 Router/])
    await press(popup, 'Look further back')
    await expect(listed(popup)).toHaveText([/Unlimited USDC/, /250 USDC.*not on any list/])
    await expect(reach).toContainText('back to its first block')
    await checkList(popup, 'popup-allowances-found')
    await press(listed(popup).first(), 'Revoke')
    await (await wallet.nextReview()).approve()
    await expect(listed(popup)).toHaveText([/250 USDC/])
    await popup.getByText('2 allowances that only an unlisted token claims').click()
    await checkList(popup, 'popup-allowances-claimed')
  })

  await test.step('of two strangers that look alike, neither is accused', async () => {
    await token.pay(imitationOf(stranger), account, usdc('1.5'))
    await popup.reload()
    await showTab(popup, 'Activity')
    await expect(listed(popup).locator('summary .tone-caution', { hasText: 'resembles' })).toHaveText(
      Array(2).fill('resembles another address in this list'),
    )
    await popup.getByRole('searchbox').fill('resembles')
    await expect(listed(popup)).toHaveCount(2)
    await listed(popup).last().locator('summary').click()
    await expect(listed(popup).last()).toContainText('logs cannot tell which')
    await checkList(popup, 'popup-history-resembles')
  })
})
