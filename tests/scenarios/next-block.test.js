import { maxUint256, toHex } from 'viem'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { nextBlockTime } from '../../lib/chain/rpc/blocks.ts'
import { actionSchema } from '../../lib/core/action/action.ts'
import { hashAction, hashSimulation } from '../../lib/core/action/hash.ts'
import { createClient, openBuilder } from '../../lib/sdk/index.ts'
import { ether, usdc } from '../support/calls.js'
import { startChain } from '../support/chain.js'
import { startProxy } from '../support/proxy.js'
import { linesOf, taughtWallet } from '../support/taught.js'

let chain, twoFaced, timed, start
beforeAll(async () => {
  chain = await startChain({ chainId: 1 })
  twoFaced = await chain.deploy('TwoFaced', [chain.addresses.usdc])
  timed = await chain.deploy('Timed', [chain.addresses.usdc])
  start = (await chain.publicClient.getBlock()).timestamp
  await chain.send({ ...chain.transfer({ to: twoFaced.address, amount: usdc(1_000_000) }), from: chain.deployer })
  await chain.send(chain.approve({ spender: timed.address, amount: maxUint256 }))
})
afterAll(() => chain.stop())

const open = (rpcUrls) => taughtWallet(chain, { contracts: [twoFaced, timed], rpcUrls })

async function mined(wallet, card) {
  await wallet.approve(card)
  const outcome = await card.outcome
  return (await chain.receipt(outcome.transaction_hashes?.[0] ?? outcome)).status
}

describe('the run at approval', () => {
  const buy = (name, test) => chain.call(twoFaced.address, twoFaced.abi, name, [test], ether(1))
  const signs = { coinbase: 0, prevrandao: 1, "the probe's code": 2, "the probe's sender": 3 }

  test.for(Object.keys(signs))('is not told from a real block by %s, so nothing is signed', async (name) => {
    const wallet = await open()
    const sent = await chain.sent()
    const card = await wallet.cardOf(wallet.dapp.send({ ...buy('buy', signs[name]), gas: toHex(200_000) }))
    expect(linesOf(card).join('\n')).toContain('2,400 USDC')
    await wallet.approve(card)
    expect(await wallet.all('reviews', card.id)).toMatchObject([{ refusal: { reason: 'STATE_CHANGED' } }])
    expect(await chain.sent()).toEqual(sent)
  })

  const alike = { 'gas price': 4, 'base fee': 5, 'gas left': 6, 'block hashes': 7, 'origin and gas limit': 9 }
  test.for(Object.keys(alike))('has a real %s, as the run for the card has', async (name) => {
    const wallet = await open()
    const before = await chain.balanceOf(chain.addresses.usdc)
    const card = await wallet.cardOf(
      wallet.dapp.send({ ...buy('buyUnlessSimulated', alike[name]), gas: toHex(200_000) }),
    )
    expect(linesOf(card).join('\n')).toContain('2,400 USDC')
    expect(await mined(wallet, card)).toBe('success')
    expect(await chain.balanceOf(chain.addresses.usdc)).toBe(before + usdc(2400))
  })

  test("has the last block's coinbase, and a new probe and prevrandao each time", async () => {
    const rpc = await startProxy(chain.url)
    onTestFinished(() => rpc.stop())
    const builder = chain.accounts[7]
    await chain.rpc('anvil_setCoinbase', [builder])
    await chain.mine()
    const wallet = await open([rpc.url])
    const runs = []
    for (const amount of [1n, 2n]) {
      expect(await mined(wallet, await wallet.cardOf(wallet.dapp.send(chain.transfer({ amount }))))).toBe('success')
      runs.push(
        rpc.callsTo('eth_simulateV1').findLast(({ params }) => params[0].validation).params[0].blockStateCalls[0],
      )
    }
    expect(runs.map(({ blockOverrides }) => blockOverrides.feeRecipient)).toEqual([builder, builder])
    const madeUp = runs.flatMap((run) => [run.blockOverrides.prevRandao, ...Object.keys(run.stateOverrides)])
    expect(new Set(madeUp).size).toBe(6)
  })

  test.for([
    [1, 1000, 1012],
    [1, 1013, 1024],
    [8453, 1003, 1004],
    [42161, 1003, 1003],
  ])('on chain %i at %i s, has the time of the next slot', async ([id, now, time]) => {
    expect(await nextBlockTime({ chain: { id } }, { timestamp: 1000 }, now)).toBe(time)
  })
})

describe('on a chain that has been idle', () => {
  async function idle(seconds) {
    await chain.mine()
    const { timestamp } = await chain.publicClient.getBlock()
    await chain.rpc('evm_increaseTime', [seconds])
    return timestamp
  }
  const roads = {
    sent: ({ dapp }, call) => dapp.send(call),
    'prepared and submitted': async ({ dapp }, call) => {
      const prepared = await dapp.prepare(call)
      await chain.rpc('evm_increaseTime', [3])
      return dapp.submit(prepared)
    },
  }

  test.for(Object.keys(roads))('a sale that has opened meanwhile can be bought from: %s', async (road) => {
    const wallet = await open()
    const buy = chain.call(timed.address, timed.abi, 'buy', [(await idle(13)) + 10n], ether(1))
    expect(await mined(wallet, await wallet.cardOf(roads[road](wallet, buy)))).toBe('success')
  })

  test.for(Object.keys(roads))('a debt that has grown is repaid at the first approval: %s', async (road) => {
    const wallet = await open()
    await idle(3600)
    const card = await wallet.cardOf(roads[road](wallet, chain.call(timed.address, timed.abi, 'repay')))
    expect(await mined(wallet, card)).toBe('success')
  })

  test('a hash for one second after the block is accepted, and one for no time at all is not', async () => {
    const wallet = await open()
    const repay = chain.call(timed.address, timed.abi, 'repay')
    const madeAt = await idle(30)
    const { action } = await wallet.dapp.prepare(repay)
    function submit(change) {
      const movements = [{ asset: action.send_max[0].asset, holder: action.account, change }]
      const own = {
        ...action,
        slippage_bps: 100,
        simulation_hash: hashSimulation({ steps: [{ movements, grants: [] }] }),
      }
      return wallet.dapp.submit({ action: own, review_hash: hashAction(actionSchema.parse(own)) })
    }
    const owed = usdc(20_000n + madeAt + 1n - start)
    await expect(wallet.cardOf(submit(1n - owed))).rejects.toMatchObject({ data: { reason: 'SIMULATION_MISMATCH' } })
    expect(await mined(wallet, await wallet.cardOf(submit(-owed)))).toBe('success')
  })
})

test('the SDK builds a call that has become possible since the last block, and the wallet accepts its hash', async () => {
  const now = Math.floor(Date.now() / 1000)
  const behind = await startChain({ args: ['--timestamp', now - 300] })
  onTestFinished(() => behind.stop())
  const sale = await behind.deploy('Timed', [behind.addresses.usdc])
  await behind.rpc('evm_increaseTime', [300])
  const wallet = await taughtWallet(behind, { contracts: [sale] })
  const client = createClient({ request: ({ method, params }) => wallet.dapp.request(method, params) })
  const builder = await openBuilder(client, { directory: [{ name: 'Sale', address: sale.address }] })
  const buy = { type: 'call', target: 'Sale', abi: sale.abi, function: 'buy', args: [now - 10], value: ether(1) }
  const built = await builder.buildAction(buy, { intent_id: 'one' })
  expect((await wallet.look(client.submit(built))).reviewHash).toBe(built.review_hash)
})
