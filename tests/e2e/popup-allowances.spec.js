import { maxUint256, parseSignature } from 'viem'
import { ether, expect, test, usdc } from '../support/index.js'
import { installPermit2, permit2ChainOptions } from '../support/permit2.js'
import { listed, openPopup, press, showTab } from '../support/popup.js'
import { checkScreen } from '../support/screens.js'

test.use({ chainOptions: permit2ChainOptions })

/** The wallet signs an ERC-2612 permit for USDC, and someone else submits it. */
async function permitRouter({ wallet, dapp, chain }, value) {
  const { usdc: token, router: spender } = chain.addresses
  const [owner] = chain.accounts
  const deadline = 4_102_444_800
  const fields = { owner: 'address', spender: 'address', value: 'uint256', nonce: 'uint256', deadline: 'uint256' }
  const permit = {
    domain: { name: 'USD Coin', version: '1', chainId: chain.id, verifyingContract: token },
    types: { Permit: Object.entries(fields).map(([name, type]) => ({ name, type })) },
    primaryType: 'Permit',
    message: { owner, spender, value: String(value), nonce: 0, deadline },
  }
  const signing = dapp.request('eth_signTypedData_v4', [owner, permit])
  await (await wallet.nextReview()).approve()
  const { v, r, s } = parseSignature(await signing)
  const call = chain.call(token, chain.abis.token, 'permit', [owner, spender, value, deadline, v, r, s])
  await chain.send({ ...call, from: chain.deployer })
}

test('each kind of allowance is read live, and revoked through the card', async ({ wallet, dapp, chain, rpc }) => {
  test.slow()
  const { router, dai } = chain.addresses
  const [account] = chain.accounts
  const permit2 = await installPermit2(chain)
  const art = await chain.deploy('Artworks', [account])
  for (const transaction of [
    chain.call(art.address, art.abi, 'approve', [router, 2n]),
    chain.call(art.address, art.abi, 'setApprovalForAll', [router, true]),
    permit2.call('approve', [dai, router, maxUint256 >> 96n, 4_102_444_800]),
    chain.approve({ token: dai, amount: ether(5) }),
  ]) {
    const sending = dapp.send(transaction)
    await (await wallet.nextReview()).approve()
    await chain.receipt(await sending)
  }
  await permitRouter({ wallet, dapp, chain }, usdc(1000))
  await chain.send(await chain.swap({ amountIn: usdc(400) }))

  const popup = await openPopup(wallet)
  const stopFailing = rpc.fail('eth_call')
  await showTab(popup, 'Allowances')
  await expect(popup.getByRole('alert')).toContainText('No RPC of Anvil answered')
  await checkScreen(popup, 'popup-allowances-failed')
  stopFailing()
  await press(popup, 'Try again')
  const toPermit2 = ['Unlimited DAI', 'Unlimited USDC']
  const standing = ['Unlimited DAI', 'All ART items', ...toPermit2, '600 USDC', '5 DAI', '1 ART #2']
  const headings = listed(popup).getByRole('heading')
  await expect(headings).toHaveText(standing)
  await expect(listed(popup).first()).toContainText('through Permit2, until 2100-01-01')
  await listed(popup).first().scrollIntoViewIfNeeded()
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
  for (const token of [chain.addresses.usdc, dai]) expect(await chain.allowance(token)).toBe(0n)
  expect((await permit2.allowance(dai, router))[0]).toBe(0n)
  expect(await ask('isApprovedForAll', [account, router])).toBe(false)
  expect(BigInt(await ask('getApproved', [2n]))).toBe(0n)
})
