import { concatHex, parseAbi, toFunctionSelector, toHex } from 'viem'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { actionSchema } from '../../../lib/core/action/action.ts'
import { enforcers } from '../../../lib/core/action/guard/contracts.ts'
import { hashAction } from '../../../lib/core/action/hash.ts'
import { artifact } from '../../support/artifacts.js'
import { ether, shorthands, usdc } from '../../support/calls.js'
import { verifyFiles } from '../../support/command.js'
import { guardedSteps, guardedWallet, settled, startGuardedChain } from '../../support/guard.js'
import { password } from '../../support/hosted.js'
import { lastingPart } from '../../support/proposals.js'
import { startSourcify } from '../../support/sourcify.js'
import { connectAgent, deniedBy, linesOf, taughtWallet } from '../../support/taught.js'

let chain
let account
let riddle
let cards
let debt

beforeAll(async () => {
  chain = await startGuardedChain({ chainId: 1 })
  account = chain.accounts[0]
  riddle = await chain.deploy('Riddle', [chain.addresses.usdc])
  cards = await chain.deploy('RiddleCards')
  debt = await chain.deploy('RiddleDebt', [chain.addresses.usdc])
  await chain.send({ ...on(cards, 'riddleDeal', [account]), from: chain.deployer })
})
afterAll(() => chain.stop())

const title = 'Call an unknown function'
const on = ({ address, abi }, name, args, value) => chain.call(address, abi, name, args, value)
const buy = (to = account) => on(riddle, 'riddleBuy', [to], ether(1))
const opaque = (words) => ({ data: { reason: 'OPAQUE_PAYLOAD' }, message: expect.stringContaining(words) })
const setPolicy = (wallet, policy) => wallet.owner('policy.set', { policy: { version: 1, ...policy } }, password)
const addToBook = (wallet, { address }) =>
  wallet.owner('book.add', { entries: [{ chain_id: chain.id, address, name: 'Riddle' }] })
const noticeOf = (wallet) =>
  wallet.until(async () => (await wallet.owner('refusals.list', { requester: wallet.dapp.origin }))[0])
const rehashed = (action) => ({ action, review_hash: hashAction(actionSchema.parse(action)) })

/** The contract's terms change behind the wallet's back, until the test ends. */
async function setTerms(...terms) {
  const set = (args) => chain.send({ ...on(riddle, 'setTerms', args), from: chain.deployer })
  onTestFinished(() => set([100n, false]))
  await set(terms)
}

test('without the guard an unknown function is refused, and the guard is named as a way out', async () => {
  const wallet = await taughtWallet(chain)
  await expect(wallet.dapp.send(buy())).rejects.toMatchObject(opaque('With the guard on'))
})

test('a function that has no name but a built-in decoder is not unknown, and needs no guard', async () => {
  const router = '0x3d90f66B534Dd8482b181e24655A9e8265316BE9'
  // The stand-in returns at once, so that only the reading decides.
  await chain.rpc('anvil_setCode', [router, '0x00'])
  await chain.mine()
  const { usdc: sold, dai: bought } = chain.addresses
  const words = [0, 0, 0, 0, 0, account, sold, bought, 5, 4, 2 ** 40].map((word) => toHex(BigInt(word), { size: 32 }))
  const wallet = await taughtWallet(chain)
  const card = await wallet.look(
    wallet.dapp.send({ from: account, to: router, data: concatHex(['0x47ee97ff', ...words]) }),
  )
  expect(card.title).toBe('Swap on LiquidMesh')
  expect(linesOf(card).join()).not.toContain('Function: unknown')
})

test('under the guard it gets a card that says what is not known, and is mined between checks', async () => {
  const wallet = await guardedWallet(chain)
  const card = await wallet.cardOf(wallet.dapp.send(buy()))
  expect(card.title).toBe(title)
  expect(linesOf(card)).toEqual(
    expect.arrayContaining([
      expect.stringContaining(`Function: unknown, ${toFunctionSelector('riddleBuy(address)')}`),
      expect.stringMatching(/^Simulated: /),
      expect.stringMatching(/^Not seen: /),
    ]),
  )
  expect(linesOf(card).join()).not.toContain('no minimum')
  expect(card.breakdown[0].rows).toContainEqual({ label: 'Calldata', value: { type: 'hex', hex: buy().data } })
  await wallet.approve(card)
  expect(await settled(wallet, card.id)).toMatchObject({ state: 'reconciled', reconciliation: { verdict: 'within' } })
  expect((await guardedSteps(chain, await card.outcome)).calls).toMatchObject([{ data: buy().data }])
  expect(verifyFiles(await wallet.journal()).status).toBe(0)
})

