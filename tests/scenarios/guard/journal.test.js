import { decodeFunctionData, encodeFunctionData, keccak256, parseTransaction } from 'viem'
import { mnemonicToAccount } from 'viem/accounts'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { accountAbi } from '../../../lib/core/action/guard/batch.ts'
import { verifyTexts } from '../../support/ageing.js'
import { delegateIn, settled, startGuardedChain } from '../../support/guard.js'
import { hostedWallet, phrase } from '../../support/hosted.js'
import { entriesOf, resigned } from '../../support/journal.js'

const [key, otherKey] = [0, 1].map((addressIndex) => mnemonicToAccount(phrase, { addressIndex }))
let chain
let journal
/** The ids of the journal's reviews. */
const ids = {}

beforeAll(async () => {
  chain = await startGuardedChain()
  const wallet = await hostedWallet(chain)
  async function carryOut(...calls) {
    wallet.dapp.request('wallet_sendCalls', [{ version: '2.0.0', calls }])
    const card = await wallet.nextCard()
    await wallet.approve(card)
    return (await settled(wallet, card.id)).id
  }
  ids.before = await carryOut(chain.pay())
  ids.delegation = (await delegateIn(wallet, chain)).review.id
  ids.swap = await carryOut(chain.approve(), await chain.swap())
  ids.payment = await carryOut(chain.pay())
  await delegateIn(wallet, chain, 'guard.remove')
  ids.after = await carryOut(chain.pay(), chain.pay())
  journal = await wallet.journal()
  wallet.close()
})
afterAll(() => chain.stop())

const entryOf = (entries, id, name) => entries.find((each) => each.review === id && (each.state ?? each.event) === name)

/** Verifies the journal as a forger with a key of their own would have left it. */
async function verifyEdited(edit) {
  const entries = entriesOf(journal)
  await edit(entries)
  return verifyTexts(await resigned(entries))
}

/** The journal of a wallet that signed something else than the review approved, and recorded that faithfully. */
async function verifyHavingSigned(id, change) {
  const { raw, transaction_hash } = entryOf(entriesOf(journal), id, 'sent')
  const { r: _r, s: _s, v: _v, yParity: _yParity, ...approved } = parseTransaction(raw)
  const signed = await key.signTransaction({ ...approved, ...(await change(approved)) })
  return verifyTexts(
    await resigned(entriesOf(journal.replaceAll(raw, signed).replaceAll(transaction_hash, keccak256(signed)))),
  )
}

const stepsOf = (data) => decodeFunctionData({ abi: accountAbi, data }).args[0]
const withSteps =
  (change) =>
  ({ data }) => ({ data: encodeFunctionData({ abi: accountAbi, args: [change(stepsOf(data))] }) })
const notApproved = 'the signed transaction is not the one that was approved'

test('a journal with delegations, guarded actions and unguarded ones verifies, to the byte', async () => {
  expect(await verifyTexts(journal)).toMatchObject({ reviews: 6, transactions: 7, unchecked: 0 })
  for (const id of [ids.swap, ids.delegation])
    expect(await verifyHavingSigned(id, () => ({}))).toMatchObject({ transactions: 7 })
})

test.each([
  ['a check dropped', withSteps((steps) => steps.slice(0, -1))],
  ['its expiry dropped', withSteps((steps) => steps.slice(1))],
  [
    'a bound loosened',
    withSteps((steps) => steps.with(-2, { ...steps.at(-2), data: steps.at(-2).data.replace('3b9aca00', 'ffffffff') })),
  ],
  ['other gas', ({ gas }) => ({ gas: gas + 1n })],
  [
    'its call sent unguarded',
    ({ data }) =>
      stepsOf(data)
        .filter(({ target }) => target === chain.addresses.router)
        .map(({ target, data }) => ({ to: target, data }))[0],
  ],
  [
    'an authorisation added',
    async ({ chainId, nonce }) => ({
      type: 'eip7702',
      authorizationList: [await key.signAuthorization({ chainId, nonce: nonce + 1, address: otherKey.address })],
    }),
  ],
])('a guarded transaction with %s fails', async (_, change) => {
  await expect(verifyHavingSigned(ids.swap, change)).rejects.toThrow(notApproved)
})

test.each([
  ['another delegate', key, { address: otherKey.address }, notApproved],
  ['every chain', key, { chainId: 0 }, notApproved],
  ['a later nonce', key, { nonce: 9 }, notApproved],
  ['another account', otherKey, {}, `its authorisation is signed by ${otherKey.address}`],
])('an authorisation for %s fails', async (_, signer, fields, fault) => {
  const change = async ({ authorizationList: [{ chainId, address, nonce }] }) => ({
    authorizationList: [await signer.signAuthorization({ chainId, address, nonce, ...fields })],
  })
  await expect(verifyHavingSigned(ids.delegation, change)).rejects.toThrow(fault)
})

test.each([
  ['no terms', 'swap', () => undefined],
  ['other gas in its terms', 'swap', (terms) => ({ ...terms, gas: { ...terms.gas, per_check: 1 } })],
  ['a later deadline in its terms', 'swap', (terms) => ({ ...terms, clock_offset: 3600 })],
  ['another delegate in its terms', 'delegation', (terms) => ({ ...terms, delegate: otherKey.address })],
])('an action with %s fails', async (_, name, change) => {
  const edit = (entries) => {
    const bound = entryOf(entries, ids[name], 'bound')
    bound.guard = change(bound.guard)
  }
  await expect(verifyEdited(edit)).rejects.toThrow("its guard's terms are not those that the action names")
})

test('a cap that the signed bytes do not have fails', async () => {
  const caps = [{ asset: `erc20:${chain.addresses.usdc.toLowerCase()}`, amount: '1' }]
  await expect(
    verifyEdited((entries) => Object.assign(entryOf(entries, ids.swap, 'simulated'), { caps })),
  ).rejects.toThrow(notApproved)
})

test('an action that names no terms fails while its account is guarded on its chain', async () => {
  const stillGuarded = (fields) => (entries) =>
    Object.assign(
      entries.find(({ event }) => event === 'guard_off'),
      fields,
    )
  for (const fields of [{ event: 'guard_on' }, { chain_id: 1 }, { account: otherKey.address }]) {
    await expect(verifyEdited(stillGuarded(fields))).rejects.toThrow("signed without the guard's terms")
  }
  const reset = { event: 'record_set_aside', record: 'guards' }
  expect(await verifyEdited(stillGuarded(reset))).toMatchObject({ transactions: 7 })
})
