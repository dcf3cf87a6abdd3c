import { keccak256 } from 'viem'
import { inStorage, inWorker } from '../support/faults.js'
import { expect, test, usdc } from '../support/index.js'

/** Once it has journalled this state, the worker hears nothing more from its database. */
async function freezeAt(wallet, state) {
  function patch(text) {
    const { add } = IDBObjectStore.prototype
    const freeze = () => Object.assign(IDBRequest.prototype, { addEventListener: () => undefined })
    IDBObjectStore.prototype.add = function (row) {
      if (row.line?.includes(text)) this.transaction.addEventListener('complete', freeze)
      return add.call(this, row)
    }
  }
  await inWorker(wallet, patch, `"state":"${state}"`)
  return () => undefined
}

/** Each parks a review in a state, and returns what lets it go on. `after` is set if that comes after the card. */
const parkings = {
  received: { park: ({ rpc }) => rpc.hold('eth_chainId').release },
  bound: { park: ({ wallet }) => freezeAt(wallet, 'bound') },
  simulated: { park: ({ wallet }) => freezeAt(wallet, 'simulated') },
  allowed: { park: ({ wallet }) => wallet.lock().then(() => wallet.unlock) },
  in_review: { park: () => () => undefined },
  approved: { after: true, park: ({ rpc }) => rpc.hold('eth_simulateV1').release },
  signed: {
    after: true,
    async park({ wallet }) {
      await inWorker(wallet, () => Object.assign(crypto.subtle, { decrypt: () => new Promise(() => {}) }) && undefined)
      return () => undefined
    },
  },
  'submitted, before the node has it': { after: true, park: ({ rpc }) => rpc.hold('eth_sendRawTransaction').release },
  'submitted, before the reply': {
    after: true,
    park: ({ rpc }) => rpc.hold('eth_sendRawTransaction', { after: true }).release,
  },
}

async function lastState(wallet) {
  const reviews = await inStorage(wallet, { store: 'reviews' })
  return reviews.sort((a, b) => a.createdAt - b.createdAt).at(-1)?.state
}

for (const method of ['countersign_submit', 'eth_sendTransaction']) {
  test(`${method}: with the worker stopped at each state, it settles and is sent once`, async ({
    wallet,
    dapp,
    chain,
    rpc,
  }) => {
    test.slow()
    const hashes = []
    for (const [name, { park, after }] of Object.entries(parkings)) {
      await test.step(name, async () => {
        const transfer = chain.transfer({ amount: usdc(1) })
        const params = method === 'countersign_submit' ? await dapp.prepare(transfer) : transfer
        async function stopThere(release) {
          await expect.poll(() => lastState(wallet)).toBe(name.split(',')[0])
          await wallet.stopWorker()
          rpc.clear()
          await release()
        }

        const release = !after && (await park({ wallet, rpc }))
        const outcome = dapp.request(method, [params])
        if (release) await stopThere(release)
        const review = await wallet.nextReview()
        const releaseLater = after && (await park({ wallet, rpc }))
        await Promise.all([review.approve(), releaseLater && stopThere(releaseLater)])

        const result = await outcome
        hashes.push(result.transaction_hashes?.[0] ?? result)
        await expect.poll(() => lastState(wallet)).toBe('reconciled')
        expect(await chain.sent()).toEqual(hashes)
      })
    }
    await wallet.stopWorker()
    expect(await dapp.request('eth_accounts')).toHaveLength(1)
    const broadcast = new Set(rpc.callsTo('eth_sendRawTransaction').map(({ params }) => keccak256(params[0])))
    expect([...broadcast]).toEqual(hashes)
    expect(await chain.balanceOf(chain.addresses.usdc)).toBe(usdc(100_000 - hashes.length))
  })
}

test('a prompt and a message outlive the worker', async ({ wallet, chain, openDapp }) => {
  const site = await openDapp({ connected: false })
  const connecting = site.request('eth_requestAccounts')
  const prompt = await wallet.nextReview({ kind: 'connect' })
  await wallet.stopWorker()
  await prompt.approve()
  const [address] = await connecting

  const signing = site.request('personal_sign', ['Hello', address])
  const review = await wallet.nextReview({ kind: 'message' })
  await wallet.stopWorker()
  await review.approve()
  expect(await chain.publicClient.verifyMessage({ address, message: 'Hello', signature: await signing })).toBe(true)
  expect((await wallet.journal()).match(/"state":"signed"/g)).toHaveLength(1)
})
