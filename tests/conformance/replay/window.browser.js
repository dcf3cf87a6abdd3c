import { moveClock } from '../../support/faults.js'
import { test as base, expect, loopbackOnly, visit } from '../../support/index.js'
import { actionOf, findBreaches } from './bounds.js'
import { startReplayChain } from './chain.js'
import { isSelected, readTraffic } from './traffic.js'

// Real transactions of different kinds, each sent by a page and approved in Chromium's review window.

const kinds = {
  '19932148/16': 'a payment in ether',
  '19932148/32': 'a USDT transfer',
  '25229957/82': 'an NFT transfer',
  '25229957/3': 'a USDC approval from an EIP-7702 account',
  '19932148/19': 'an approval of a whole collection',
  '19932148/199': 'a revoked allowance',
  '19932148/51': 'wrapping ether',
  '22244135/50': 'staking with Lido',
  '19932148/197': 'a withdrawal from a vault',
  '24647140/11': 'a Uniswap V2 swap',
  '19933612/14': "a multicall swap on Uniswap's SwapRouter02",
  '19932148/48': 'a Universal Router swap that pays a fee',
  '19932148/193': 'a ParaSwap swap',
  '19932148/213': 'a MetaMask swap',
  '25229957/4': 'a transfer through MetaMask Bridge',
}
const traffic = readTraffic()

const test = base.extend({
  transaction: [undefined, { option: true }],
  async chain({ transaction }, use) {
    const chain = await startReplayChain(transaction)
    await use(chain)
    await chain.stop()
  },
  walletDefaults: ({ chain, site }, use) =>
    use({
      chains: [{ id: chain.id, name: 'Anvil', rpcUrls: [chain.url] }],
      connected: [site.url],
      launchOptions: loopbackOnly,
    }),
})

/** Sets the clock of the worker, and of each window that opens later. */
async function setClock(wallet, unixSeconds) {
  const offsetSeconds = unixSeconds - Math.floor(Date.now() / 1000)
  await moveClock(wallet, offsetSeconds)
  await wallet.context.addInitScript((offsetMs) => {
    const realNow = Date.now
    Date.now = () => realNow() + offsetMs
  }, offsetSeconds * 1000)
  // A wallet locks when its clock is set back.
  await wallet.unlock()
}

function watchErrors(context) {
  const errors = []
  context.on('weberror', (event) => errors.push(event.error()))
  for (const worker of context.serviceWorkers()) {
    worker.on('console', (message) => message.type() === 'error' && errors.push(message.text()))
  }
  return errors
}

for (const [id, kind] of Object.entries(kinds)) {
  const transaction = traffic.find((each) => each.id === id)
  if (!isSelected(transaction)) continue

  test.describe(id, () => {
    test.use({ transaction })

    test(kind, async ({ wallet, chain, site }) => {
      const blockTime = Number(transaction.header.timestamp)
      await setClock(wallet, blockTime)
      const errors = watchErrors(wallet.context)
      const dapp = await visit(wallet.context, site.url)

      const sent = dapp.send(transaction.request)
      const review = await Promise.race([wallet.nextReview(), sent])
      await review.approve()
      const hash = await sent

      const { reviewHash } = review.card
      await expect.poll(() => dapp.status(reviewHash)).toEqual({ state: 'reconciled', transaction_hashes: [hash] })
      const action = actionOf(await wallet.journal(), reviewHash)
      expect(await findBreaches(chain.client, hash, transaction.request, action), 'the mined result').toEqual([])
      expect(action.expires_at - blockTime, "the card's life by the block's time").toBeLessThan(600)
      expect(errors, 'errors in the worker and the pages').toEqual([])
    })
  })
}
