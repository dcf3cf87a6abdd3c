import { erc20Abi, keccak256 } from 'viem'
import { mnemonicToAccount } from 'viem/accounts'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { usdc } from '../support/calls.js'
import { password, phrase } from '../support/hosted.js'
import { entriesOf } from '../support/journal.js'
import { rebuildChain } from './chain.js'
import { checkJournal, listJournal, openSample, readSample, showCard } from './sample.js'

// write-reviews.js made the sample. Each review has its own site and account, and each call pays 10 of its 100 USDC.

const sample = readSample()
const { reviews } = sample
const soon = { timeout: 20_000 }

/** The reviews that have nothing left to do, and what their sites are told. */
const ended = {
  reconciled: { state: 'reconciled' },
  failed: { state: 'failed', reason: 'REVERTED' },
  blocked: { state: 'blocked', reason: 'HASH_MISMATCH' },
  rejected: { state: 'rejected' },
  expired: { state: 'expired', reason: 'CANCELLED' },
  message: { state: 'signed' },
  permit: { state: 'signed' },
}

/** The reviews that cannot outlive the browser, because the wallet starts locked or no page waits for them. */
const interrupted = {
  approved: { state: 'expired', reason: 'CANCELLED' },
  'signed-unstored': { state: 'failed', reason: 'DROPPED' },
  'message-unstored': { state: 'signed', reason: 'DROPPED' },
  stale: { state: 'expired' },
}

const statusOf = (wallet, { requester, hash }) => wallet.site(requester).status(hash)
const becomes = (wallet, review, status) => expect.poll(() => statusOf(wallet, review), soon).toMatchObject(status)

const callsStatusOf = (wallet) =>
  wallet.site(reviews.batch.requester).request('wallet_getCallsStatus', [sample.batchId])

/** What the journal has gained about a review since the sample was written. */
async function newEntriesOf(wallet, { id }) {
  const [kept, all] = [sample.journal, await wallet.journal()].map(entriesOf)
  return all.slice(kept.length - 1).filter(({ review }) => review === id)
}

async function paidBy({ publicClient }, { account }) {
  const balanceOf = { address: sample.token, abi: erc20Abi, functionName: 'balanceOf', args: [account] }
  return usdc(100) - (await publicClient.readContract(balanceOf))
}

test('the sample has a review in every state', () => {
  const path = 'received bound simulated allowed in_review approved signed submitted confirmed reconciled'
  const states = new Set(Object.values(reviews).map(({ state }) => state))
  expect(states).toEqual(new Set(`${path} blocked expired rejected failed`.split(' ')))
})

test('it opens whole, before any RPC has answered', async () => {
  const wallet = await openSample(sample)
  onTestFinished(wallet.close)
  await wallet.owner('vault.unlock', { password })

  const listed = await listJournal(wallet)
  const rowOf = (rows, { id }) => rows.find(({ review }) => review === id)
  // These need no RPC for their next step, so they may have taken it already.
  const movesAlone = [...Object.keys(interrupted), 'received-unbound', 'signed']
  for (const [name, review] of Object.entries(reviews)) {
    const { seq, at, requester, title, standing } = rowOf(sample.listed, review)
    expect(rowOf(listed, review), name).toMatchObject({ seq, at, requester, title })
    if (movesAlone.includes(name)) continue
    expect(rowOf(listed, review).standing, name).toEqual(standing)
    if (review.requester === 'owner') continue
    expect(await statusOf(wallet, review), name).toMatchObject({ state: review.state, ...ended[name] })
  }
  expect(await wallet.owner('inbox.list')).toMatchObject(sample.inbox)
  expect(await checkJournal(wallet, sample)).toMatchObject({ keepsEntries: true, status: 0 })
})

test('an approved review is signed and mined if the wallet is unlocked before its last checks end', async () => {
  const chain = await rebuildChain(sample.chain)
  onTestFinished(chain.stop)
  await chain.resumeMining()
  const wallet = await openSample(sample)
  onTestFinished(wallet.close)
  await wallet.owner('vault.unlock', { password })
  wallet.connect(chain)
  await becomes(wallet, reviews.approved, { state: 'reconciled' })
  expect(await paidBy(chain, reviews.approved)).toBe(usdc(10))
})

