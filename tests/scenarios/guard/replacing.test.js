import { createWalletClient, http, maxUint256, parseTransaction, toHex } from 'viem'
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { ether, usdc } from '../../support/calls.js'
import { delegateIn, guardedSteps, guardedWallet, settled, startGuardedChain } from '../../support/guard.js'
import { startProxy } from '../../support/proxy.js'
import { passTime } from '../../support/stuck.js'
import { linesOf, taughtWallet } from '../../support/taught.js'

let chain
let account

beforeAll(async () => {
  chain = await startGuardedChain()
  account = chain.accounts[0]
})
afterEach(async () => {
  await chain.rpc('anvil_dropAllTransactions')
  await chain.setAutomine(true)
})
afterAll(() => chain.stop())

const forever = 2n ** 40n
const batch = async () => [chain.approve(), await chain.swap({ deadline: forever })]
const nonceNow = () => chain.publicClient.getTransactionCount({ address: account })
const isDelegated = async () => (await chain.publicClient.getCode({ address: account })) !== undefined
const isGuardOn = async (wallet) => (await wallet.all('records', 'guards'))[0]?.guarded.length === 1
const hashOf = ({ delivery }) => delivery.transactions[0].hash
const itemOf = async (wallet, { id }) =>
  (await wallet.owner('activity.list', { account })).items.find((item) => item.id === id)

/** Approves the card of what was asked for, and gives its review once the pool holds it. */
async function pending(wallet, ask) {
  await chain.setAutomine(false)
  const asked = ask()
  const card = await wallet.until(async () => {
    const { id, screen } = (await wallet.owner('queue.view')) ?? {}
    const refused = (await wallet.all('reviews')).find(({ state }) => state === 'blocked')
    if (refused) throw new Error(refused.refusal.message)
    return screen?.status === 'open' && { id, ...screen.card }
  })
  await Promise.all([wallet.approve(card), asked])
  return wallet.until(async () => {
    const [review] = await wallet.all('reviews', card.id)
    return review.delivery?.transactions[0]?.progress === 'accepted' && review
  })
}

const replace = (wallet, how, { id }) => pending(wallet, () => wallet.owner(`activity.${how}`, { id }))

async function mine(wallet, ...reviews) {
  await chain.mine()
  return Promise.all(reviews.map(({ id }) => settled(wallet, id)))
}

/** Someone else trades while the wallet's transaction is kept out of the block. */
async function movePrice(review, amountIn) {
  await chain.rpc('anvil_dropTransaction', [hashOf(review)])
  const swap = await chain.swapEth({ amountIn, amountOutMin: 0n, deadline: forever })
  await chain.rpc('eth_sendTransaction', [{ ...swap, from: chain.accounts[2], gas: toHex(3e5) }])
  await chain.mine()
  await chain.rpc('eth_sendRawTransaction', [review.delivery.transactions[0].raw]).catch(() => undefined)
}

describe('a guarded transaction', () => {
  test('is sped up whole, with the same checks and a new expiry, and counts as carried out', async () => {
    const wallet = await guardedWallet(chain)
    const calls = await batch()
    const original = await pending(wallet, () => wallet.sendCalls(calls))
    const before = await guardedSteps(chain, hashOf(original))
    await movePrice(original, ether(1))
    wallet.moveClock(301)
    expect(await itemOf(wallet, original)).toMatchObject({
      isReplaceable: true,
      cause: expect.stringMatching(/can only revert\. Speed it up/),
    })

    const [faster] = await mine(wallet, await replace(wallet, 'speedUp', original), original)
    const after = await guardedSteps(chain, hashOf(faster))
    expect(faster.state).toBe('reconciled')
    expect([after.calls, after.hooks.slice(1)]).toEqual([before.calls, before.hooks.slice(1)])
    expect(faster.subject.action.expires_at).toBeGreaterThan(original.subject.action.expires_at + 300)
    expect((await itemOf(wallet, original)).status).toBe('sped_up')
    expect(await wallet.dapp.request('countersign_getStatus', [original.hash])).toMatchObject({ carried_out: 'yes' })
  })

  test('is not sped up to a worse price than its bounds allow', async () => {
    await chain.send(chain.approve({ amount: maxUint256 }))
    const wallet = await guardedWallet(chain)
    const path = [chain.addresses.weth, chain.addresses.usdc]
    const swap = await chain.swapEth({ amountOutMin: 0n, deadline: forever, path })
    const original = await pending(wallet, () => wallet.dapp.send(swap))
    await movePrice(original, ether(50))
    await expect(replace(wallet, 'speedUp', original)).rejects.toThrow(/no longer keep its bounds.*Cancel it/)
  })

  test.each(['asked for it', 'sees it on the chain'])('is sped up by a site that repeats it as it %s', async (how) => {
    await chain.send(chain.approve({ amount: maxUint256 }))
    const wallet = await guardedWallet(chain)
    const swap = await chain.swap({ amountOutMin: 0n, deadline: forever })
    const original = await pending(wallet, () => wallet.dapp.send(swap))
    const { from, to, input, nonce } = await chain.rpc('eth_getTransactionByHash', [hashOf(original)])
    const repeat = how === 'asked for it' ? swap : { from, to, data: input }
    const faster = await pending(wallet, () => wallet.dapp.send({ ...repeat, nonce }))
    await mine(wallet, faster, original)
    expect(faster.subject.action.receive_min).toEqual(original.subject.action.receive_min)
    expect((await guardedSteps(chain, hashOf(faster))).calls).toHaveLength(1)
    expect((await itemOf(wallet, original)).status).toBe('sped_up')
  })

  test.each(['the owner', 'its site'])('is cancelled by %s, with gas for the code of the account', async (who) => {
    const wallet = await guardedWallet(chain)
    const calls = await batch()
    const original = await pending(wallet, () => wallet.sendCalls(calls))
    const empty = { ...chain.pay({ to: account, amount: 0n }), gas: toHex(21_000), nonce: toHex(await nonceNow()) }
    const cancelling =
      who === 'the owner' ? replace(wallet, 'cancel', original) : pending(wallet, () => wallet.dapp.send(empty))
    const [cancellation] = await mine(wallet, await cancelling, original)
    expect(cancellation.state).toBe('reconciled')
    expect((await chain.receipt(hashOf(cancellation))).gasUsed).toBeGreaterThan(21_000n)
    expect((await itemOf(wallet, original)).status).toBe('cancelled')
  })
})

