import { expect, onTestFinished, test } from 'vitest'
import { startChain } from '../../support/chain.js'
import { hostedWallet } from '../../support/hosted.js'
import { startProxy } from '../../support/proxy.js'

test('an RPC is reported once it has kept failing, without its key, and no longer when it answers', async () => {
  const chain = await startChain()
  const [sound, failing] = await Promise.all([startProxy(chain.url), startProxy(chain.url)])
  const wallet = await hostedWallet(chain, [sound.url, `${failing.url}/k3y0fTheProvider`])
  onTestFinished(() => Promise.all([wallet.close(), sound.stop(), failing.stop(), chain.stop()]))
  const [account] = chain.accounts
  const readBalances = () => wallet.owner('assets.balances', { chainId: chain.id, account })
  const reported = () => wallet.owner('chains.failing', { id: chain.id })
  const refuse = () => failing.fail(() => true, { error: { code: 35, message: 'k3y0fTheProvider has no plan' } })

  refuse()
  await Promise.all([readBalances(), readBalances()])
  expect(await reported()).toEqual([])
  failing.clear()
  wallet.moveClock(15)
  await readBalances()
  expect(await reported()).toEqual([])

  refuse()
  await readBalances()
  wallet.moveClock(15)
  await readBalances()
  expect(await reported()).toEqual([{ line: 2, host: new URL(failing.url).host, cause: 'it replied "… has no plan"' }])
  failing.clear()
  await readBalances()
  expect(await reported()).toEqual([])
})