test('it may spend an allowance that a named call of its batch gives, and mint an NFT', async () => {
  const wallet = await guardedWallet(chain)
  const trade = [chain.approve({ spender: riddle.address, amount: usdc(10) }), on(riddle, 'riddleTrade', [usdc(10)])]
  expect((await wallet.carryOut(wallet.sendCalls(trade))).state).toBe('reconciled')
  expect((await wallet.carryOut(wallet.dapp.send(on(cards, 'riddleDeal', [account])))).state).toBe('reconciled')
})

test('whatever the guard cannot hold stays opaque, with its cause and the offer to teach', async () => {
  const wallet = await guardedWallet(chain)
  const [stranger, enforcer] = [chain.accounts[4], enforcers.time.address]
  const refused = [
    [on(riddle, 'riddleAllow', [stranger]), `effects: it lets ${stranger} take`],
    [on(riddle, 'riddleNote'), `effects: it changes a record of the account in ${riddle.address}`],
    [on(cards, 'riddlePass', [account, stranger, 1n]), 'can only count'],
    [on(debt, 'riddleBorrow', [usdc(5)]), 'it changes a debt'],
    [on(riddle, 'riddleSly', [enforcer, true]), 'as a guarded transaction it lets'],
    [on(riddle, 'riddleSly', [enforcer, false]), 'as a guarded transaction it changes a record'],
  ]
  for (const [call, cause] of refused)
    await expect(wallet.cardOf(wallet.dapp.send(call)), cause).rejects.toMatchObject(opaque(cause))
  expect((await noticeOf(wallet)).unread).toMatchObject({ calldata: expect.any(String) })
  await expect(wallet.sendCalls([chain.pay(), on(riddle, 'riddleNote')])).rejects.toMatchObject(opaque('a record'))
  const reverts = wallet.dapp.send(on(riddle, 'riddleFail'))
  await expect(reverts).rejects.toMatchObject({ data: { reason: 'SIMULATION_FAILED' } })
})

test('no call is read by its effects that has no code, a spoilt name, a wrapper or a deployment beside it', async () => {
  const wallet = await guardedWallet(chain)
  const mint = chain.call(chain.addresses.dai, chain.abis.token, 'mint', [account, 1n])
  const unread = [
    [{ ...buy(), to: chain.accounts[4] }],
    [{ ...mint, data: mint.data + 'ab'.repeat(200) }],
    [chain.call(riddle.address, parseAbi(['function multicall(bytes[])']), 'multicall', [[buy().data]])],
    [buy(), { data: artifact('RiddleCards').bytecode }],
  ]
  for (const calls of unread) {
    const error = await wallet.cardOf(wallet.sendCalls(calls)).catch((error) => error)
    expect(error).toMatchObject({
      data: { reason: 'OPAQUE_PAYLOAD' },
      message: expect.stringMatching(/selector \w+ on \w+\.$/),
    })
  }
})

test('a look-up has its turn first, and one that fails does not make a function unknown', async () => {
  const code = await chain.publicClient.getCode({ address: riddle.address })
  const sourcify = await startSourcify({ [riddle.address]: { ...riddle, name: 'Riddle', code } })
  onTestFinished(sourcify.stop)
  const wallet = await guardedWallet(chain)
  await wallet.owner('decoders.setSourcify', { url: sourcify.url })
  await wallet.owner('lookUps.set', { isAllowed: true })
  expect((await wallet.look(wallet.dapp.send(buy()))).title).toBe('Call riddleBuy')
  expect((await wallet.look(wallet.dapp.send(on(cards, 'riddleDeal', [account])))).title).toBe(title)
  await sourcify.stop()
  await expect(wallet.dapp.send(on(debt, 'riddleBorrow', [0n]))).rejects.toMatchObject(opaque('Sourcify'))
})

test('a record that it starts to change after the card was shown stops the signature', async () => {
  // A first note would cost more gas than the card allows, and fail for that reason.
  await chain.send(on(riddle, 'riddleNote'))
  const wallet = await guardedWallet(chain)
  const card = await wallet.cardOf(wallet.dapp.send(buy()))
  await setTerms(100n, true)
  await wallet.approve(card)
  await expect(card.outcome).rejects.toMatchObject(opaque('it changes a record'))
})

