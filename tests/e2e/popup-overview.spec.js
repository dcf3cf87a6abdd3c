import { setFeeds } from '../support/feeds.js'
import { test as base, expect, loopbackOnly } from '../support/index.js'
import { field, listed, openPopup, press } from '../support/popup.js'
import { startPortfolio } from '../support/portfolio.js'
import { checkScreen } from '../support/screens.js'
import { goTo, openSettings } from '../support/settings.js'

const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's dependencies from this pattern.
  async world({}, use) {
    const world = await startPortfolio()
    await use(world)
    await world.stop()
  },
  walletDefaults: ({ world }, use) => use({ chains: world.chains, launchOptions: loopbackOnly }),
})

const dollarsIn = (text) => Number(/\$([\d,]+\.\d\d)/.exec(text)[1].replaceAll(',', ''))

test('the popup adds up six chains, draws them from its cache, and says what it leaves out @slow', async ({
  world,
  wallet,
  owner,
}) => {
  test.slow()
  const [ethereum, base, optimism] = ['Ethereum', 'Base', 'Optimism'].map(world.on)
  const { accounts } = ethereum.chain
  await world.fill(owner)
  await world.reset()
  const popup = await openPopup(wallet)
  const [balance, freshness, leftOut] = ['balance', 'freshness', 'left-out'].map((name) =>
    popup.locator(`[data-${name}]`),
  )
  const chip = (name) => popup.getByRole('group').getByRole('button', { name })
  await expect(popup.getByRole('button', { name: 'Show 156 more' })).toBeVisible()
  await expect(leftOut).toHaveText(/^Leaves out \d+ assets with no price$/)
  const total = await balance.textContent()

  await test.step('the total is the sum of the rows, which are in order of value', async () => {
    await checkScreen(popup, 'popup-overview')
    await press(popup, 'Show 156 more')
    const rows = await listed(popup).allTextContents()
    const values = rows.filter((row) => row.includes('$')).map(dollarsIn)
    expect(values).toEqual(values.toSorted((a, b) => b - a))
    expect(values.reduce((sum, value) => sum + value)).toBeCloseTo(dollarsIn(total), 0)
    await expect(leftOut).toContainText(`${rows.length - values.length} assets`)
    expect(rows.filter((row) => row.includes('Sepolia') && row.includes('$'))).toEqual([])
    expect(rows.at(-1)).toContain('unlisted token')
  })

  await test.step('while every RPC hangs it shows what it last knew, and then takes five calls a chain', async () => {
    await popup.goto('about:blank')
    // A refresh that the popup began before it left ends before these do, and so is not counted below.
    await Promise.all(world.chains.map(({ id }) => owner('assets.balances', { chainId: id, account: accounts[0] })))
    await world.reset()
    const holds = world.rpcs.map((rpc) => rpc.hold(() => true))
    await popup.goBack()
    await expect(balance).toHaveText(total)
    await expect(freshness).toContainText(/Last known.*Updating/)
    await expect(listed(popup)).toHaveCount(50)
    for (const { release } of holds) release()
    await expect(freshness).toBeEmpty()
    expect(world.all.map(({ calls }) => calls().length)).toEqual([5, 5, 5, 5, 5, 5])
  })

  await test.step('a token of another chain is sent on its own chain, and the selected one stays', async () => {
    await chip(/^Base/).click()
    await listed(popup).filter({ hasText: 'WETH' }).click()
    await expect(popup.locator('[data-screen="token"]')).toContainText(/0.25 WETH\$600.00.*Chainlink ETH \/ USD/)
    await checkScreen(popup, 'popup-token-priced')
    await press(popup, 'Send')
    await field(popup, 'To').fill(accounts[1])
    await press(popup, 'Continue')
    await field(popup, 'Amount').fill('0,1')
    await expect(popup.locator('[data-dollars]')).toHaveText('About $240.00')
    await checkScreen(popup, 'popup-send-priced')
    await press(popup, 'Review')
    const review = await wallet.nextReview()
    await expect(review.page.locator('[data-card]')).toContainText('Base')
    await review.reject()
    await expect(popup.getByRole('button', { name: 'Chain: Ethereum' })).toBeVisible()
  })

  await test.step('the switchers have totals', async () => {
    await owner('accounts.rename', {
      address: accounts[1],
      name: 'Savings for the long run, never used with a new site',
    })
    await ethereum.chain.rpc('anvil_setBalance', [accounts[1], `0x${'f'.repeat(50)}`])
    await ethereum.chain.mine()
    await press(popup, /^Account:/)
    await press(popup, /^Savings/)
    await popup.getByRole('tab', { name: 'Tokens' }).click()
    await expect(balance).toHaveText('>$999 trillion')
    await checkScreen(popup, 'popup-overview-huge')
    await listed(popup).first().click()
    await checkScreen(popup, 'popup-token-huge')
    await press(popup, 'Back')
    await press(popup, /^Account:/)
    await expect(popup.getByRole('button', { name: /^Main/ })).toContainText(total)
    await expect(popup.getByRole('button', { name: /^Account 3/ })).not.toContainText('$')
    await checkScreen(popup, 'popup-accounts-totals')
    await press(popup, /^Main/)
  })

  await test.step('a chain that does not answer, or only with old blocks, is left out by name', async () => {
    const anHourAgo = Math.floor(Date.now() / 1000) - 3700
    const word = anHourAgo.toString(16).padStart(64, '0')
    for (const rpc of base.rpcs) rpc.down()
    for (const rpc of optimism.rpcs) rpc.rewrite('eth_call', (data) => data.slice(0, 66) + word + data.slice(130))
    await popup.reload()
    await expect(leftOut).toContainText('Leaves out Base (no answer), Optimism (only old blocks), and')
    expect(dollarsIn(await balance.textContent())).toBeLessThan(dollarsIn(total))
    await checkScreen(popup, 'popup-overview-partial')
    await press(popup, /^Chain:/)
    await expect(popup.getByRole('button', { name: /^Base/ })).toContainText('No answer')
    await checkScreen(popup, 'popup-chains-totals')
    await press(popup, /^Optimism/)
    await expect(popup.locator('.rpc-notice')).toContainText('The newest block of Optimism is from 1 hour ago')
    await checkScreen(popup, 'popup-old-head')
    await owner('chains.select', { chainId: 1 })
  })

  await test.step('Settings narrows the popup to one chain, and turns dollar values off', async () => {
    const page = await openSettings(wallet.context)
    await goTo(page, 'Balances')
    await checkScreen(page, 'settings-balances')
    await press(page, 'Turn off: All chains in the popup')
    await expect(popup.getByText('Total on Ethereum')).toBeVisible()
    await setFeeds(ethereum.chain, { 'ETH / USD': { price: '2400', age: 9000 } })
    await popup.reload()
    await expect(leftOut).toHaveText(/^Leaves out ETH\b.* on Ethereum \(price feed failing\)/)
    await expect(leftOut).toHaveClass(/tone-caution/)
    await checkScreen(popup, 'popup-feed-failing')
    await setFeeds(ethereum.chain, { 'ETH / USD': '3000' })
    await world.reset()
    await popup.reload()
    await expect(listed(popup).filter({ hasText: '1.5 ETH' })).toContainText('$4,500.00')
    expect(world.all.filter(({ calls }) => calls().length > 0)).toHaveLength(1)
    await press(page, 'Turn off: Dollar values')
    await expect(balance).toHaveText('1.5 ETH')
    await expect(popup.locator('[data-screen="home"]')).not.toContainText('$')
    await checkScreen(popup, 'popup-no-prices')
  })
})
