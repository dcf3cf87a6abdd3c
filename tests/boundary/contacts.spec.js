import { readFileSync } from 'node:fs'
import { launchWallet } from 'countersign/testing'
import { expect, loopbackOnly, test, visit } from '../support/index.js'
import { openPopup, showTab } from '../support/popup.js'
import { openSettings } from '../support/settings.js'

test('from its installation to a mined swap, the extension contacts only the RPC that it was given', async ({
  chain,
  site,
}, info) => {
  // Chromium's own log of its network, which holds even a request that fails before it leaves.
  const log = info.outputPath('net.json')
  const wallet = await launchWallet({
    chains: [{ id: chain.id, name: 'Anvil', rpcUrls: [chain.url] }],
    launchOptions: { args: [...loopbackOnly.args, `--log-net-log=${log}`] },
  })
  const dapp = await visit(wallet.context, site.url)
  await chain.send(chain.approve())
  for (const request of [['eth_requestAccounts'], ['eth_sendTransaction', [await chain.swap()]]]) {
    const outcome = dapp.request(...request)
    await (await wallet.nextReview()).approve()
    await outcome
  }
  const unknown = { from: chain.accounts[0], to: chain.addresses.factory, data: '0xdeadbeef' }
  await expect(dapp.send(unknown)).rejects.toMatchObject({ data: { reason: 'OPAQUE_PAYLOAD' } })
  await wallet.nextReview({ kind: 'refusal' })
  const popup = await openPopup(wallet)
  for (const tab of ['NFTs', 'Activity', 'Allowances', 'Tokens']) await showTab(popup, tab)
  const page = await openSettings(wallet.context)
  await expect(page.getByRole('heading', { level: 1 })).toBeVisible()
  for (const link of await page.getByRole('navigation').getByRole('link').all()) {
    await link.click()
    await expect(page.getByRole('status', { name: 'Loading' })).toHaveCount(0)
  }
  await wallet.close()

  const requests = JSON.parse(readFileSync(log, 'utf8')).events.flatMap(({ params }) =>
    params?.initiator ? [params] : [],
  )
  const own = requests.filter(({ initiator }) => initiator === `chrome-extension://${wallet.extensionId}`)
  expect([...new Set(own.map(({ url }) => new URL(url).origin))]).toEqual([chain.url])
})
