import { formatEther, keccak256, parseTransaction, serializeTransaction, stringToHex, toHex } from 'viem'
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest'
import { refused } from '../support/actions.js'
import { ether, usdc } from '../support/calls.js'
import { startChain } from '../support/chain.js'
import { countersign } from '../support/command.js'
import { deliver, nextOnDevice, signOn, softDevice } from '../support/device.js'
import { deviceWallet } from '../support/device-wallet.js'
import { softPasskey } from '../support/soft-passkey.js'
import { linesOf } from '../support/taught.js'

// What can go wrong between an approval and a device's signature. mutate.js relies on these.

let chain
let snapshot

beforeAll(async () => {
  chain = await startChain()
  snapshot = await chain.rpc('evm_snapshot')
})
afterEach(async () => {
  await chain.rpc('evm_revert', [snapshot])
  snapshot = await chain.rpc('evm_snapshot')
})
afterAll(() => chain.stop())

const patiently = { timeout: 15_000 }
const pay = (wallet, amount) => wallet.dapp.send(wallet.own(chain.pay({ amount })))
const signText = (wallet) => wallet.dapp.request('personal_sign', [stringToHex('Hello'), wallet.device.address])
const limits = { limits: [{ chain_id: 31337, asset: 'native', per_day: `${ether(1.5)}` }] }

async function expectNothingSigned(wallet) {
  expect(await chain.sent()).toEqual([])
  expect(await wallet.all('spending')).toEqual([])
  await expect.poll(() => wallet.machine.session.get('handovers') ?? {}, patiently).toEqual({})
  expect(countersign(['verify', '-'], await wallet.journal())).toMatchObject({ status: 0 })
}

describe('a wrong signature is refused, and the right one is then taken', () => {
  const order = 0xfffffffffffffffffffffffffffffffebaaedce6af48a03bbfd25e8cd0364141n
  const notOurs = "not this account's signature"
  test.for([
    [
      'of another payload',
      notOurs,
      ({ device }, { step }) =>
        device.sign({ ...step, unsigned: serializeTransaction({ ...parseTransaction(step.unsigned), value: 1n }) }),
    ],
    ['by another key', notOurs, (_, { step }) => softDevice({ index: 1 }).sign(step)],
    [
      'with a high s',
      notOurs,
      async ({ device }, { step }) => {
        const signature = await device.sign(step)
        return `${signature.slice(0, 66)}${toHex(order - BigInt(`0x${signature.slice(66, 130)}`), { size: 32 }).slice(2)}1b`
      },
    ],
    ['of zeros', notOurs, () => `0x${'00'.repeat(65)}`],
    ['cut short', notOurs, () => '0x1234'],
  ])('%s', async ([, cause, forge]) => {
    const wallet = await deviceWallet(chain)
    const { asked, outcome } = await wallet.handOver(pay(wallet))
    await expect(deliver(wallet, asked, await forge(wallet, asked))).rejects.toThrow(cause)
    expect(await chain.sent()).toEqual([])
    await signOn(wallet, wallet.device)
    expect([await outcome]).toEqual(await chain.sent())
  })

  test('for an earlier request, although that had the same payload', async () => {
    const wallet = await deviceWallet(chain)
    const first = await wallet.handOver(signText(wallet))
    const signature = await wallet.device.sign(first.asked.step)
    await wallet.owner('queue.reject', { id: first.card.id })
    await expect(first.outcome).rejects.toMatchObject({ code: 4001 })
    await expect(deliver(wallet, first.asked, signature)).rejects.toThrow('no longer waits')

    const { asked, outcome } = await wallet.handOver(signText(wallet))
    await expect(deliver(wallet, { ...asked, request: first.asked.request }, signature)).rejects.toThrow('earlier')
    await deliver(wallet, asked, signature)
    expect(await outcome).toBe(signature)
  })
})

test('nothing is handed over, and no signature is taken, before the owner approves', async () => {
  const wallet = await deviceWallet(chain)
  const card = await wallet.cardOf(signText(wallet))
  expect((await wallet.owner('queue.view')).screen.device).toBeUndefined()
  const signature = await wallet.device.sign({ kind: 'text', bytes: stringToHex('Hello') })
  await expect(deliver(wallet, { id: card.id, request: '' }, signature)).rejects.toThrow('no longer waits')
  expect(await wallet.reviewOf(card)).toMatchObject({ state: 'in_review' })
})

test('a request that fails its last checks never reaches the device', async () => {
  const wallet = await deviceWallet(chain, { rules: limits })
  const card = await wallet.cardOf(pay(wallet))
  wallet.machine.onFetch = async (body, forward) => {
    if ([body].flat().some(({ method }) => method === 'eth_simulateV1')) {
      const [site] = await wallet.all('sites')
      await wallet.put('sites', { ...site, accounts: [] })
    }
    return forward()
  }
  await wallet.approve(card)
  expect(await wallet.reviewOf(card)).toMatchObject({ refusal: { reason: 'CANCELLED' } })
  expect(await wallet.journal()).not.toContain('handed_over')
})