test('a call of an unguarded batch is sped up as it was, after the guard has come on', async () => {
  await delegateIn(await guardedWallet(chain), chain)
  const wallet = await taughtWallet(chain)
  const calls = (await batch()).map(({ to, data }) => ({ to, data }))
  const send = () => wallet.dapp.request('wallet_sendCalls', [{ version: '2.0.0', chainId: toHex(chain.id), calls }])
  const original = await pending(wallet, send)
  await chain.mine()
  await wallet.until(
    async () => (await wallet.all('reviews', original.id))[0].delivery.transactions[1].progress === 'accepted',
  )
  await wallet.put('records', { version: 1, guarded: [{ chainId: chain.id, account }] }, 'guards')
  const [faster] = await mine(wallet, await replace(wallet, 'speedUp', original), original)
  expect(await chain.publicClient.getTransaction({ hash: hashOf(faster) })).toMatchObject({ input: calls[1].data })
  expect((await itemOf(wallet, original)).status).toBe('sped_up')
})

describe.each([
  ['guard.turnOn', false],
  ['guard.remove', true],
])('%s', (type, wasOn) => {
  async function start() {
    const wallet = await guardedWallet(chain)
    if (!wasOn) await delegateIn(wallet, chain, 'guard.remove')
    const original = await pending(wallet, () => wallet.owner(type, { chainId: chain.id, account }))
    return { wallet, original }
  }

  test('changes the setting when its speed-up is mined', async () => {
    const { wallet, original } = await start()
    await mine(wallet, await replace(wallet, 'speedUp', original), original)
    expect([await isDelegated(), await isGuardOn(wallet)]).toEqual([!wasOn, !wasOn])
    expect((await itemOf(wallet, original)).status).toBe('sped_up')
  })

  test('is cancelled so that nobody can use its public authorisation', async () => {
    const { wallet, original } = await start()
    const cancellation = await replace(wallet, 'cancel', original)
    expect(cancellation.card).toMatchObject({ title: 'Cancel a transaction', warnings: [] })
    expect(linesOf(cancellation.card).join()).toContain('The account and the guard stay as they are.')
    await mine(wallet, cancellation, original)
    expect((await itemOf(wallet, original)).status).toBe('cancelled')

    await chain.setAutomine(true)
    const { authorizationList } = parseTransaction(original.delivery.transactions[0].raw)
    const stranger = createWalletClient({ account: chain.accounts[3], transport: http(chain.url) })
    await chain.receipt(
      await stranger.sendTransaction({ to: chain.accounts[3], authorizationList, gas: 100_000n, chain: null }),
    )
    expect([await isDelegated(), await isGuardOn(wallet)]).toEqual([wasOn, wasOn])
  })

  test('leaves the guard on when a reorg takes its block', async () => {
    const { wallet, original } = await start()
    await mine(wallet, original)
    expect(await isGuardOn(wallet)).toBe(!wasOn)
    await chain.rpc('anvil_reorg', [1, []])
    const isMined = async () => (await wallet.all('reviews', original.id))[0].delivery.transactions[0].receipt
    while (await isMined()) await passTime(wallet, 2)
    expect([await isDelegated(), await isGuardOn(wallet)]).toEqual([wasOn, true])
  })
})

test("another wallet's delegation is never signed again to cancel its removal, and the card says what that leaves", async () => {
  const wallet = await taughtWallet(chain)
  await chain.rpc('anvil_setCode', [account, `0xef0100${chain.accounts[7].slice(2)}`])
  onTestFinished(() => chain.rpc('anvil_setCode', [account, '0x']))
  await chain.mine()
  const original = await pending(wallet, () => wallet.owner('guard.remove', { chainId: chain.id, account }))
  const { card, delivery } = await replace(wallet, 'cancel', original)
  expect(parseTransaction(delivery.transactions[0].raw).authorizationList).toBeUndefined()
  expect(card.warnings.map(({ text }) => text).join()).toContain('Its authorisation is public')
})

test("a pool that holds one transaction of a delegated account, as geth's does, takes all that is sent", async () => {
  const rpc = await startProxy(chain.url)
  onTestFinished(() => rpc.stop())
  const wallet = await guardedWallet(chain, { rpcUrls: [rpc.url] })
  const error = { code: -32000, message: 'in-flight transaction limit reached for delegated accounts' }
  let overfull = 0
  rpc.intercept('eth_sendRawTransaction', async ({ params: [raw] }, forward) =>
    parseTransaction(raw).nonce > (await nonceNow()) && ++overfull ? { error } : forward(),
  )
  const calls = await batch()
  const original = await pending(wallet, () => wallet.sendCalls(calls))
  const faster = await replace(wallet, 'speedUp', original)
  const next = wallet.dapp.send(chain.transfer({ amount: usdc(1) }))
  await mine(wallet, faster, original)

  // A backend that is behind still counts the transaction that was just mined.
  await chain.setAutomine(true)
  rpc.fail('eth_sendRawTransaction', { error, times: 3 })
  expect((await wallet.carryOut(next)).state).toBe('reconciled')
  expect(overfull).toBe(0)
})
