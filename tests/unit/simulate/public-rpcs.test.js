import { toHex } from 'viem'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { startChain } from '../../support/chain.js'
import { hostedWallet } from '../../support/hosted.js'
import { forgeries, noSuchMethod } from '../../support/lies.js'
import * as profiles from '../../support/public-rpc.js'
import { serve } from '../../support/server.js'

// The built worker, on chain 1, through RPCs under names that are not loopback.

let chain
let swap
beforeAll(async () => {
  chain = await startChain({ chainId: 1 })
  await chain.send(chain.approve())
  await chain.mine(4)
  swap = await chain.swap()
})
afterAll(() => chain.stop())

/** A wallet with one RPC for each list of profiles. */
async function walletOn(...lists) {
  const rpcs = await Promise.all(lists.map((list) => profiles.startPublicRpc(chain, list)))
  const wallet = await hostedWallet(
    chain,
    rpcs.map(({ publicUrl }) => publicUrl),
  )
  onTestFinished(() => Promise.all([wallet.close(), ...rpcs.map((rpc) => rpc.stop())]))

  /** The card's Simulation row, at a new block. It rejects with the request's refusal. */
  async function backingOf(call = swap) {
    await chain.mine()
    for (const { calls } of rpcs) calls.length = 0
    const outcome = wallet.dapp.send(call)
    const card = await Promise.race([wallet.nextCard(), outcome])
    await wallet.owner('queue.reject', { id: card.id })
    return card.rows.find(({ label }) => label === 'Simulation').value.text
  }
  const callsTo = (method) => rpcs.flatMap((rpc) => rpc.callsTo(method))
  return { ...wallet, rpcs, backingOf, callsTo }
}

const proven = /this wallet and 2 RPCs, on proven state/
const conflict = { data: { reason: 'PROVIDER_CONFLICT' } }
const suppliesState = ({ method }) => method === 'eth_getProof' || method === 'eth_getCode'

describe('calls', () => {
  test('are within their budgets, and each proof is fetched once', async () => {
    const { rpcs, backingOf, callsTo } = await walletOn([], [])
    const budgets = [
      [chain.pay(), 10],
      [swap, 24],
      [chain.approve({ token: chain.addresses.dai }), 14],
    ]
    for (const [call, budget] of budgets) {
      expect(await backingOf(call)).toMatch(proven)
      expect(Math.max(...rpcs.map(({ calls }) => calls.length))).toBeLessThanOrEqual(budget)
      const proofs = callsTo('eth_getProof').map(({ params }) => JSON.stringify(params))
      expect(new Set(proofs).size).toBe(proofs.length)
    }
  })

  test("are not repeated for a token's facts, nor after a restart for code", async () => {
    const { backingOf, callsTo, stopWorker } = await walletOn([], [])
    const asked = () => ['eth_call', 'eth_getCode'].map((method) => callsTo(method).length)
    await backingOf()
    expect(asked()).toEqual([4, 4])
    await backingOf()
    expect(asked()).toEqual([0, 0])
    await stopWorker()
    expect(await backingOf()).toMatch(proven)
    expect(asked()).toEqual([4, 0])
  })

  test("are repeated for a token's facts that only one RPC gave", async () => {
    const { rpcs, backingOf } = await walletOn([], [])
    const mend = rpcs[0].fail('eth_call', noSuchMethod)
    await backingOf()
    mend()
    await backingOf()
    expect(rpcs[0].callsTo('eth_call')).toHaveLength(2)
  })

  test("read a token's facts one by one where eth_call takes no override", async () => {
    const { rpcs, dapp, nextCard } = await walletOn([])
    const error = { code: -32602, message: 'too many arguments, want at most 2' }
    rpcs[0].fail(({ method, params }) => method === 'eth_call' && params[2], { error })
    dapp.send(chain.transfer())
    expect((await nextCard()).rows[0].value).toMatchObject({ number: '100', unit: 'USDC' })
  })

  test('keep to a batch size that an earlier worker found', async () => {
    const { rpcs, backingOf, stopWorker } = await walletOn([])
    const sizes = []
    rpcs[0].guard((body) => void sizes.push([body].flat().length))
    profiles.smallBatches()(rpcs[0])
    await backingOf()
    expect(Math.max(...sizes.splice(0))).toBeGreaterThan(3)
    await stopWorker()
    await backingOf()
    expect(Math.max(...sizes)).toBe(3)
  })
})

