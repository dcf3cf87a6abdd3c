import { maxUint256, parseGwei, toHex } from 'viem'
import { startAnvil } from '../support/anvil.js'
import { moveClock } from '../support/faults.js'
import { expect, test, usdc } from '../support/index.js'
import { checkScreen } from '../support/screens.js'

const outbidding = { maxFeePerGas: toHex(parseGwei('100')), maxPriorityFeePerGas: toHex(parseGwei('100')) }
const rawsSent = (rpc) => rpc.callsTo('eth_sendRawTransaction').map(({ params }) => params[0])

async function approved({ wallet, dapp }, calls) {
  const bound = await dapp.prepare(calls)
  const outcome = dapp.submit(bound)
  await (await wallet.nextReview()).approve()
  const [hash] = (await outcome).transaction_hashes
  const becomes = (status, site = dapp) => expect.poll(() => site.status(bound.review_hash)).toMatchObject(status)
  return { hash, becomes }
}

test('the node accepts the transaction and drops the reply', async ({ wallet, dapp, chain, rpc }) => {
  rpc.drop('eth_sendRawTransaction', { times: 1 })
  const { hash, becomes } = await approved({ wallet, dapp }, chain.transfer())
  await becomes({ state: 'reconciled' })
  expect(await chain.sent()).toEqual([hash])
  const [raw] = rawsSent(rpc)
  expect(rawsSent(rpc)).toEqual([raw, raw])
})

test('a transaction that no RPC takes is an error with the cause, and frees its nonce', async ({
  wallet,
  dapp,
  chain,
  rpc,
}) => {
  const accept = rpc.fail('eth_sendRawTransaction', { error: { code: -32000, message: 'txpool is full' } })
  await expect(approved({ wallet, dapp }, chain.pay())).rejects.toMatchObject({
    code: -32000,
    message: expect.stringContaining('txpool is full'),
    data: { reason: 'DROPPED' },
  })
  expect(await wallet.journal()).not.toContain(rawsSent(rpc)[0])
  const notice = await wallet.nextReview({ kind: 'refusal' })
  expect(notice.card).toMatchObject({ reason: 'DROPPED', title: 'This was not sent' })
  await checkScreen(notice.page, 'not-sent')
  await notice.reject()
  accept()
  await (await approved({ wallet, dapp }, chain.transfer())).becomes({ state: 'reconciled' })
})

test('a dropped transaction is sent again until it expires, and is watched after that', async ({
  wallet,
  dapp,
  chain,
  rpc,
}) => {
  await chain.setAutomine(false)
  const { hash, becomes } = await approved({ wallet, dapp }, chain.transfer())
  await chain.rpc('anvil_dropTransaction', [hash])
  await expect.poll(() => chain.sent()).toEqual([hash])

  await moveClock(wallet, 301)
  await chain.rpc('anvil_dropTransaction', [hash])
  await becomes({ state: 'failed', reason: 'DROPPED' })
  const [raw] = rawsSent(rpc)
  expect(rawsSent(rpc)).toEqual([raw, raw])

  await chain.rpc('eth_sendRawTransaction', [raw])
  await chain.mine()
  await becomes({ state: 'reconciled' })
})

test('a revert, a replacement and a reorg are each reported, through restarts', async ({
  wallet,
  dapp,
  chain,
  openDapp,
}) => {
  await chain.send(chain.approve())
  await chain.send({ ...chain.approve({ amount: maxUint256 }), from: chain.accounts[1] })
  await chain.setAutomine(false)

  const swap = await approved({ wallet, dapp }, await chain.swap())
  const ahead = await chain.swap({ amountIn: usdc(90_000), amountOutMin: 0n })
  await chain.rpc('eth_sendTransaction', [{ ...ahead, ...outbidding, gas: '0x50000', from: chain.accounts[1] }])
  await wallet.stopWorker()
  await chain.mine()
  await swap.becomes({ state: 'failed', reason: 'REVERTED' })

  const payment = await approved({ wallet, dapp }, chain.pay())
  await wallet.restart()
  const site = await openDapp({ origin: dapp.origin })
  await payment.becomes({ state: 'submitted' }, site)
  await chain.rpc('eth_sendTransaction', [{ ...chain.transfer(), ...outbidding, gas: '0x20000', nonce: '0x2' }])
  await chain.mine()
  await payment.becomes({ state: 'failed', reason: 'REPLACED' }, site)

  const snapshot = await chain.rpc('evm_snapshot')
  const undone = await approved({ wallet, dapp: site }, chain.pay())
  await chain.mine()
  await undone.becomes({ state: 'reconciled' })
  await chain.rpc('evm_revert', [snapshot])
  await undone.becomes({ state: 'submitted' })
})

