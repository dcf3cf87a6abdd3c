import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { refused } from '../support/actions.js'
import { startChain } from '../support/chain.js'
import { hostedWallet } from '../support/hosted.js'
import { startProxy } from '../support/proxy.js'
import { failRequests } from './full-disk.js'

// The database fails while an approved review is on its way to the key.

let chain
beforeAll(async () => {
  chain = await startChain()
})
afterAll(() => chain.stop())

const requests = {
  payment: (dapp) => dapp.send(chain.pay()),
  message: (dapp) => dapp.request('personal_sign', ['Hello', chain.accounts[0]]),
}

/** The policy's service is the last that is asked before an approval is consumed. `stage.meanwhile` runs then. */
async function reviewing(request) {
  const [wallet, service] = await Promise.all([hostedWallet(chain), startProxy(chain.url)])
  onTestFinished(() => Promise.all([wallet.close(), service.stop()]))
  const stage = { wallet }
  service.guard(async () => {
    await stage.meanwhile?.()
    return { body: { result: { allow: true } } }
  })
  await wallet.owner('policy.tighten', { policy: { version: 1, service: { url: service.url } } })
  return Object.assign(stage, { outcome: request(wallet.dapp), card: await wallet.nextCard() })
}

const eventsOf = async (wallet, id) =>
  (await wallet.journalRows())
    .map(({ line }) => JSON.parse(line))
    .filter(({ review }) => review === id)
    .map(({ event, state }) => state ?? event)

test.for(Object.keys(requests))('a %s that its requester was told is refused is not signed', async (kind) => {
  const stage = await reviewing(requests[kind])
  const { wallet, card, outcome } = stage
  stage.meanwhile = async () => {
    wallet.machine.onTransaction = (transaction) => transaction.mode === 'readwrite' && failRequests(transaction)
    await wallet.owner('queue.reject', { id: card.id })
    await wallet.until(async () => (await wallet.owner('queue.view'))?.id !== card.id)
    await Promise.allSettled([outcome])
    wallet.machine.onTransaction = undefined
  }
  await wallet.approve(card)
  await expect(outcome).rejects.toMatchObject(refused('JOURNAL_UNAVAILABLE'))
  // The next change gives the worker cause to journal the ending.
  await wallet.owner('settings.setAutoLock', { minutes: 60 })
  await expect.poll(async () => (await eventsOf(wallet, card.id)).slice(-2)).toEqual(['approved', 'blocked'])
})

test('a payment whose signature could not be stored is never taken for mined', async () => {
  const stage = await reviewing(requests.payment)
  const { wallet, card, outcome } = stage
  stage.meanwhile = () => {
    // The first consumes the approval, and the second stores the signature.
    let strictWrites = 0
    wallet.machine.onTransaction = (transaction) =>
      transaction.durability === 'strict' && ++strictWrites === 2 && failRequests(transaction)
  }
  await wallet.approve(card)
  await expect(outcome).rejects.toMatchObject({ code: -32000, data: { reason: 'DROPPED', transaction_hashes: [] } })

  // The tracker looks at the first payment in the passes that follow the second to its end.
  stage.meanwhile = undefined
  const second = requests.payment(wallet.dapp)
  const next = await wallet.nextCard()
  await Promise.all([wallet.approve(next), second])
  await expect.poll(() => eventsOf(wallet, next.id), { timeout: 15_000 }).toContain('reconciled')
  expect((await eventsOf(wallet, card.id)).slice(-2)).toEqual(['signed', 'failed'])
})

const failing = (mode) => (transaction) => transaction.mode === mode && failRequests(transaction)

async function opened() {
  const wallet = await hostedWallet(chain)
  onTestFinished(() => wallet.close())
  return wallet
}

test('an approval that was consumed just before the worker stopped is signed with no RPC to ask', async () => {
  const stage = await reviewing(requests.payment)
  const { wallet, card, outcome } = stage
  const { promise: stopped, resolve } = Promise.withResolvers()
  stage.meanwhile = () => {
    let strictWrites = 0
    wallet.machine.onTransaction = ({ durability }) => {
      if (durability !== 'strict' || ++strictWrites !== 2) return
      wallet.machine.onFetch = () => Promise.reject(new TypeError('Failed to fetch'))
      resolve(wallet.stopWorker())
    }
  }
  await Promise.allSettled([wallet.approve(card), stopped])
  await expect.poll(() => eventsOf(wallet, card.id)).toContain('stored')
  wallet.machine.onFetch = undefined
  expect((await chain.receipt(await outcome)).status).toBe('success')
})

test('with a full disk, an action that is submitted again gets its transaction, and no refusal', async () => {
  const wallet = await opened()
  const bound = await wallet.dapp.prepare([chain.pay()])
  const first = wallet.dapp.submit(bound)
  await wallet.approve(await wallet.nextCard())
  const sent = await first
  wallet.machine.onTransaction = failing('readwrite')
  expect(await wallet.dapp.submit(bound)).toEqual(sent)
  expect(await wallet.owner('refusals.list', { requester: wallet.dapp.origin })).toEqual([])
})

test('with a full disk, a request that the relay repeats after a stop still waits for its card', async () => {
  const wallet = await opened()
  const outcome = requests.message(wallet.dapp)
  const card = await wallet.nextCard()
  const repeated = new Promise((resolve) => {
    wallet.machine.onTransaction = (transaction) =>
      transaction.mode === 'readwrite' && resolve(failRequests(transaction))
  })
  await Promise.all([wallet.stopWorker(), repeated])
  wallet.machine.onTransaction = undefined
  await wallet.approve(card)
  expect(await outcome).toMatch(/^0x[0-9a-f]{130}$/)
})

test('a failed read gives a requester no error while its card is still open', async () => {
  const wallet = await opened()
  const outcome = requests.payment(wallet.dapp)
  const card = await wallet.nextCard()
  wallet.machine.onTransaction = failing('readonly')
  // Any change has the waiting request look at its review again.
  await wallet.owner('settings.setAutoLock', { minutes: 60 })
  wallet.machine.onTransaction = undefined
  await wallet.approve(card)
  expect((await chain.receipt(await outcome)).status).toBe('success')
})

test('calls whose rejection could not be stored are not said to be pending', async () => {
  const wallet = await opened()
  const { to, value } = chain.pay()
  const outcome = wallet.dapp.request('wallet_sendCalls', [{ id: 'rent', calls: [{ to, value }] }])
  const card = await wallet.nextCard()
  wallet.machine.onTransaction = failing('readwrite')
  await wallet.owner('queue.reject', { id: card.id })
  await expect(outcome).rejects.toMatchObject(refused('JOURNAL_UNAVAILABLE'))
  expect(await wallet.dapp.request('wallet_getCallsStatus', ['rent'])).toMatchObject({ status: 400 })
})
