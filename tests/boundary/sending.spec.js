import { maxUint256 } from 'viem'
import { refused, rehash } from '../support/actions.js'
import { expect, test, usdc } from '../support/index.js'

const settled = async (dapp, { review_hash }, status) =>
  expect.poll(() => dapp.status(review_hash)).toMatchObject(status)

/** Another trader moves the price past any slippage, ahead of whatever waits in the same block. */
async function frontRun(chain) {
  const swap = await chain.swap({ amountIn: usdc(90_000), amountOutMin: 0n })
  const fees = { gas: '0x50000', maxFeePerGas: '0x174876e800', maxPriorityFeePerGas: '0x174876e800' }
  await chain.rpc('eth_sendTransaction', [{ ...swap, ...fees, from: chain.accounts[1] }])
}

for (const moment of ['before it is sent', 'when it is mined']) {
  test(`a batch whose middle call fails ${moment} ends PARTIAL, and the rest is never sent`, async ({
    wallet,
    dapp,
    chain,
    rpc,
  }) => {
    await chain.send({ ...chain.approve({ amount: maxUint256 }), from: chain.accounts[1] })
    const bound = await dapp.prepare([chain.approve(), await chain.swap(), chain.pay()])
    await chain.setAutomine(false)
    const outcome = dapp.submit(bound)
    await (await wallet.nextReview()).approve()
    const { transaction_hashes: hashes } = await outcome
    const sent = hashes.slice(0, moment === 'before it is sent' ? 1 : 2)
    if (sent.length === 2) {
      await chain.mine()
      await expect.poll(() => chain.sent()).toEqual(sent)
    }
    await frontRun(chain)
    await chain.mine()

    await settled(dapp, bound, { state: 'failed', reason: 'PARTIAL', transaction_hashes: sent })
    await wallet.stopWorker()
    await chain.mine()
    await settled(dapp, bound, { state: 'failed', reason: 'PARTIAL' })
    expect(await chain.sent()).toEqual(sent)
    expect(rpc.callsTo('eth_sendRawTransaction')).toHaveLength(sent.length)
  })
}

test('of two approvals that race for one nonce, one is signed', async ({
  wallet,
  dapp,
  chain,
  rpc,
  owner,
  openDapp,
}) => {
  const other = await openDapp()
  const [first, second] = [await dapp.prepare(chain.transfer()), await other.prepare(chain.pay())]
  expect(second.action.nonce).toBe(first.action.nonce)
  await chain.setAutomine(false)
  const winner = dapp.submit(first)
  const review = await wallet.nextReview()
  const loser = other.submit(second)
  await expect.poll(() => other.status(second.review_hash).catch(() => ({}))).toMatchObject({ state: 'allowed' })

  const recheck = rpc.hold('eth_simulateV1')
  const approvals = [review.approve()]
  await recheck.reached
  await owner('queue.show', { id: (await owner('queue.view')).waiting[1] })
  approvals.push((await wallet.nextReview()).approve())
  await settled(other, second, { state: 'approved' })
  recheck.release()
  await Promise.all(approvals)

  await expect(loser).rejects.toMatchObject(refused('NONCE_CHANGED'))
  expect(await chain.sent()).toEqual((await winner).transaction_hashes)
  expect(rpc.callsTo('eth_sendRawTransaction')).toHaveLength(1)

  await test.step('and its intent is not signed again', async () => {
    await chain.mine()
    await expect(dapp.submit(rehash(first, { nonce: 1 }))).rejects.toMatchObject(refused('INTENT_ALREADY_SIGNED'))
  })
})
