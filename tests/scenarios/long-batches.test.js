import { getAddress, toHex } from 'viem'
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest'
import { plainText } from '../../lib/core/card/values.ts'
import { createClient, openBuilder } from '../../lib/sdk/index.ts'
import { usdc } from '../support/calls.js'
import { countersign } from '../support/command.js'
import { delegateIn, guardedSteps, settled, startGuardedChain } from '../support/guard.js'
import { connectAgent, taughtWallet } from '../support/taught.js'
import { payment, treasuryOn } from '../support/treasury.js'

const payees = Array.from({ length: 64 }, (_, at) => getAddress(`0x${(0xa1b2c300 + at).toString(16).repeat(5)}`))
let chain
let snapshot
beforeAll(async () => {
  chain = await startGuardedChain()
})
afterAll(() => chain.stop())
beforeEach(async () => {
  if (snapshot) await chain.rpc('evm_revert', [snapshot])
  snapshot = await chain.rpc('evm_snapshot')
  await chain.setAutomine(true)
})

const amountOf = (at) => usdc(100 + at)
const paid = (count) => Promise.all(payees.slice(0, count).map((payee) => chain.balanceOf(chain.addresses.usdc, payee)))

/** An agent proposes this many payments, and the owner opens the card. */
async function proposeInvoices(count, { isGuarded }) {
  const wallet = await taughtWallet(chain)
  if (isGuarded) await delegateIn(wallet, chain)
  const entries = payees.map((address, at) => ({ chain_id: chain.id, address, name: `Supplier ${at + 1}` }))
  await wallet.owner('book.add', { entries })
  const request = await connectAgent(wallet)
  const client = createClient({ request: ({ method, params }) => request(method, params) })
  const list = payees.slice(0, count).map((to, at) => ({ type: 'transfer', token: 'USDC', to, amount: amountOf(at) }))
  const { proposal_hash } = await client.propose(
    await (await openBuilder(client)).buildProposal(list, { intent_id: 'run' }),
  )
  await wallet.owner('inbox.open', { ids: (await wallet.owner('inbox.list')).map(({ id }) => id) })
  return { wallet, client, proposal_hash, card: await wallet.nextCard() }
}

/** Leaves the account enough for this many of the payments. It takes an allowance, so that no nonce is used. */
async function prepareToDrain() {
  const { usdc: token } = chain.addresses
  await chain.send(chain.call(token, chain.abis.token, 'approve', [chain.deployer, usdc(100_000)]))
  return (left) => ({
    ...chain.call(token, chain.abis.token, 'transferFrom', [chain.accounts[0], chain.deployer, usdc(100_000) - left]),
    from: chain.deployer,
    gas: toHex(100_000),
    maxPriorityFeePerGas: toHex(10n ** 11n),
    maxFeePerGas: toHex(10n ** 12n),
  })
}

async function mineOncePending(count = 1) {
  await expect.poll(async () => (await chain.sent()).length, { timeout: 20_000 }).toBe(count)
  await chain.mine()
}

test.each([
  [64, 'with', 1],
  [20, 'without', 20],
])(
  '%i payments go through %s the guard, and the journal verifies',
  { timeout: 180_000 },
  async (count, guard, sent) => {
    const { wallet, card } = await proposeInvoices(count, { isGuarded: guard === 'with' })
    expect(card.title).toBe(`Send ${count} payments`)
    await wallet.approve(card)
    const review = await settled(wallet, card.id)
    expect(review).toMatchObject({ state: 'reconciled', reconciliation: { verdict: 'within' } })
    expect(review.delivery.transactions).toHaveLength(sent)
    expect(await paid(count)).toEqual(payees.slice(0, count).map((_, at) => amountOf(at)))
    expect(countersign(['verify', '-'], await wallet.journal())).toMatchObject({ status: 0 })
  },
)

test('under the guard, a batch whose last payment fails makes none', async () => {
  const drain = await prepareToDrain()
  const { wallet, client, proposal_hash, card } = await proposeInvoices(20, { isGuarded: true })
  await chain.setAutomine(false)
  await wallet.approve(card)
  await chain.rpc('eth_sendTransaction', [drain(usdc(2100))])
  await mineOncePending(2)
  const { delivery } = await settled(wallet, card.id)
  expect((await guardedSteps(chain, delivery.transactions[0].hash)).calls).toHaveLength(20)
  expect(await client.getStatus(proposal_hash)).toMatchObject({
    state: 'failed',
    reason: 'REVERTED',
    carried_out: 'no',
  })
  expect(await paid(20)).toEqual(Array(20).fill(0n))
})

test('without the guard, a batch that cannot finish stops, and says which calls were made and which would fail', async () => {
  const drain = await prepareToDrain()
  const { wallet, client, card } = await proposeInvoices(20, { isGuarded: false })
  await chain.setAutomine(false)
  await wallet.approve(card)
  await chain.rpc('eth_sendTransaction', [drain(usdc(620))])
  await mineOncePending()
  const { failure } = await settled(wallet, card.id)
  expect(failure.reason).toBe('PARTIAL')
  expect(failure.message).toMatch(
    /Call 7 of 20 reverts .* The calls before call 2 stand, and the rest were discarded\.$/,
  )
  expect(await paid(20)).toEqual([amountOf(0), ...Array(19).fill(0n)])
  expect(await client.getIntent('run')).toMatchObject({ carried_out: 'partly', transaction_hashes: await chain.sent() })
})

test('a late call of a long batch is still sent after ten minutes, since each waits for a block', async () => {
  const { wallet, card } = await proposeInvoices(20, { isGuarded: false })
  await chain.setAutomine(false)
  await wallet.approve(card)
  for (let sent = 1; sent <= 18; sent += 1) await mineOncePending(sent)
  await expect.poll(async () => (await chain.sent()).length, { timeout: 20_000 }).toBe(19)
  wallet.moveClock(card.expiresAt + 620 - Math.floor(Date.now() / 1000))
  await chain.setAutomine(true)
  await chain.mine()
  expect(await settled(wallet, card.id)).toMatchObject({ state: 'reconciled' })
}, 120_000)

test('payments out of a withdrawal add up on the card and in the inbox', async () => {
  const { wallet, propose, carryOut, itemOf } = await treasuryOn(chain)
  const { address: vault } = await chain.deploy('Vault', [chain.addresses.usdc])
  await wallet.owner('book.add', { entries: [{ chain_id: chain.id, address: vault, name: 'Vault' }] })
  await carryOut(await propose('save', { type: 'deposit', vault, amount: usdc(6000) }))
  const withdrawal = { type: 'withdraw', vault, amount: usdc(5000) }
  const proposed = await propose('pay', [withdrawal, payment('Alice', 5000), payment('Bob', 3)])
  const relayed = (await itemOf(proposed)).rows.find(({ role }) => role === 'relayed')
  expect(plainText(relayed.value)).toBe('5,000 USDC')

  const { card } = await carryOut(proposed)
  const shown = ({ label, figure, party, share }) => [label, party?.name, (figure ?? share)?.amount.number]
  expect(card.rows.flatMap(({ lines = [] }) => lines).map((line) => shown(line).filter(Boolean).join(' '))).toEqual([
    'You send, net 3',
    'You also send 5,000',
    'Passed on 5,000',
    'To Alice 5,000',
    'To Bob 3',
    expect.stringContaining('Network fee'),
  ])
})
