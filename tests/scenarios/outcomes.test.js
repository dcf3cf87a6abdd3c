import { toHex } from 'viem'
import { describe, expect, test } from 'vitest'
import { ether, usdc } from '../support/calls.js'
import { eventually, outbidding, stageWallets } from './stage.js'

const stage = stageWallets()
const wentThrough = 'Too late: it went through'

async function submitted({ dapp, approveNext }, calls, fields) {
  const bound = await dapp.prepare(calls, fields)
  dapp.submit(bound)
  return { ...(await approveNext()), status: () => dapp.status(bound.review_hash) }
}

/** Has the node mine `winner`, whatever it holds at that nonce. */
async function mineInstead({ chain }, winner) {
  await chain.rpc('anvil_dropAllTransactions')
  await chain.rpc('eth_sendRawTransaction', [winner.raw])
  await chain.mine()
}

async function replace({ owner, approveNext }, how, { id }) {
  await owner(`activity.${how}`, { id })
  return approveNext()
}

describe('a chain that is removed', () => {
  const setChain = ({ owner, rpc }, id) =>
    owner('chains.replace', { chains: [{ id, name: 'Anvil', rpcUrls: [rpc.url] }] })

  test('leaves its pending send unfollowed, and confirmed once the chain is back', async () => {
    const on = await stage()
    await on.pending()
    await setChain(on, 5)
    await eventually(on.activity).toMatchObject([{ status: 'unfollowed', isReplaceable: false }])
    await on.chain.mine()
    await on.wallet.stopWorker()
    await setChain(on, 1)
    await eventually(on.statuses).toEqual(['confirmed'])
  })

  test('can have its send sped up once it is back, and sends no more of a batch', async () => {
    const on = await stage()
    const batch = await submitted(on, [on.chain.pay(), on.chain.pay()])
    await setChain(on, 5)
    await eventually(on.statuses).toEqual(['unfollowed'])
    await setChain(on, 1)
    await eventually(on.activity).toMatchObject([{ status: 'pending', isReplaceable: true }])
    await on.owner('activity.speedUp', { id: batch.id })
    await on.owner('queue.reject', { id: (await on.wallet.nextCard()).id })
    await on.chain.mine()
    await eventually(on.statuses).toEqual(['partial'])
    expect(await on.chain.sent()).toEqual([batch.hash])
  })
})

describe('a replaced send says whether the payee was paid', () => {
  test.for([
    ['speedUp', 'sped_up', 'speed_up', 'yes'],
    ['cancel', 'cancelled', 'cancel', 'no'],
  ])('after %s', async ([how, status, kind, carried_out]) => {
    const on = await stage()
    const original = await submitted(on, on.chain.pay())
    const { hash } = await replace(on, how, original)
    await on.chain.mine()
    await eventually(on.statuses).toEqual(['confirmed', status])
    expect(await original.status()).toMatchObject({ carried_out, replaced_by: { kind, transaction_hash: hash } })
    expect([await on.notices(), await on.notices('owner')]).toEqual([[], []])
  })

  test.for([
    [1, 'sped_up', 'yes', []],
    [2, 'replaced', 'no', ['Another transaction took its place']],
  ])('after another wallet sent %s ETH in place of 1', async ([amount, status, carried_out, titles]) => {
    const on = await stage()
    const { chain } = on
    const original = await submitted(on, chain.pay())
    on.rpc.down()
    await chain.rpc('anvil_dropAllTransactions')
    await chain.mine(3)
    const hash = await chain.rpc('eth_sendTransaction', [{ ...chain.pay({ amount: ether(amount) }), ...outbidding }])
    await chain.mine(9)
    on.rpc.up()
    await eventually(on.statuses).toEqual([status])
    expect(await original.status()).toMatchObject({ carried_out, replaced_by: { transaction_hash: hash } })
    await eventually(async () => (await on.notices()).map(({ title }) => title)).toEqual(titles)
  })

  test('or that it cannot tell', async () => {
    const on = await stage()
    const original = await submitted(on, on.chain.pay())
    on.rpc.fail(({ method, params }) => method === 'eth_getBlockByNumber' && params[1])
    await on.chain.rpc('eth_sendTransaction', [{ ...on.chain.pay(), ...outbidding, nonce: '0x1' }])
    await on.chain.mine()
    await eventually(on.statuses).toEqual(['unknown'])
    expect(await original.status()).toMatchObject({ reason: 'REPLACED', carried_out: 'unknown' })
  })

  test('when the last call of a batch was sped up', async () => {
    const on = await stage()
    const batch = await submitted(on, [on.chain.pay(), on.chain.transfer()])
    await on.chain.mine()
    await eventually(async () => (await on.wallet.all('reviews', batch.id))[0].delivery.transactions[1].progress).toBe(
      'accepted',
    )
    await replace(on, 'speedUp', batch)
    await on.chain.mine()
    await eventually(on.statuses).toEqual(['confirmed', 'sped_up'])
    expect(await batch.status()).toMatchObject({ carried_out: 'yes' })
  })

  test('when its Cancel was turned down, and it was then sped up', async () => {
    const on = await stage()
    const original = await on.pending()
    const mend = on.rpc.fail('eth_sendRawTransaction', { error: { code: -32000, message: 'underpriced' } })
    await on.owner('activity.cancel', { id: original.id })
    await on.wallet.approve(await on.wallet.nextCard())
    await eventually(on.statuses).toEqual(['dropped', 'pending'])
    mend()
    await replace(on, 'speedUp', original)
    await on.chain.mine()
    await eventually(on.statuses).toEqual(['confirmed', 'too_late', 'sped_up'])
  })

  test('when the original beats its speed-up', async () => {
    const on = await stage()
    const original = await on.pending()
    await replace(on, 'speedUp', original)
    await mineInstead(on, original)
    await eventually(on.statuses).toEqual(['not_needed', 'confirmed'])
  })
})

