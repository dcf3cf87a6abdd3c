import { expect, onTestFinished, test } from 'vitest'
import { persistReadsIn, recallReads, rememberReads } from '../../../lib/chain/simulate/evm/cache.ts'
import { startChain } from '../../support/chain.js'
import { hostedWallet } from '../../support/hosted.js'

test('a worker that has been stopped needs no second trip for the state that the last swap read', async () => {
  const chain = await startChain()
  await chain.send(chain.approve())
  const wallet = await hostedWallet(chain)
  onTestFinished(() => Promise.all([wallet.close(), chain.stop()]))

  async function proofTrips() {
    let trips = 0
    wallet.machine.onFetch = (body, forward) => {
      if ([body].flat().some(({ method }) => method === 'eth_getProof')) trips += 1
      return forward()
    }
    await wallet.stopWorker()
    const outcome = wallet.dapp.send(await chain.swap())
    await wallet.owner('queue.reject', { id: (await wallet.nextCard()).id })
    await expect(outcome).rejects.toMatchObject({ code: 4001 })
    return trips
  }
  expect([await proofTrips(), await proofTrips()]).toEqual([2, 1])
})

test('what is kept stays small, since the session storage also holds what must not be lost', async () => {
  let kept = []
  persistReadsIn({ get: async () => [], set: async (lists) => (kept = lists) })
  const network = { chain: { id: 1 } }
  const callTo = (to) => [{ from: '0xa', to: `0x${to}`, data: '0x' }]
  const slots = Array.from({ length: 2000 }, (_, slot) => 2n ** 255n + BigInt(slot))
  for (let to = 0; to < 40; to += 1) rememberReads(network, callTo(to), new Map([['0xb', new Set(slots)]]))
  expect(JSON.stringify(kept).length).toBeLessThan(300_000)
  expect(await recallReads(network, callTo(39))).toEqual([{ address: '0xb', storageKeys: slots }])
})
