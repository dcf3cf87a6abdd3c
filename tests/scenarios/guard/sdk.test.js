import { json } from 'node:stream/consumers'
import { createClient, openBuilder } from 'countersign/sdk'
import { maxUint256 } from 'viem'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { verifyTexts } from '../../support/ageing.js'
import { ether, usdc } from '../../support/calls.js'
import { guardedSteps, guardedWallet, settled, startGuardedChain } from '../../support/guard.js'
import { startProxy } from '../../support/proxy.js'
import { serve } from '../../support/server.js'
import { deniedBy } from '../../support/taught.js'

let chain
let shop
let directory

beforeAll(async () => {
  chain = await startGuardedChain()
  shop = await chain.deploy('FickleShop', [chain.addresses.usdc, chain.addresses.dai])
  await chain.send(chain.approve({ spender: shop.address, amount: maxUint256 }))
  directory = [
    ...chain.addressBook,
    { address: shop.address, name: 'Shop' },
    { address: chain.accounts[1], name: 'Alice' },
  ]
})
afterAll(() => chain.stop())

const swap = { type: 'swap', token_in: 'USDC', token_out: 'WETH', amount_in: usdc(100) }
const payment = { type: 'transfer', token: 'USDC', to: 'Alice', amount: usdc(1) }
const callOf = (name) => ({ type: 'call', target: 'Shop', abi: shop.abi, function: name, args: [usdc(1)] })
const fresh = () => ({ intent_id: crypto.randomUUID() })
const hashOf = ({ delivery }) => delivery.transactions[0].hash

/** With `isOlder`, the builder does not hear of the guard, like that of a version that came before it. */
async function building({ isOlder, ...options } = {}) {
  const wallet = await guardedWallet(chain, { contracts: [shop], ...options })
  const client = createClient({ request: ({ method, params }) => wallet.dapp.request(method, params) })
  const getContext = async (scope) => ({ ...(await client.getContext(scope)), ...(isOlder && { guarded: undefined }) })
  const open = (more) => openBuilder({ ...client, getContext }, { directory, ...more })
  return { wallet, client, open }
}

async function mostThatItCosts(review) {
  const { gas, maxFeePerGas } = await chain.publicClient.getTransaction({ hash: hashOf(review) })
  return gas * maxFeePerGas
}

test('built actions run guarded, and a transfer stays plain', async () => {
  const { wallet, client, open } = await building({ isOlder: true })
  expect(await client.getContext()).toMatchObject({ guarded: true })
  for (const [intent, calls] of [
    [swap, 2],
    [callOf('buy'), 1],
    [payment, undefined],
  ]) {
    const review = await wallet.carryOut(client.submit(await (await open()).buildAction(intent, fresh())))
    expect(review.state).toBe('reconciled')
    expect((await guardedSteps(chain, hashOf(review)))?.calls.length).toBe(calls)
  }
  expect(await verifyTexts(await wallet.journal())).toMatchObject({ transactions: 4 })
})

test.each([true, false])("a proposal's default max_fee covers the guard's gas (older builder: %s)", async (isOlder) => {
  const { wallet, client, open } = await building({ isOlder })
  for (const intent of [swap, callOf('stake')]) {
    const built = await (await open()).buildProposal(intent, fresh())
    await client.propose(built)
    const { id } = (await wallet.all('proposals')).find(({ hash }) => hash === built.proposal_hash)
    await wallet.owner('inbox.open', { ids: [id] })
    const card = await wallet.nextCard()
    await wallet.approve(card)
    const review = await settled(wallet, card.id)
    expect(review.state).toBe('reconciled')
    expect(await guardedSteps(chain, hashOf(review))).toBeDefined()
    // A proposal may wait for days, so a builder that knows of the guard leaves room for fees to rise.
    expect((await mostThatItCosts(review)) * (isOlder ? 1n : 2n)).toBeLessThanOrEqual(BigInt(built.proposal.max_fee))
  }
  expect(await verifyTexts(await wallet.journal())).toMatchObject({ proposals: 2, transactions: 3 })
})

test("limits, max_fee and the policy service all count the guard's fee", async () => {
  const inputs = []
  const service = await serve(async (request, response) => {
    inputs.push((await json(request)).input)
    response.end('{"result":{"allow":true}}')
  })
  onTestFinished(() => service.stop())
  const { wallet, client, open } = await building()
  const setPolicy = (sites) =>
    wallet.owner('policy.tighten', { policy: { version: 1, sites, service: { url: service.url } } })
  const submitted = async (pin) => client.submit(await (await open({ pin })).buildAction(callOf('buy'), fresh()))
  await setPolicy({})
  const review = await wallet.carryOut(submitted())
  const fee = await mostThatItCosts(review)
  expect(inputs.at(-1)).toMatchObject({
    max_fee: `${fee}`,
    spending: expect.arrayContaining([{ asset: 'native', amount: `${fee}` }]),
  })

  const {
    calls: [{ gas_limit }],
    max_fee_per_gas,
  } = review.subject.action
  const twiceUnguarded = { chain_id: chain.id, amount: `${2n * BigInt(gas_limit) * max_fee_per_gas}` }
  const limits = [
    { chain_id: chain.id, asset: 'native', per_action: twiceUnguarded.amount },
    { chain_id: chain.id, asset: `erc20:${chain.addresses.usdc}`, per_action: `${ether(1)}` },
  ]
  await setPolicy({ limits })
  await expect(wallet.cardOf(submitted())).rejects.toMatchObject(deniedBy('limits'))
  await setPolicy({ limits, max_fee: [twiceUnguarded] })
  await expect(wallet.cardOf(submitted())).rejects.toMatchObject(deniedBy('max_fee'))
})

test('the context is given while the RPC is down, and nothing is signed unguarded under it', async () => {
  const rpc = await startProxy(chain.url)
  onTestFinished(() => rpc.stop())
  const { wallet, client, open } = await building({ rpcUrls: [rpc.url] })
  rpc.down()
  const built = await (await open({ rpcUrls: [chain.url] })).buildAction(swap, fresh())
  rpc.up()
  await expect(wallet.cardOf(client.submit(built))).rejects.toMatchObject({ reason: 'POLICY_CHANGED' })
  const review = await wallet.carryOut(client.submit(await (await open()).buildAction(swap, fresh())))
  expect(await guardedSteps(chain, hashOf(review))).toBeDefined()
})

test('a flood of requests for the context waits behind a review', async () => {
  const rpc = await startProxy(chain.url)
  onTestFinished(() => rpc.stop())
  const { wallet, client } = await building({ rpcUrls: [rpc.url] })
  const [released, isFull] = [Promise.withResolvers(), Promise.withResolvers()]
  let held = 0
  rpc.guard(() => {
    if (++held === 4) isFull.resolve()
    return released.promise
  })
  const flood = Array.from({ length: 30 }, () => client.getContext())
  await isFull.promise
  await client.request('eth_accounts')
  expect(held, "posts in flight, which requesters' reads share").toBe(4)
  rpc.clear()
  expect((await wallet.look(wallet.dapp.send(chain.pay()))).title).toMatch(/^Send/)
  released.resolve()
  await Promise.all(flood)
})

test("two builders on one pin give the same bytes, although the chain's clock was moved", async () => {
  await chain.rpc('evm_increaseTime', [100])
  await chain.mine()
  const { wallet, open } = await building()
  const [first, options] = [await open(), fresh()]
  wallet.moveClock(2)
  const second = await open({ pin: first.pin })
  expect(await second.buildAction(swap, options)).toEqual(await first.buildAction(swap, options))
})