describe('a Cancel that loses the race is told that the payment went through', () => {
  const expectTooLate = async (on, { hash }) =>
    eventually(() => on.notices('owner')).toMatchObject([{ title: wentThrough, cause: expect.stringContaining(hash) }])

  test('before it is asked for', async () => {
    const on = await stage()
    const { id } = await on.pending()
    await on.chain.mine()
    await expect(on.owner('activity.cancel', { id })).rejects.toThrow(wentThrough)
  })

  test.for(['cancel', 'speedUp'])('while the card of %s is open', async (how) => {
    const on = await stage()
    const original = await on.pending()
    await on.owner(`activity.${how}`, { id: original.id })
    await on.wallet.nextCard()
    await on.chain.mine()
    await expectTooLate(on, original)
    expect(await on.view()).toBeNull()
  })

  test('as it is approved', async () => {
    const on = await stage()
    const original = await on.pending()
    await on.owner('activity.cancel', { id: original.id })
    const card = await on.wallet.nextCard()
    const held = on.rpc.hold('eth_getBlockByNumber')
    const approving = on.wallet.approve(card)
    await on.chain.mine()
    held.release()
    await approving
    await expectTooLate(on, original)
  })

  test('after it was sent', async () => {
    const on = await stage()
    const original = await on.pending()
    await replace(on, 'cancel', original)
    await mineInstead(on, original)
    await expectTooLate(on, original)
    await eventually(on.statuses).toEqual(['too_late', 'confirmed'])
  })

  test('to an earlier speed-up', async () => {
    const on = await stage()
    const original = await on.pending()
    const faster = await replace(on, 'speedUp', original)
    await replace(on, 'cancel', original)
    await mineInstead(on, faster)
    await expectTooLate(on, faster)
    await eventually(on.statuses).toEqual(['too_late', 'confirmed', 'sped_up'])
  })
})