describe('one RPC of two', () => {
  test('that lies is a conflict, whatever it forges', async () => {
    const { rpcs, backingOf } = await walletOn([], [])
    // The honest RPC withholds state, so that the liar is sure to be asked for it. Code comes first, since it is kept.
    rpcs[0].fail(suppliesState, noSuchMethod)
    for (const name of new Set(['code', ...Object.keys(forgeries)])) {
      const mend = forgeries[name](rpcs[1], chain)
      await expect(backingOf(), name).rejects.toMatchObject(conflict)
      mend()
    }
    expect(await backingOf()).toMatch(proven)
  })

  test('that withholds its proofs leaves the state proven by the other', async () => {
    const { rpcs, backingOf } = await walletOn([], [])
    rpcs[0].fail(suppliesState, { error: { code: -32000, message: 'not served' } })
    expect(await backingOf()).toMatch(proven)
  })

  test('that seems to lag cannot have a block pinned that is over a minute old', async () => {
    await chain.rpc('evm_increaseTime', [90])
    await chain.mine()
    const { rpcs, dapp, moveClock } = await walletOn([], [])
    moveClock(90)
    onTestFinished(() => chain.rpc('evm_setTime', [Math.floor(Date.now() / 1000)]))
    const tip = Number(await dapp.request('eth_blockNumber'))
    rpcs[0].rewrite('eth_blockNumber', () => toHex(tip - 3))
    await dapp.request('eth_blockNumber')
    expect((await dapp.prepare(chain.pay())).action.state_block).toBe(tip)
  })
})

describe('the only RPC is asked again', () => {
  test.for([
    [-32005, 'limit exceeded'],
    [-32005, 'project ID request rate exceeded'],
    [-32011, 'no backend is currently healthy to serve traffic'],
    [-32000, 'cannot query unfinalized data'],
    [-32000, 'missing trie node 1a2b (path )'],
    [-32000, 'requested block is ahead of the latest block'],
  ])('after error %i, %s', async ([code, message]) => {
    const { rpcs, backingOf } = await walletOn([])
    rpcs[0].fail(({ method }) => method === 'eth_getTransactionCount', { error: { code, message }, times: 4 })
    expect(await backingOf(chain.pay())).toMatch(/this wallet and 1 RPC, on proven state/)
  })

  test('more slowly, if it turns down whole posts above two calls a second', async () => {
    const { rpcs, backingOf } = await walletOn([])
    let times = []
    rpcs[0].guard((body) => {
      const [now, count] = [performance.now(), [body].flat().length]
      times = times.filter((time) => time > now - 1000)
      return times.length + count > 2 ? { status: 429 } : void times.push(...Array(count).fill(now))
    })
    expect(await backingOf(chain.pay())).toMatch(/this wallet and 1 RPC, on proven state/)
  })

  test.for([502, 503])("after a gateway's page with status %i", async (status) => {
    const { rpcs, backingOf } = await walletOn([])
    let pages = 6
    rpcs[0].guard(() => pages-- > 0 && { status })
    expect(await backingOf(chain.pay())).toMatch(/this wallet and 1 RPC, on proven state/)
  })
})

test('once backends are seen to lag, the pinned block is one that they all have', async () => {
  const { dapp } = await walletOn([profiles.loadBalanced({ seed: 1 })])
  await chain.mine(3)
  for (let reads = 0; reads < 10; reads += 1) await dapp.request('eth_blockNumber')
  const tip = Number(await chain.rpc('eth_blockNumber'))
  expect((await dapp.prepare(swap)).action.state_block).toBe(tip - 2)
})

