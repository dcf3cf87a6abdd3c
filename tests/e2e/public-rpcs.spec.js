import { shown } from '../support/approving.js'
import { moveClock } from '../support/faults.js'
import { expect, loopbackOnly, test } from '../support/index.js'
import { openPopup, showTab } from '../support/popup.js'
import * as profiles from '../support/public-rpc.js'
import { checkScreen } from '../support/screens.js'

test.use({
  chainOptions: { chainId: 1 },
  rpcCount: 2,
  walletDefaults: ({ chain, proxies, site }, use) =>
    use({
      chains: [{ id: 1, name: 'Ethereum', rpcUrls: proxies.map(({ publicUrl }) => publicUrl) }],
      addressBook: chain.addressBook,
      connected: [site.url],
      launchOptions: loopbackOnly,
    }),
})

test('a batch goes through flaky RPCs whole, and its code outlives the browser', async ({
  wallet,
  dapp,
  chain,
  proxies,
  openDapp,
}) => {
  await chain.mine(3)
  for (const [seed, proxy] of proxies.entries()) {
    const own = seed === 0 ? profiles.noArchive() : profiles.smallBatches()
    for (const profile of [own, profiles.throttled({ perSecond: 20 }), profiles.loadBalanced({ seed })])
      profile(proxy, chain)
  }
  const bound = await dapp.prepare([chain.approve(), await chain.swap()])
  const outcome = dapp.submit(bound)
  const review = await wallet.nextReview()
  expect(shown(review.card, 'Simulation')).toContain('this wallet and 2 RPCs, on proven state')
  await review.approve()
  await outcome
  await expect.poll(() => dapp.status(bound.review_hash), { timeout: 60_000 }).toMatchObject({ state: 'reconciled' })
  expect(await chain.sent()).toHaveLength(2)

  await wallet.restart()
  for (const { calls } of proxies) calls.length = 0
  const site = await openDapp({ origin: dapp.origin })
  await site.prepare(chain.transfer())
  const asked = (method) => proxies.flatMap((proxy) => proxy.callsTo(method)).map(({ params }) => params[0])
  expect(asked('eth_getProof')).toContain(chain.addresses.usdc.toLowerCase())
  expect(asked('eth_getCode')).not.toContain(chain.addresses.usdc.toLowerCase())
})

test('the owner cancels a dropped payment from Activity', async ({ wallet, dapp, chain }) => {
  await chain.setAutomine(false)
  const sending = dapp.send(chain.pay())
  await (await wallet.nextReview()).approve()
  await sending
  await moveClock(wallet, 301)
  await chain.rpc('anvil_dropAllTransactions')
  await chain.rpc('evm_increaseTime', [301])
  await chain.mine()
  const popup = await openPopup(wallet)
  await showTab(popup, 'Activity')
  const entry = popup.getByRole('listitem').filter({ hasText: 'Dropped' })
  await expect
    .poll(() => moveClock(wallet, 3).then(() => entry.count()), { timeout: 45_000, intervals: [1000] })
    .toBe(1)
  const notice = await wallet.nextReview({ kind: 'refusal' })
  await checkScreen(notice.page, 'dropped-notice')
  await notice.reject()
  await expect(entry.getByRole('button')).toHaveText(['Cancel'])
  await checkScreen(popup, 'activity-dropped')

  await entry.getByRole('button').click()
  const review = await wallet.nextReview()
  await checkScreen(review.page, 'cancel-dropped')
  await chain.setAutomine(true)
  await review.approve()
  await expect(popup.getByText('Cancelled', { exact: true })).toBeVisible({ timeout: 30_000 })
})
