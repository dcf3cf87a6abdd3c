import { zeroAddress, zeroHash } from 'viem'
import { refused } from '../support/actions.js'
import { shown } from '../support/approving.js'
import { ether, expect, test, usdc } from '../support/index.js'
import { checkScreen } from '../support/screens.js'
import { guestbookEntry, snapshotVote, typedData, uniswapXOrder } from '../support/typed-messages.js'

// UniswapX's reactors and the listed tokens are known by chain.
test.use({ chainOptions: { chainId: 1 } })

test('a Snapshot vote and a UniswapX order are read, and a type is trusted for a site', async ({
  wallet,
  dapp,
  chain,
}) => {
  const [account] = chain.accounts
  const sign = (data) =>
    dapp.request('eth_signTypedData_v4', [
      account,
      JSON.stringify(data, (_, value) => (typeof value === 'bigint' ? `${value}` : value)),
    ])
  async function approve(data, screen) {
    const signature = sign(data)
    const review = await wallet.nextReview()
    await checkScreen(review.page, screen)
    await review.approve()
    expect(await signature).toMatch(/^0x\w{130}$/)
    return review.card
  }

  const vote = await approve(snapshotVote(account, { reason: 'Oaks outlive us all.' }), 'typed-snapshot-vote')
  expect([vote.title, vote.warnings]).toEqual(['Vote on Snapshot', []])
  expect(shown(vote, 'Your choice')).toContain('Option 2')

  const input = { token: '0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48', amount: usdc(1000) }
  const outputs = [
    { token: zeroAddress, least: ether(0.399), recipient: account },
    { token: zeroAddress, least: ether(0.001), recipient: chain.accounts[7] },
  ]
  const deadline = Math.floor(Date.now() / 1000) + 3600
  const order = await approve(uniswapXOrder('V2DutchOrder', account, input, outputs, { deadline }), 'typed-uniswapx')
  expect([order.title, order.warnings]).toEqual(['Place a swap order on UniswapX', []])
  expect(shown(order, 'Send at most')).toContain('1,000 USDC')
  expect(shown(order, 'Receive at least')).toContain('0.399 ETH')

  await expect(sign(guestbookEntry())).rejects.toMatchObject(refused('OPAQUE_PAYLOAD'))
  const { page } = await wallet.nextReview({ kind: 'refusal' })
  await page.getByRole('button', { name: 'Trust this type' }).click()
  await expect(page.getByRole('heading', { name: 'Trust Entry for this site?' })).toBeVisible()
  await page.getByLabel('Your password').fill(wallet.password)
  await expect(page.getByRole('button', { name: 'Trust it' })).toBeEnabled()
  await checkScreen(page, 'typed-trust-for-site')
  await page.getByRole('button', { name: 'Trust it' }).click()
  await expect(page.getByText('This type is trusted')).toBeVisible()
  expect((await approve(guestbookEntry(), 'typed-trusted')).warnings.join()).toContain('Effects unknown')

  const settings = await wallet.context.newPage()
  await settings.goto(`chrome-extension://${wallet.extensionId}/options.html#contracts`)
  await expect(settings.getByText('Only from')).toContainText('Guestbook')
  await checkScreen(settings, 'typed-trust-settings')
})

test.describe('on Polygon', () => {
  test.use({ chainOptions: { chainId: 137 } })

  test('a Polymarket order counts in shares and in its collateral', async ({ wallet, dapp, chain }) => {
    const [account] = chain.accounts
    const verifyingContract = '0xE111180000d2663C0091e4f400237545B87B996B'
    const domain = { name: 'Polymarket CTF Exchange', version: '2', chainId: 137, verifyingContract }
    const Order =
      'uint256 salt,address maker,address signer,uint256 tokenId,uint256 makerAmount,uint256 takerAmount,uint8 side,uint8 signatureType,uint256 timestamp,bytes32 metadata,bytes32 builder'
    const common = {
      salt: 1,
      maker: account,
      signer: account,
      tokenId: '71'.repeat(38),
      signatureType: 0,
      timestamp: 1,
    }
    for (const [side, makerAmount, takerAmount, label, given] of [
      [0, 55e6, 100e6, 'Pay at most, before fees', '55 pUSD'],
      [1, 100e6, 55e6, 'Send at most', '100 shares'],
    ]) {
      const order = { ...common, side, makerAmount, takerAmount, metadata: zeroHash, builder: zeroHash }
      const signature = dapp.request('eth_signTypedData_v4', [
        account,
        JSON.stringify(typedData(domain, { Order }, order)),
      ])
      const review = await wallet.nextReview()
      expect(shown(review.card, label)).toContain(given)
      expect(shown(review.card, 'Price of a share')).toContain('0.55 pUSD')
      await checkScreen(review.page, `typed-polymarket-${side}`)
      await review.approve()
      await signature
    }
  })
})