describe('RPCs that prove only their newest block', () => {
  /** A block comes just after the wallet has pinned the one before. */
  async function movingOn(between = () => chain.mine()) {
    const wallet = await walletOn([profiles.newestProofsOnly()], [profiles.newestProofsOnly()])
    let moved
    for (const rpc of wallet.rpcs)
      rpc.intercept('eth_getProof', async (_, forward) => {
        moved ??= between()
        await moved
        return forward()
      })
    return wallet
  }

  test('still prove the state that the next block left alone', async () => {
    expect(await (await movingOn()).backingOf()).toMatch(proven)
  })

  test('leave it unproven, with no conflict, if the next block changed it', async () => {
    const trade = { ...(await chain.swapEth({ amountIn: 10n ** 15n })), from: chain.accounts[2] }
    expect(await (await movingOn(() => chain.send(trade))).backingOf()).toMatch(
      /this wallet and 2 RPCs, on unproven state/,
    )
  })

  test('prove nothing by a block that only one of them has', async () => {
    const { rpcs, backingOf } = await movingOn()
    const pinned = Number(await chain.rpc('eth_blockNumber')) + 1
    const isLater = ({ method, params }) => method === 'eth_getBlockByNumber' && Number(params[0]) > pinned
    rpcs[0].fail(isLater, { error: { code: -32000, message: 'pruned' } })
    expect(await backingOf()).toMatch(/on unproven state/)
  })

  test('are in conflict if such a proof is false', async () => {
    const { rpcs, backingOf } = await movingOn()
    for (const rpc of rpcs) forgeries['storage slot'](rpc, chain)
    await expect(backingOf()).rejects.toMatchObject(conflict)
  })
})

describe("a site's reads", () => {
  test('go on to the next RPC after any error but a revert', async () => {
    const { rpcs, dapp } = await walletOn([profiles.noArchive()], [profiles.notOnFreePlan()], [])
    const { transactionHash } = await chain.send(chain.pay({ amount: 1n }))
    expect(await dapp.request('eth_getTransactionReceipt', [transactionHash])).toMatchObject({ transactionHash })
    const reverting = chain.transfer({ amount: 2n ** 200n })
    await expect(dapp.request('eth_call', [reverting, 'latest'])).rejects.toMatchObject({ code: 3 })
    expect(rpcs[2].callsTo('eth_call')).toEqual([])
  })

  test('wait only once for an RPC that hangs', async () => {
    const { rpcs, dapp } = await walletOn([], [])
    const { release } = rpcs[0].hold(() => true)
    for (let reads = 0; reads < 3; reads += 1) await dapp.request('eth_gasPrice')
    release()
    expect(rpcs.map(({ calls }) => calls.length)).toEqual([1, 3])
  })

  test('wait for reviews, though 30 are in flight on an RPC that takes ten a second', async () => {
    const { dapp, backingOf } = await walletOn([profiles.throttled({ perSecond: 10 })])
    let [isReading, answers] = [true, 0]
    async function keepReading() {
      while (isReading)
        await dapp.request('eth_gasPrice').then(
          () => (answers += 1),
          () => undefined,
        )
    }
    for (let reader = 0; reader < 30; reader += 1) void keepReading()
    for (const call of [chain.pay(), chain.transfer(), swap, chain.pay()])
      expect(await backingOf(call)).toMatch(/this wallet and 1 RPC, on proven state/)
    isReading = false
    expect(answers).toBeGreaterThan(0)
  })

  test('end in an error at 16 MiB, however much more the RPC would send', async () => {
    let sentMiB = 0
    const flood = await serve(async (_, response) => {
      response.writeHead(200).write('{"jsonrpc":"2.0","id":1,"result":"')
      for (; sentMiB < 70 && !response.destroyed; sentMiB += 1)
        await new Promise((done) => response.write('0'.repeat(2 ** 20), done))
      response.end('"}')
    })
    const wallet = await hostedWallet(chain, [flood.url])
    onTestFinished(() => Promise.all([wallet.close(), flood.stop()]))
    const tooLarge = { code: -32005, message: expect.stringContaining('16 MiB') }
    await expect(wallet.dapp.request('eth_getLogs', [{}])).rejects.toMatchObject(tooLarge)
    expect(sentMiB).toBeLessThan(70)
  })
})
