import { maxUint256 } from 'viem'
import { expect, test, usdc } from '../support/index.js'
import { installPermit2, permit2ChainOptions } from '../support/permit2.js'
import { listed, openPopup, press, showTab } from '../support/popup.js'
import { checkScreen } from '../support/screens.js'

test.use({ chainOptions: permit2ChainOptions })

test('each kind of allowance is read live, and revoked through the card', async ({ wallet, dapp, chain, rpc }) => {
  const { router, dai } = chain.addresses
  const [account] = chain.accounts
  const permit2 = await installPermit2(chain)
  const art = await chain.deploy('Artworks', [account])
  for (const transaction of [
    chain.call(art.address, art.abi, 'approve', [router, 2n]),
    chain.call(art.address, art.abi, 'setApprovalForAll', [router, true]),
    permit2.call('approve', [dai, router, maxUint256 >> 96n, 4_102_444_800]),
    chain.approve({ amount: usdc(1000) }),
  ]) {
    const sending = dapp.send(transaction)
    await (await wallet.nextReview()).approve()
    await chain.receipt(await sending)
  }
  await chain.send(await chain.swap({ amountIn: usdc(400) }))

  const popup = await openPopup(wallet)
  const stopFailing = rpc.fail('eth_call')
  await showTab(popup, 'Allowances')
  await expect(popup.getByRole('alert')).toContainText('No RPC of Anvil answered')
  await checkScreen(popup, 'popup-allowances-failed')
  stopFailing()
  await press(popup, 'Try again')
  const standing = ['600 USDC', 'Unlimited DAI', 'All ART items', '1 ART #2']
  const headings = listed(popup).getByRole('heading')
  await expect(headings).toHaveText(standing)
  await expect(listed(popup).nth(1)).toContainText('through Permit2, until 2100-01-01')
  await listed(popup).nth(2).scrollIntoViewIfNeeded()
  await checkScreen(popup, 'popup-allowances')

  for (const done of standing.keys()) {
    await press(listed(popup).first(), 'Revoke')
    const review = await wallet.nextReview()
    expect(review.card.title).toMatch(/^Revoke/)
    await review.approve()
    await expect(headings).toHaveText(standing.slice(done + 1))
  }
  await expect(popup.getByRole('tabpanel')).toContainText('No allowances')
  const ask = (functionName, args) => chain.publicClient.readContract({ ...art, functionName, args })
  expect(await chain.allowance(chain.addresses.usdc)).toBe(0n)
  expect((await permit2.allowance(dai, router))[0]).toBe(0n)
  expect(await ask('isApprovedForAll', [account, router])).toBe(false)
  expect(BigInt(await ask('getApproved', [2n]))).toBe(0n)
})
