// Runs in an empty project that has installed the package. package.spec.js copies it there and sets the variables.
import { deployGuard, expect, test } from 'countersign/testing'

const { RPC_URL, SITE_URL, PROFILE_DIR, TRANSACTION, BROWSER_ARGS } = process.env

test.use({
  walletOptions: {
    profileDir: PROFILE_DIR,
    chains: [{ id: 31337, name: 'Anvil', rpcUrls: [RPC_URL] }],
    connected: [SITE_URL],
    launchOptions: { args: JSON.parse(BROWSER_ARGS) },
  },
})

async function requestTransfer(wallet) {
  const page = await wallet.context.newPage()
  await page.goto(SITE_URL)
  return page.evaluate(async (transaction) => {
    const provider = await window.discovered
    return provider.request({ method: 'eth_sendTransaction', params: [transaction] })
  }, JSON.parse(TRANSACTION))
}

test('approves a transfer', async ({ wallet }) => {
  const hash = requestTransfer(wallet)
  const review = await wallet.nextReview()
  expect(JSON.stringify(review.card.rows)).toContain('100 USDC')
  await review.approve()
  expect(await hash).toMatch(/^0x[0-9a-f]{64}$/)
})

test('turns the guard on', async ({ wallet }) => {
  await deployGuard(RPC_URL)
  await wallet.guard()
  expect(await wallet.journal()).toContain('"event":"guard_on"')
})

test('fails on purpose', async ({ wallet }) => {
  Promise.allSettled([requestTransfer(wallet)])
  expect((await wallet.nextReview()).card.kind).toBe('message')
})

test('runs out of time', async ({ wallet }) => {
  Promise.allSettled([requestTransfer(wallet)])
  await wallet.nextReview()
  test.setTimeout(1)
  await wallet.nextReview({ kind: 'message' })
})
