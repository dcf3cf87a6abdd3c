import { maxUint256 } from 'viem'
import { expect, test, usdc } from '../support/index.js'
import { checkScreen } from '../support/screens.js'

const ahead = { gas: '0x50000', maxFeePerGas: '0x174876e800', maxPriorityFeePerGas: '0x174876e800' }

async function reconciliationsOf(wallet, { review_hash }) {
  const entries = (await wallet.journal())
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
  return entries.filter((entry) => entry.review_hash === review_hash && entry.state === 'reconciled')
}

async function sent(wallet, dapp, calls) {
  const bound = await dapp.prepare(calls)
  const outcome = dapp.submit(bound)
  await (await wallet.nextReview()).approve()
  await outcome
  return bound
}

test('a swap whose pool moves between approval and mining is reconciled truthfully', async ({
  wallet,
  dapp,
  chain,
}) => {
  const [account, other] = chain.accounts
  const { weth } = chain.addresses
  await chain.send(chain.approve())
  await chain.send({ ...chain.approve({ amount: maxUint256 }), from: other })
  const expected = await chain.quote(usdc(1000), [chain.addresses.usdc, weth])
  await chain.setAutomine(false)
  const bound = await sent(wallet, dapp, await chain.swap())

  // The other trader's proceeds go to the account too, and must not pass for this swap's.
  const gift = await chain.quote(usdc(2000), [chain.addresses.usdc, weth])
  await chain.rpc('eth_sendTransaction', [
    { ...(await chain.swap({ amountIn: usdc(2000), to: account })), ...ahead, from: other },
  ])
  await chain.mine()
  await expect
    .poll(() => dapp.status(bound.review_hash))
    .toEqual({ state: 'reconciled', transaction_hashes: await chain.sent() })

  const received = (await chain.balanceOf(weth)) - gift
  expect(received).toBeLessThan(expected)
  const [{ verdict, actual }] = await reconciliationsOf(wallet, bound)
  expect(verdict).toBe('within')
  expect(actual.steps[0].movements.map(({ change }) => BigInt(change)).sort()).toEqual([-usdc(1000), received])
})

test('an outcome outside the bounds is told to the owner, and is judged again after a reorg', async ({
  wallet,
  dapp,
  chain,
  rpc,
}) => {
  const token = await chain.deploy('TaxableToken')
  const admin = (name, args) => ({ ...chain.call(token.address, token.abi, name, args), from: chain.deployer })
  await chain.send(admin('mint', [chain.accounts[0], 1000n]))
  await chain.setAutomine(false)
  const snapshot = await chain.rpc('evm_snapshot')
  const bound = await sent(wallet, dapp, chain.transfer({ token: token.address, amount: 100n }))
  await chain.mine()
  await expect.poll(() => reconciliationsOf(wallet, bound)).toMatchObject([{ verdict: 'within' }])

  await chain.rpc('evm_revert', [snapshot])
  await chain.rpc('eth_sendTransaction', [{ ...admin('setTaxed', [true]), ...ahead }])
  await chain.rpc('eth_sendRawTransaction', rpc.callsTo('eth_sendRawTransaction')[0].params)
  await chain.mine()

  const notice = await wallet.nextReview({ kind: 'refusal' })
  expect(notice.card).toMatchObject({ reason: 'OUTSIDE_BOUNDS', reviewHash: bound.review_hash })
  await expect(
    notice.page.getByText(/gains 0\.00000000000000005 TAX.* the least to be received is 0\.0000000000000001 TAX/),
  ).toBeVisible()
  await checkScreen(notice.page, 'outside-bounds')
  expect(await dapp.status(bound.review_hash)).toMatchObject({ state: 'reconciled', reason: 'OUTSIDE_BOUNDS' })
  expect(await reconciliationsOf(wallet, bound)).toMatchObject([{ verdict: 'within' }, { verdict: 'outside' }])
})