// These tests share one wallet, and run in order.
describe('it carries on', () => {
  let chain
  let wallet

  beforeAll(async () => {
    chain = await rebuildChain(sample.chain)
    wallet = await openSample(sample)
    wallet.connect(chain)
  })

  afterAll(async () => {
    wallet?.close()
    await chain?.stop()
  })

  test.each(Object.entries(interrupted))('%s: it ends with nothing signed', async (name, status) => {
    await becomes(wallet, reviews[name], { ...status, transaction_hashes: [] })
  })

  test('the batch is pending until its second call is mined, and then finishes while locked', async () => {
    expect(await callsStatusOf(wallet)).toMatchObject({ status: 100, receipts: [{ status: '0x1' }] })
    await chain.resumeMining()
    await becomes(wallet, reviews.batch, { state: 'reconciled' })
    const receipts = reviews.batch.transactions.map((transactionHash) => ({ transactionHash, status: '0x1' }))
    expect(await callsStatusOf(wallet)).toMatchObject({ status: 200, receipts })
    expect(await paidBy(chain, reviews.batch)).toBe(usdc(30))
  })

  test.each(['signed', 'submitted', 'confirmed'])('%s: its stored transaction is reconciled', async (name) => {
    await becomes(wallet, reviews[name], { state: 'reconciled', transaction_hashes: reviews[name].transactions })
    expect(await paidBy(chain, reviews[name])).toBe(usdc(10))
  })

  test('after unlocking, the queue holds only the reviews that can still be approved', async () => {
    await wallet.owner('vault.unlock', { password })
    const waiting = ['message-in-review', 'in-review', 'allowed', 'simulated', 'bound', 'received']
    expect((await wallet.owner('queue.view')).waiting).toEqual(waiting.map((name) => reviews[name].id))
  })

  test('a request that the wallet had not bound is cancelled, because its page is gone', async () => {
    const entries = await newEntriesOf(wallet, reviews['received-unbound'])
    expect(entries).toMatchObject([{ from: 'received', state: 'expired', reason: 'CANCELLED' }])
  })

  test.each(['in-review', 'allowed', 'simulated', 'bound', 'received'])(
    '%s: its card is shown under the same hash, approved and mined',
    async (name) => {
      const review = reviews[name]
      const card = await showCard(wallet, review.id)
      expect(card.reviewHash).toBe(review.hash)
      await wallet.approve(card)
      await becomes(wallet, review, { state: 'reconciled' })
      expect(await paidBy(chain, review)).toBe(usdc(10))
      expect((await newEntriesOf(wallet, review)).find(({ from }) => from).from).toBe(review.state)
    },
  )

  test("a message's card is shown under the same hash, and approving it signs that message", async () => {
    const review = reviews['message-in-review']
    const card = await showCard(wallet, review.id)
    expect(card.reviewHash).toBe(review.hash)
    await wallet.approve(card)
    await becomes(wallet, review, { state: 'signed' })
    const signer = mnemonicToAccount(phrase, { addressIndex: chain.accounts.indexOf(review.account) })
    const signature = await signer.signMessage({ message: `Hello from ${review.requester}` })
    const released = { event: 'released', signature_hash: keccak256(signature) }
    await expect.poll(() => newEntriesOf(wallet, review), soon).toContainEqual(expect.objectContaining(released))
  })

  test('the proposal is opened, approved and mined', async () => {
    const [proposal] = sample.inbox
    await wallet.owner('inbox.open', { ids: [proposal.id] })
    await wallet.approve(await wallet.nextCard())
    await becomes(wallet, proposal, { state: 'reconciled' })
    expect(await paidBy(chain, proposal)).toBe(usdc(10))
    expect(await wallet.owner('inbox.list')).toEqual([])
  })

  test('what had ended stays so, nothing else was sent, and the journal verifies', async () => {
    for (const [name, status] of Object.entries(ended)) {
      expect(await statusOf(wallet, reviews[name]), name).toMatchObject(status)
      expect(await newEntriesOf(wallet, reviews[name]), name).toEqual([])
    }
    for (const name of [...Object.keys(interrupted), 'received-unbound', 'blocked', 'rejected', 'expired']) {
      expect(await chain.publicClient.getTransactionCount({ address: reviews[name].account }), name).toBe(0)
    }
    expect(await wallet.owner('queue.view')).toBeNull()
    expect(await checkJournal(wallet, sample)).toMatchObject({ keepsEntries: true, status: 0 })
    expect(wallet.machine.errors).toEqual([])
  })
})
