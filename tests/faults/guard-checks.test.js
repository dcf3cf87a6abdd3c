import { maxUint256, stringify } from 'viem'
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from 'vitest'
import { enforcers } from '../../lib/core/action/guard/contracts.ts'
import { versionWithTerms } from '../../lib/core/action/guard/terms.ts'
import { hashAction } from '../../lib/core/action/hash.ts'
import { refused, rehash } from '../support/actions.js'
import { guardedWallet, startGuardedChain } from '../support/guard.js'
import { startProxy } from '../support/proxy.js'
import { checkBatch } from './guard-oracle.js'

// One fault for each of the guard's checks, arranged so that no other check can stand in for it. mutate.js relies on that.

let chain
let snapshot

beforeAll(async () => {
  chain = await startGuardedChain()
  await chain.send(chain.approve({ amount: maxUint256 }))
  snapshot = await chain.rpc('evm_snapshot')
})
afterEach(async () => {
  await chain.rpc('anvil_dropAllTransactions')
  await chain.rpc('evm_revert', [snapshot])
  snapshot = await chain.rpc('evm_snapshot')
  await chain.setAutomine(true)
})
afterAll(() => chain.stop())

const swap = () => chain.swap({ amountOutMin: 0n, deadline: 2n ** 40n })
const reviewOf = async (wallet, { id }) => (await wallet.all('reviews', id))[0]

/** Changes a review's action as a script that can write the database would, with hashes that match. */
async function forge(wallet, card, change) {
  const row = await reviewOf(wallet, card)
  const subject = { ...row.subject, ...change(row.subject) }
  const hash = hashAction(subject.action)
  await wallet.put('reviews', { ...row, subject, hash, card: { ...row.card, reviewHash: hash } })
  return { ...card, reviewHash: hash }
}

async function expectRefusal(wallet, card, reason) {
  await wallet.approve(card)
  const ended = await wallet.until(async () => {
    const review = await reviewOf(wallet, card)
    return (review.refusal || review.delivery?.transactions.length > 0 || review.failure) && review
  })
  expect(ended.refusal).toMatchObject({ reason })
}

test('the setting is changed behind an open card', async () => {
  const wallet = await guardedWallet(chain)
  const card = await wallet.cardOf(wallet.dapp.send(await swap()))
  await wallet.put('records', { version: 1, guarded: [] }, 'guards')
  await expectRefusal(wallet, card, 'POLICY_CHANGED')
})

test('an enforcer is gone at approval', async () => {
  const wallet = await guardedWallet(chain)
  const card = await wallet.cardOf(wallet.dapp.send(await swap()))
  await chain.rpc('anvil_setCode', [enforcers.erc20.address, '0x'])
  await chain.mine()
  await expectRefusal(wallet, card, 'GUARD_UNAVAILABLE')
})

async function startWary() {
  const wary = await chain.deploy('Wary')
  const call = (name) => chain.call(wary.address, wary.abi, name, [])
  const wallet = await guardedWallet(chain, { contracts: [wary] })
  const arm = () => chain.send({ ...call('arm'), from: chain.deployer })
  return { wallet, arm, ask: () => wallet.cardOf(wallet.sendCalls([call('visit'), call('visit')])) }
}

test('a batch that fails only as one transaction is refused before its card', async () => {
  const { arm, ask } = await startWary()
  await arm()
  const error = await ask().then(
    () => undefined,
    (error) => error,
  )
  expect(error).toMatchObject({ ...refused('SIMULATION_FAILED'), message: expect.stringMatching(/^As one guarded/) })
})

test('a batch comes to fail only as one transaction after its card', async () => {
  const { wallet, arm, ask } = await startWary()
  const card = await ask()
  await arm()
  await expectRefusal(wallet, card, 'STATE_CHANGED')
})

const exposeDai = (wallet) => wallet.carryOut(wallet.dapp.send(chain.approve({ token: chain.addresses.dai })))

test('a submitted action has terms that are older than an allowance', async () => {
  const wallet = await guardedWallet(chain)
  const { policy_version } = (await wallet.dapp.prepare(await swap())).action
  await exposeDai(wallet)
  const bound = rehash(await wallet.dapp.prepare(await swap()), { policy_version })
  await expect(wallet.cardOf(wallet.dapp.submit(bound))).rejects.toMatchObject(refused('POLICY_CHANGED'))
})

test('the terms are cut off the stored review after the checks', async () => {
  const [wallet, service] = [await guardedWallet(chain), await startProxy(chain.url)]
  onTestFinished(service.stop)
  let inject
  service.guard(async () => {
    await inject?.()
    return { body: { result: { allow: true } } }
  })
  await wallet.owner('policy.tighten', { policy: { version: 1, service: { url: service.url } } })
  const card = await wallet.cardOf(wallet.dapp.send(await swap()))
  inject = () => forge(wallet, card, () => ({ guard: undefined }))
  await expectRefusal(wallet, card, 'HASH_MISMATCH')
})

test("the owner's delegation is turned to another contract", async () => {
  const wallet = await guardedWallet(chain)
  await wallet.owner('guard.remove', { chainId: chain.id, account: chain.accounts[0] })
  const forged = await forge(wallet, await wallet.nextCard(), ({ action, guard }) => {
    const terms = { ...guard, delegate: chain.addresses.router }
    return { guard: terms, action: { ...action, policy_version: versionWithTerms(action.policy_version, terms) } }
  })
  await expectRefusal(wallet, forged, 'HASH_MISMATCH')
})

test('a send, a receipt and a token that the target could take are checked in what is signed', async () => {
  const wallet = await guardedWallet(chain)
  await exposeDai(wallet)
  const outcome = wallet.dapp.send(await swap())
  const { subject } = await wallet.carryOut(outcome)
  const { input } = await chain.publicClient.getTransaction({ hash: await outcome })
  const bound = JSON.parse(stringify(subject.action))
  const floors = checkBatch(input, bound, subject.guard)
  expect(floors.get(`erc20:${chain.addresses.dai} ${bound.account}`.toLowerCase())).toBe(0n)
})

async function speedingUp() {
  const wallet = await guardedWallet(chain)
  await chain.setAutomine(false)
  const outcome = wallet.dapp.send(await swap())
  const original = await wallet.cardOf(outcome)
  await Promise.all([wallet.approve(original), outcome])
  await wallet.owner('activity.speedUp', { id: original.id })
  return { wallet, card: await wallet.nextCard() }
}

test.each([
  ['loosens a bound', ({ receive_min: [least] }) => ({ receive_min: [{ ...least, amount: least.amount - 1n }] })],
  ['changes a call', ({ calls: [call] }) => ({ calls: [{ ...call, calldata: `${call.calldata}00` }] })],
])('a speed-up that %s is refused', async (_, change) => {
  const { wallet, card } = await speedingUp()
  const forged = await forge(wallet, card, ({ action }) => ({ action: { ...action, ...change(action) } }))
  await expectRefusal(wallet, forged, 'NONCE_CHANGED')
})
