// Runs in an empty project that has installed the package, as transfer.js does. WAGMI is a dapp, bundled as one script.
import { expect, test } from 'countersign/testing'

const { RPC_URL, SITE_URL, WAGMI, SWAP, BROWSER_ARGS } = process.env

test.use({
  walletOptions: {
    chains: [{ id: 31337, name: 'Anvil', rpcUrls: [RPC_URL] }],
    launchOptions: { args: JSON.parse(BROWSER_ARGS) },
  },
})

test('a wagmi dapp connects, signs and swaps', async ({ wallet }) => {
  const page = await wallet.context.newPage()
  await page.goto(SITE_URL)
  await page.addScriptTag({ path: WAGMI })
  await page.evaluate(() => window.start([31337]))
  for (const [step, input, title] of [
    ['connect', undefined, /^Connect/],
    ['signMessage', 'Hello', /^Sign message/],
    ['pay', JSON.parse(SWAP), /^Swap/],
  ]) {
    const result = page.evaluate(([step, input]) => window.client[step](input), [step, input])
    const review = await wallet.nextReview()
    expect(review.card.title).toMatch(title)
    await review.approve()
    expect(await result).toBeTruthy()
  }
})