test('a contract that pays less when it is mined is reverted', async () => {
  const wallet = await guardedWallet(chain)
  const [card, before] = [await wallet.cardOf(wallet.dapp.send(buy())), await chain.balanceOf(riddle.address)]
  await chain.setAutomine(false)
  await wallet.approve(card)
  const hash = await card.outcome
  const outbid = { maxFeePerGas: toHex(10n ** 12n), maxPriorityFeePerGas: toHex(10n ** 12n), gas: '0x20000' }
  await chain.rpc('eth_sendTransaction', [{ ...on(riddle, 'setTerms', [1n, false]), from: chain.deployer, ...outbid }])
  await chain.mine()
  await chain.setAutomine(true)
  await setTerms(100n, false)
  expect((await chain.receipt(hash)).status).toBe('reverted')
  expect(await chain.balanceOf(riddle.address)).toBe(before)
})

test('it can be prepared, submitted and proposed, but not without a bound on what it pays', async () => {
  const wallet = await guardedWallet(chain)
  const { action } = await wallet.dapp.prepare(buy())
  expect(action.calls[0].method).toBe(buy().data.slice(0, 10))
  const unbounded = rehashed({ ...action, receive_min: [] })
  await expect(wallet.cardOf(wallet.dapp.submit(unbounded))).rejects.toMatchObject(opaque('would not hold'))
  expect((await wallet.carryOut(wallet.dapp.submit(rehashed(action)))).state).toBe('reconciled')

  const proposal = lastingPart((await wallet.dapp.prepare(buy())).action)
  const { proposal_hash } = await wallet.dapp.request('countersign_propose', [{ proposal }])
  const [{ id }] = await wallet.all('proposals')
  await wallet.owner('inbox.open', { ids: [id] })
  const card = await wallet.nextCard()
  await wallet.approve(card)
  await settled(wallet, card.id)
  expect(await wallet.dapp.status(proposal_hash)).toMatchObject({ state: 'reconciled' })
})

describe('the policy', () => {
  const denied = { data: { reason: 'OPAQUE_PAYLOAD', rule: 'allow_unknown_functions' } }

  test('refuses it for a site as opaque, and offers an exception', async () => {
    const wallet = await guardedWallet(chain, { rules: { allow_unknown_functions: false } })
    await expect(wallet.dapp.send(buy())).rejects.toMatchObject(denied)
    const { id, exception, unread } = await noticeOf(wallet)
    expect([exception.rules, unread.contract]).toEqual([{ allow_unknown_functions: true }, riddle.address])
    await wallet.owner('refusals.makeException', { id, requester: wallet.dapp.origin }, password)
    expect((await wallet.look(wallet.dapp.send(buy()))).title).toBe(title)
  })

  const limits = [{ chain_id: 1, asset: 'native', per_action: `${ether(0.5)}` }]

  test.each([{ allow_unverified_readings: false }, { known_addresses_only: true }, { limits }])(
    'refuses it by default under %o',
    async (rules) => {
      const wallet = await guardedWallet(chain, { rules })
      await expect(wallet.dapp.send(buy())).rejects.toMatchObject(denied)
    },
  )

  test('that allows it counts it against the limits, and refuses it all the same under approvers', async () => {
    const wallet = await guardedWallet(chain, { rules: { limits, allow_unknown_functions: true } })
    await expect(wallet.dapp.send(buy())).rejects.toMatchObject(deniedBy('limits'))
    const approvers = { addresses: [chain.accounts[5]], threshold: 1 }
    await setPolicy(wallet, { sites: { approvers, allow_unknown_functions: true } })
    await expect(wallet.dapp.send(buy())).rejects.toMatchObject(denied)
  })

  test('lets an agent call one only if it says so, and then only with known addresses', async () => {
    const wallet = await guardedWallet(chain)
    const agent = shorthands(await connectAgent(wallet))
    for (const ask of [agent.send, agent.prepare])
      await expect(ask(on(riddle, 'riddleFail'))).rejects.toMatchObject(opaque('if the policy allows it'))

    await setPolicy(wallet, { requesters: { 'agent:buyer': { allow_unknown_functions: true } } })
    await expect(agent.send(buy())).rejects.toMatchObject(deniedBy('known_addresses_only'))
    await addToBook(wallet, riddle)
    await expect(agent.send(buy(chain.accounts[4]))).rejects.toMatchObject(deniedBy('known_addresses_only'))
    expect((await wallet.carryOut(agent.send(buy()))).state).toBe('reconciled')
  })
})