describe('what changes while the device signs stops its signature', () => {
  const alter = async (wallet, key, change) => wallet.put('records', change((await wallet.all('records', key))[0]), key)
  test.for([
    ['the time', 'EXPIRED', (wallet) => Object.assign(wallet.machine, { offsetMs: 601_000 })],
    [
      'the policy',
      'POLICY_CHANGED',
      (wallet) => alter(wallet, 'revisions', (record) => ({ ...record, all: { count: 99, tag: 'other' } })),
    ],
    ['the nonce', 'NONCE_CHANGED', ({ device }) => chain.rpc('anvil_setNonce', [device.address, '0x5'])],
    [
      'the price',
      'STATE_CHANGED',
      async () => chain.send(await chain.swapEth({ amountIn: ether(200), slippageBps: 5000 })),
    ],
  ])('%s', async ([, reason, change]) => {
    const wallet = await deviceWallet(chain)
    const swap = await chain.swapEth({ to: wallet.device.address, deadline: 2n ** 40n })
    const { card, asked } = await wallet.handOver(wallet.dapp.send(wallet.own(swap)))
    await change(wallet)
    await chain.mine()
    // The scheduler may notice first, and the signature is then turned away.
    await Promise.allSettled([deliver(wallet, asked, await wallet.device.sign(asked.step))])
    await expect.poll(() => wallet.reviewOf(card), patiently).toMatchObject({ refusal: { reason }, retry: 'offered' })
    await expectNothingSigned(wallet)
  })

  test('a message expires by itself, and its late signature is never given out', async () => {
    const wallet = await deviceWallet(chain)
    const { card, asked, outcome } = await wallet.handOver(signText(wallet))
    wallet.moveClock(601)
    await wallet.until(async () => (await wallet.owner('queue.view')).screen.status === 'stale')
    await expect(deliver(wallet, asked, await wallet.device.sign(asked.step))).rejects.toThrow('no longer waits')
    await wallet.owner('queue.reject', { id: card.id })
    await expect(outcome).rejects.toMatchObject({ code: 4001 })
    await expectNothingSigned(wallet)
  })

  test('a kept signature is swapped for another, and none of the batch is sent', async () => {
    const wallet = await deviceWallet(chain)
    const bound = await wallet.dapp.prepare([chain.pay(), chain.pay()], { account: wallet.device.address })
    const { asked, outcome } = await wallet.handOver(wallet.dapp.submit(bound))
    await deliver(wallet, asked, await wallet.device.sign(asked.step))
    const second = await nextOnDevice(wallet)
    const other = await wallet.device.sign({ kind: 'text', bytes: '0x' })
    const held = wallet.machine.session.get('handovers')
    wallet.machine.session.set('handovers', { [asked.id]: { ...held[asked.id], signatures: [other] } })
    await wallet.stopWorker()
    await deliver(wallet, second, await wallet.device.sign(second.step))
    await expect(outcome).rejects.toMatchObject({ data: { reason: 'DROPPED' } })
    expect((await wallet.reviewOf(asked)).delivery.transactions).toEqual([])
  })
})

test('a declined, an abandoned and an expired signature count against no limit, and a given one does', async () => {
  const wallet = await deviceWallet(chain, { rules: limits })
  const declined = await wallet.handOver(pay(wallet))
  await wallet.owner('queue.reject', { id: declined.card.id })
  await expect(declined.outcome).rejects.toMatchObject({ code: 4001 })

  const abandoned = await wallet.handOver(pay(wallet))
  await wallet.closeWindow()
  await expect(abandoned.outcome).rejects.toMatchObject({ code: 4001 })

  const expired = await wallet.handOver(pay(wallet))
  wallet.moveClock(601)
  await wallet.until(async () => (await wallet.owner('queue.view')).screen.status === 'stale')
  await expectNothingSigned(wallet)

  await wallet.owner('review.again', { id: expired.card.id })
  await wallet.approve(await wallet.nextCard())
  await signOn(wallet, wallet.device)
  expect([await expired.outcome]).toEqual(await chain.sent())
  await expect(pay(wallet)).rejects.toMatchObject(refused('POLICY_DENIED', { rule: 'limits' }))
})

test('closing the window ends a request that is with a device, even if another is in front', async () => {
  const wallet = await deviceWallet(chain)
  const { outcome } = await wallet.handOver(pay(wallet))
  const other = signText(wallet)
  const [, id] = await wallet.until(async () => {
    const { waiting } = await wallet.owner('queue.view')
    return waiting.length === 2 && waiting
  })
  await wallet.owner('queue.show', { id })
  await wallet.nextCard()
  await wallet.closeWindow()
  for (const each of [outcome, other]) await expect(each).rejects.toMatchObject({ code: 4001 })
  await expectNothingSigned(wallet)
})