test('the local node is restarted @slow', async ({ wallet, dapp, chain, owner }) => {
  let node = await startAnvil()
  try {
    await owner('chains.replace', { chains: [{ id: node.id, name: 'Local', rpcUrls: [node.url] }] })
    async function pay() {
      const outcome = dapp.send(chain.pay())
      await (await wallet.nextReview()).approve()
      return dapp.request('eth_getTransactionByHash', [await outcome])
    }
    async function restartNode(...args) {
      await node.stop()
      node = await startAnvil({ port: new URL(node.url).port, args })
    }
    expect([await pay(), await pay()]).toMatchObject([{ nonce: '0x0' }, { nonce: '0x1' }])
    await restartNode('--no-mining')
    expect(await pay()).toMatchObject({ nonce: '0x0', blockNumber: null })
    await restartNode()
    expect(await pay()).toMatchObject({ nonce: '0x0' })
  } finally {
    await node.stop()
  }
})

test('a requester can tell a speed-up from a cancellation @slow', async ({ wallet, dapp, chain, owner }) => {
  await chain.setAutomine(false)
  const lastSent = async () =>
    JSON.parse((await wallet.journal()).split('\n').findLast((line) => line.includes('"event":"sent"'))).review
  async function replace(how, id) {
    const before = await chain.sent()
    await owner(how, { id })
    await (await wallet.nextReview()).approve()
    await expect.poll(() => chain.sent()).not.toEqual(before)
  }
  async function replacedBy(how, id) {
    await replace(how, id ?? (await lastSent()))
    await chain.mine()
    return (await chain.sent()).at(-1)
  }
  for (const [how, kind] of [
    ['activity.speedUp', 'speed_up'],
    ['activity.cancel', 'cancel'],
  ]) {
    const { becomes } = await approved({ wallet, dapp }, chain.transfer())
    await becomes({ reason: 'REPLACED', replaced_by: { kind, transaction_hash: await replacedBy(how) } })
  }

  await test.step('a cancellation outbids an earlier speed-up, and its payee stays a stranger', async () => {
    const { becomes } = await approved({ wallet, dapp }, chain.pay({ to: chain.accounts[6] }))
    const original = await lastSent()
    await replace('activity.speedUp', original)
    await becomes({ replaced_by: { kind: 'cancel', transaction_hash: await replacedBy('activity.cancel', original) } })
    dapp.send(chain.pay({ to: chain.accounts[6] }))
    const review = await wallet.nextReview()
    expect(review.card.rows.find(({ label }) => label === 'Recipient').value).toContain('first time')
    await review.reject()
  })

  const sending = dapp.request('wallet_sendCalls', [{ calls: [chain.pay()] }])
  await (await wallet.nextReview()).approve()
  const { id } = await sending
  const receipts = [{ transactionHash: await replacedBy('activity.speedUp') }]
  await expect.poll(() => dapp.request('wallet_getCallsStatus', [id])).toMatchObject({ status: 200, receipts })
})

test("a payee's own transaction in the same block does not stop a batch", async ({ wallet, dapp, chain }) => {
  await chain.setAutomine(false)
  const { becomes } = await approved({ wallet, dapp }, [chain.pay(), chain.pay()])
  await chain.rpc('eth_sendTransaction', [{ ...chain.pay({ to: chain.accounts[2] }), from: chain.accounts[1] }])
  await chain.mine()
  await chain.setAutomine(true)
  await becomes({ state: 'reconciled' })
})