describe('the owner gets a notice', () => {
  test.for([false, true])('of a swap that reverts when mined (sped up: %s)', async (isSpedUp) => {
    const on = await stage()
    const { chain } = on
    const swap = await on.pending(await chain.swap())
    if (isSpedUp) await replace(on, 'speedUp', swap)
    await chain.rpc('evm_increaseTime', [3600])
    await chain.mine()
    const notice = { reason: 'REVERTED', title: 'This was mined, and reverted' }
    await eventually(() => on.notices(isSpedUp ? 'owner' : undefined)).toMatchObject([notice])
    await eventually(on.statuses).toEqual(isSpedUp ? ['reverted', 'reverted'] : ['reverted'])
  })

  test('of a dropped send, and again when it is mined after all', async () => {
    const on = await stage()
    const sent = await on.pending()
    on.wallet.moveClock(301)
    await on.chain.rpc('anvil_dropAllTransactions')
    await eventually(on.notices).toMatchObject([{ outcome: 'UNSURE', title: 'This was dropped before it was mined' }])
    await mineInstead(on, sent)
    await eventually(async () => (await on.notices())[0].title).toBe('This went through after all')
  })
})

describe('a repeated intent is told what became of it', () => {
  const intent = { intent_id: 'rent' }

  test('while it is pending and once it is paid, by every method', async () => {
    const on = await stage()
    const { chain, dapp } = on
    const call = chain.transfer({ amount: usdc(100_000) })
    const [proposal, bound] = [await on.draft(call, intent), await dapp.prepare(chain.pay(), intent)]
    expect(await dapp.request('countersign_getIntent', ['rent'])).toBeNull()
    const { hash, reviewHash } = await submitted(on, call, intent)
    const signed = (carried_out) => ({ review_hash: reviewHash, carried_out, transaction_hashes: [hash] })
    expect(await dapp.request('countersign_getIntent', ['rent'])).toEqual(signed('pending'))
    await chain.mine()
    await eventually(on.statuses).toEqual(['confirmed'])
    for (const repeat of [() => on.propose(proposal), () => dapp.submit(bound), () => dapp.prepare(call, intent)]) {
      await expect(repeat()).rejects.toMatchObject({
        message: expect.stringContaining(`already carried out, by the transaction ${hash}`),
        data: { outcome: 'BLOCK', reason: 'INTENT_ALREADY_SIGNED', signed: signed('yes') },
      })
    }
    expect((await on.notices())[0]).toMatchObject({ title: 'This was already done' })
  })

  test.for([
    ['speedUp', 'yes'],
    ['cancel', 'no'],
  ])('after %s', async ([how, carried_out]) => {
    const on = await stage()
    const { hash } = await replace(on, how, await submitted(on, on.chain.pay(), intent))
    await on.chain.mine()
    const signed = { carried_out, transaction_hashes: carried_out === 'yes' ? [hash] : [] }
    await eventually(() => on.dapp.request('countersign_getIntent', ['rent'])).toMatchObject(signed)
  })
})

test.for([
  ['ETH', (chain, to) => chain.pay({ to, amount: ether(1.5) }), '1.5'],
  ['USDC', (chain, to) => chain.transfer({ to, amount: usdc(12) }), '12'],
])('Activity has the amount of %s that is sent to oneself', async ([unit, callTo, number]) => {
  const on = await stage()
  await on.pending({ ...callTo(on.chain, on.account), gas: toHex(100_000) })
  expect((await on.activity())[0].flows).toMatchObject([{ value: { number, unit } }])
})

test('Activity says in token units how a payment broke its bounds', async () => {
  const on = await stage()
  const { id } = await on.pending(on.chain.transfer())
  await on.chain.mine()
  const stored = async () => (await on.wallet.all('reviews', id))[0]
  await eventually(stored).toMatchObject({ state: 'reconciled' })
  const difference = `100000000 of erc20:${on.chain.addresses.usdc.toLowerCase()} left`
  await on.wallet.put('reviews', { ...(await stored()), reconciliation: { verdict: 'outside', difference } })
  expect(await on.activity()).toMatchObject([{ status: 'differs', cause: 'Mined outside its bounds: 100 USDC left.' }])
})

test("the owner's own node on loopback is sent a transaction again after a reorg", async () => {
  const on = await stage()
  on.rpc.rewrite('web3_clientVersion', () => 'Geth/v1.16.0')
  const { hash } = await on.pending()
  const snapshot = await on.chain.rpc('evm_snapshot')
  await on.chain.mine()
  await eventually(on.statuses).toEqual(['confirmed'])
  await on.chain.rpc('evm_revert', [snapshot])
  await eventually(on.pooled).toMatchObject([{ hash }])
})
