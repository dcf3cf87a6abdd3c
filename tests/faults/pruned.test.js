import { toHex } from 'viem'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { startChain } from '../support/chain.js'
import { hostedWallet } from '../support/hosted.js'
import { startProxy } from '../support/proxy.js'
import { softPasskey } from '../support/soft-passkey.js'

// A node keeps every header, but forgets a block's state soon after it: within a minute on Arbitrum.

let chain
beforeAll(async () => {
  chain = await startChain()
  await chain.send(chain.approve())
})
afterAll(() => chain.stop())

/** Shows a request's card, and then has the RPC forget the state of every block up to the pinned one. */
async function reviewingUntilPruned(request, setUp) {
  const rpc = await startProxy(chain.url)
  const wallet = await hostedWallet(chain, [rpc.url])
  onTestFinished(() => Promise.all([wallet.close(), rpc.stop()]))
  await setUp?.(wallet)
  const outcome = request(wallet.dapp)
  const card = await wallet.nextCard()
  const pinned = toHex(await chain.publicClient.getBlockNumber({ cacheTime: 0 }))
  await chain.mine()
  const asked = []
  const isOldState = (call) =>
    call.method !== 'eth_getBlockByNumber' && call.params.includes(pinned) && asked.push(call)
  rpc.fail(isOldState, { error: { code: -32000, message: 'missing trie node' } })
  return { wallet, card, outcome, asked }
}

const requests = {
  'an ERC-20 transfer': (dapp) => dapp.send(chain.transfer()),
  'a swap': async (dapp) => dapp.send(await chain.swap()),
  'a submitted action': async (dapp) => (await dapp.submit(await dapp.prepare(chain.transfer()))).transaction_hashes[0],
}

test.for(Object.keys(requests))('%s is approved after its pinned block was pruned', async (name) => {
  const { wallet, card, outcome, asked } = await reviewingUntilPruned(requests[name])
  await wallet.approve(card)
  expect(asked).toEqual([])
  expect((await chain.receipt(await outcome)).status).toBe('success')
})

test('a card that needs a passkey is drawn again and approved after a restart, with no old state', async () => {
  const passkey = softPasskey()
  const stage = await reviewingUntilPruned(requests['an ERC-20 transfer'], (wallet) => passkey.enrol(wallet))
  const { wallet, card, outcome, asked } = stage
  await wallet.stopWorker()
  expect(await Promise.race([wallet.nextCard(), outcome])).toEqual(card)
  await wallet.approve(card, [passkey.answer(card.reviewHash)])
  expect(asked).toEqual([])
  expect((await chain.receipt(await outcome)).status).toBe('success')
})