test('what a device signed before the browser restarted is still taken', async () => {
  const wallet = await deviceWallet(chain)
  const { asked } = await wallet.handOver(pay(wallet))
  const { gas, maxFeePerGas } = parseTransaction(asked.step.unsigned)
  expect(linesOf({ rows: asked.fields })).toEqual([
    `To: ${chain.accounts[1]}`,
    'Amount: 1 ETH',
    `Max fees: ${formatEther(gas * maxFeePerGas)} ETH`,
  ])
  await wallet.reload({ restartsBrowser: true })
  expect(await nextOnDevice(wallet)).toEqual(asked)
  await deliver(wallet, asked, await wallet.device.sign(asked.step))
  await expect.poll(() => chain.sent(), patiently).toHaveLength(1)
})

describe('a worker that is stopped', () => {
  test('between the steps of a batch keeps each signature and its request, and sends once', async () => {
    const wallet = await deviceWallet(chain)
    const swap = await chain.swap({ to: wallet.device.address, amountIn: usdc(1000) })
    const bound = await wallet.dapp.prepare([chain.approve(), swap], { account: wallet.device.address })
    const { card, asked, outcome } = await wallet.handOver(wallet.dapp.submit(bound))
    await wallet.stopWorker()
    expect(await nextOnDevice(wallet)).toEqual(asked)
    await deliver(wallet, asked, await wallet.device.sign(asked.step))
    await wallet.stopWorker()
    const second = await nextOnDevice(wallet)
    expect(second).toMatchObject({ index: 1, steps: 2 })
    expect(await chain.sent()).toEqual([])

    const signature = await wallet.device.sign(second.step)
    const twice = await Promise.allSettled([deliver(wallet, second, signature), deliver(wallet, second, signature)])
    expect(twice.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected'])
    await outcome
    await expect.poll(() => wallet.reviewOf(card), patiently).toMatchObject({ state: 'reconciled' })
    expect(await chain.sent()).toHaveLength(2)
    expect((await wallet.journal()).match(/handed_over/g)).toHaveLength(1)
    expect(countersign(['verify', '-'], await wallet.journal())).toMatchObject({ status: 0 })
  })

  test('during the checks that follow the last signature needs nothing more from the device', async () => {
    const wallet = await deviceWallet(chain)
    const { asked, outcome } = await wallet.handOver(pay(wallet))
    wallet.machine.onFetch = () => {
      wallet.machine.onFetch = undefined
      void wallet.stopWorker()
      return new Promise(() => undefined)
    }
    await expect(deliver(wallet, asked, await wallet.device.sign(asked.step))).rejects.toThrow('stopped')
    expect([await outcome]).toEqual(await chain.sent())
  })

  test('after a passkey has approved does not ask for it again, and no device gets a request without it', async () => {
    const wallet = await deviceWallet(chain, { rules: { require_passkey: true } })
    const passkey = softPasskey()
    await passkey.enrol(wallet)
    const card = await wallet.cardOf(pay(wallet))
    await expect(wallet.approve(card)).rejects.toThrow('passkey')
    await wallet.approve(card, [passkey.answer(card.reviewHash)])
    await nextOnDevice(wallet)
    await wallet.stopWorker()
    await signOn(wallet, wallet.device)
    expect([await card.outcome]).toEqual(await chain.sent())
  })
})

test('the signature of a message reaches no disk', async () => {
  const wallet = await deviceWallet(chain)
  const { asked, outcome } = await wallet.handOver(signText(wallet))
  await signOn(wallet, wallet.device)
  const signature = await outcome
  expect(signature).toBe(await wallet.device.sign(asked.step))
  const stored = JSON.stringify([await wallet.all('reviews'), await wallet.journal()], (_, value) =>
    typeof value === 'bigint' ? `${value}` : value,
  )
  expect(stored).toContain(keccak256(signature))
  expect(stored).not.toContain(signature.slice(2, 66))
})

test('a watched account cannot be approved, even if its stored card is altered', async () => {
  const wallet = await deviceWallet(chain)
  const watched = chain.accounts[3]
  await wallet.owner('accounts.watch', { text: watched })
  await wallet.owner('sites.connect', { origin: wallet.dapp.origin, accounts: [watched] })
  const card = await wallet.cardOf(wallet.dapp.send({ ...chain.pay(), from: watched }))
  await expect(wallet.approve(card)).rejects.toThrow('watch-only')
  const row = await wallet.reviewOf(card)
  expect(row.state).toBe('in_review')

  await wallet.put('reviews', { ...row, card: { ...row.card, signer: undefined } })
  await wallet.approve(card)
  await expect(card.outcome).rejects.toMatchObject(refused('APPROVAL_MISMATCH'))
  await expectNothingSigned(wallet)
})
