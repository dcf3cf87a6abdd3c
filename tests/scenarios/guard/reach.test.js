import { maxUint256, parseAbi } from 'viem'
import { afterAll, afterEach, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest'
import { maxChecksPerTarget } from '../../../lib/chain/guard/exposure.ts'
import { guardedWallet, startGuardedChain } from '../../support/guard.js'
import { checksIn, reviewOf, selfBound } from '../../support/guard-terms.js'
import { startProxy } from '../../support/proxy.js'
import { deployed, handleOf, heldToken, overtaken, planOf } from '../../support/turncoat.js'

// What a call can reach beyond the allowances that its own target has on what is held.

let chain
let account
let thief
let conduit
let snapshot

beforeAll(async () => {
  chain = await startGuardedChain()
  account = chain.accounts[0]
  thief = await deployed(chain, 'Turncoat')
  conduit = await deployed(chain, 'Turncoat')
})
beforeEach(async () => {
  snapshot = await chain.rpc('evm_snapshot')
})
afterEach(() => chain.rpc('evm_revert', [snapshot]))
afterAll(() => chain.stop())

const byStranger = (transaction) => chain.send({ ...transaction, from: chain.deployer })
const pull = (token) => token.call('transferFrom', [account, chain.accounts[5], 1n])
const unknownOn = async () =>
  (await deployed(chain, 'Riddle', [chain.addresses.usdc])).call('riddleBuy', [account], 10n ** 18n)

/** A stand-in that accepts any call and returns nothing. */
async function accepting(signatures) {
  const address = `0x${'7e'.repeat(20)}`
  await chain.rpc('anvil_setCode', [address, '0x00'])
  await chain.mine()
  return handleOf(chain, { address, abi: parseAbi(signatures) })
}

/** A submission under general terms is refused once, and then gets these checks. */
async function checksAtSecondTry(wallet, calls) {
  const first = wallet.cardOf(wallet.dapp.submit(await selfBound(wallet, calls)))
  await expect(first).rejects.toMatchObject({ data: { reason: 'POLICY_CHANGED' } })
  return checksIn(await reviewOf(wallet, wallet.dapp.submit(await selfBound(wallet, calls))))
}

test('what a conduit that the target calls could take is bound at zero', async () => {
  const [paid, other] = [await heldToken(chain, conduit.address), await heldToken(chain, conduit.address)]
  await byStranger(planOf(conduit, [pull(paid)]))
  await byStranger(planOf(thief, [conduit.call('poke')]))
  const wallet = await guardedWallet(chain, { contracts: [thief] })
  expect(await checksAtSecondTry(wallet, thief.call('poke'))).toContainEqual([other.asset(), 0n])
  const { receipt, review } = await overtaken(
    chain,
    wallet,
    wallet.dapp.send(thief.call('poke')),
    planOf(conduit, [pull(other)]),
  )
  expect(checksIn(review)).toContainEqual([other.asset(), 0n])
  expect(receipt.status).toBe('reverted')
})

test('an unknown function binds each held token that anyone may take, and no other', async () => {
  const [allowed, call] = [await heldToken(chain, conduit.address), await unknownOn()]
  const spared = [await heldToken(chain), await heldToken(chain, conduit.address, 'OpenToken', 0n)]
  const wallet = await guardedWallet(chain)
  for (const checks of [
    checksIn(await reviewOf(wallet, wallet.dapp.send(call))),
    await checksAtSecondTry(wallet, call),
  ]) {
    expect(checks).toContainEqual([allowed.asset(), 0n])
    for (const token of spared) expect(checks).not.toContainEqual([token.asset(), 0n])
  }
})

test.each(['stays', 'is revoked'])(
  'the held items of an operator that the batch appoints, and that %s, are bound',
  async (end) => {
    const tickets = await deployed(chain, 'Tickets', [account])
    const appoint = (isAllowed) => tickets.call('setApprovalForAll', [thief.address, isAllowed])
    const calls = [appoint(true), thief.call('poke'), ...(end === 'stays' ? [] : [appoint(false)])]
    const wallet = await guardedWallet(chain, { contracts: [thief] })
    const item = [`${tickets.asset('erc1155')}/2`, 0n]
    expect(await checksAtSecondTry(wallet, calls)).toContainEqual(item)
    const theft = tickets.call('safeTransferFrom', [account, chain.accounts[1], 2n, 1n, '0x'])
    const { receipt, review } = await overtaken(chain, wallet, wallet.sendCalls(calls), planOf(thief, [theft]))
    expect(checksIn(review)).toContainEqual(item)
    expect(receipt.status).toBe('reverted')
  },
)

test('if those items cannot be listed, that is a gap, with which an unknown function gets no card', async () => {
  const proxy = await startProxy(chain.url)
  onTestFinished(() => proxy.stop())
  proxy.fail('eth_getLogs', { error: { code: -32602, message: 'range too large' } })
  const [tickets, unknown] = [await deployed(chain, 'Tickets', [account]), await unknownOn()]
  const wallet = await guardedWallet(chain, { contracts: [thief], rpcUrls: [proxy.url] })
  const after = (call) => wallet.sendCalls([tickets.call('setApprovalForAll', [call.to, true]), call])
  const { subject } = await reviewOf(wallet, after(thief.call('poke')))
  expect(subject.guard.gaps.assets).toEqual([tickets.asset('erc1155')])
  await expect(wallet.cardOf(after(unknown))).rejects.toMatchObject({
    data: { reason: 'OPAQUE_PAYLOAD' },
    message: expect.stringContaining('cannot check all that is held'),
  })
})

test('a token that arrives after the card cannot be taken with an allowance that stood', async () => {
  const token = await heldToken(chain, thief.address, 'OpenToken', 0n)
  const wallet = await guardedWallet(chain, { contracts: [thief] })
  const submitted = await reviewOf(wallet, wallet.dapp.submit(await selfBound(wallet, thief.call('poke'))))
  expect(checksIn(submitted)).toEqual([[token.asset(), 0n]])
  const arrival = planOf(conduit, [token.call('mint', [account, 5n]), planOf(thief, [pull(token)])])
  await byStranger(arrival)
  const { receipt } = await overtaken(chain, wallet, wallet.dapp.send(thief.call('poke')), conduit.call('poke'))
  expect(receipt.status).toBe('reverted')
  expect(await token.read('balanceOf', [account])).toBe(5n)
})

test('an empty balance comes after the held ones, and is no gap if it does not fit', async () => {
  await heldToken(chain, thief.address, 'OpenToken', 0n)
  const held = []
  while (held.length < maxChecksPerTarget) held.push([(await heldToken(chain, thief.address)).asset(), 0n])
  const wallet = await guardedWallet(chain, { contracts: [thief] })
  const review = await reviewOf(wallet, wallet.dapp.send(thief.call('poke')))
  expect(checksIn(review)).toEqual(held.sort())
  expect(review.subject.guard.gaps).toBeUndefined()
})

test('what has a transfer or an approve but no balances gets no check: alone, in a batch and submitted', async () => {
  const registry = await accepting([
    'function transfer(address to, uint256 id)',
    'function approve(address to, uint256 id)',
  ])
  const wallet = await guardedWallet(chain, { contracts: [registry] })
  const [transfer, approve] = ['transfer', 'approve'].map((name) => registry.call(name, [chain.accounts[1], 7n]))
  for (const calls of [[transfer], [transfer, chain.transfer()], [approve, chain.transfer()]])
    expect((await wallet.carryOut(wallet.sendCalls(calls))).state).toBe('reconciled')
  expect(await checksAtSecondTry(wallet, transfer)).toBeUndefined()
})

test('a capped check that reverts because the balance has fallen says so', async () => {
  const sweeper = await deployed(chain, 'Sweeper')
  const token = await heldToken(chain, sweeper.address)
  await token.write('approve', [chain.deployer, maxUint256], account)
  const wallet = await guardedWallet(chain, { contracts: [sweeper] })
  const { review } = await overtaken(
    chain,
    wallet,
    wallet.dapp.send(sweeper.call('sweep', [token.address])),
    pull(token),
  )
  const { items } = await wallet.owner('activity.list', { account })
  expect(JSON.stringify(items.find(({ id }) => id === review.id).cause)).toContain('balance fell after approval')
})
