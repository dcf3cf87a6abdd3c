import { readFileSync } from 'node:fs'
import { stringToHex, toHex } from 'viem'
import { hashAuthorization } from 'viem/utils'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { actionSchema } from '../../../lib/core/action/action.ts'
import { delegationCall } from '../../../lib/core/action/execution.ts'
import { accountAbi, enforcerAbi } from '../../../lib/core/action/guard/batch.ts'
import { delegate, enforcers } from '../../../lib/core/action/guard/contracts.ts'
import { hashAction } from '../../../lib/core/action/hash.ts'
import { countersign } from '../../support/command.js'
import { hookCall, selfCall, userOperation } from '../../support/doors.js'
import { guardedWallet, startGuardedChain } from '../../support/guard.js'
import { password } from '../../support/hosted.js'
import { taughtWallet } from '../../support/taught.js'

let chain
let account

beforeAll(async () => {
  chain = await startGuardedChain()
  account = chain.accounts[0]
})
afterAll(() => chain.stop())

const rehashed = (action) => ({ action, review_hash: hashAction(actionSchema.parse(action)) })
const codeOfAccount = () => chain.publicClient.getCode({ address: account })
const opaque = (words) => ({ data: { reason: 'OPAQUE_PAYLOAD' }, message: expect.stringContaining(words) })
const sendCalls = (wallet, calls, fields) =>
  wallet.dapp.request('wallet_sendCalls', [{ version: '2.0.0', chainId: toHex(chain.id), calls, ...fields }])

async function expectNoOffer(wallet) {
  const notices = await wallet.until(async () => {
    const all = await wallet.owner('refusals.list', { requester: wallet.dapp.origin })
    return all.length > 0 && all
  })
  for (const { unread, card } of notices)
    expect([unread, card.wayOut]).toEqual([undefined, expect.not.stringMatching(/teach|trust/)])
}

/** The type as the EntryPoint's own source gives it. */
const encodedType = /"(PackedUserOperation\(.*\))"/.exec(
  readFileSync('node_modules/@account-abstraction/contracts/core/UserOperationLib.sol', 'utf8'),
)[1]

const wallets = [
  [
    'an account without code',
    (options) => chain.rpc('anvil_setCode', [account, '0x']).then(() => taughtWallet(chain, options)),
  ],
  ['a guarded account', (options) => guardedWallet(chain, options)],
]

describe.each(wallets)('for %s', (_, open) => {
  test('a call to an enforcer is refused wherever it is in a batch, even if its ABI was taught', async () => {
    const wallet = await open({
      contracts: Object.values(enforcers).map(({ address }) => ({ address, abi: enforcerAbi })),
    })
    const refused = opaque("one of the guard's enforcers")
    for (const { address } of Object.values(enforcers))
      await expect(wallet.cardOf(wallet.dapp.send(hookCall(account, address)))).rejects.toMatchObject(refused)
    const [hook, pay] = [hookCall(account, enforcers.erc20.address), chain.pay()]
    for (const calls of [
      [hook, pay],
      [pay, hook, pay],
      [pay, { to: hook.to }],
    ])
      await expect(sendCalls(wallet, calls)).rejects.toMatchObject(refused)
    await expectNoOffer(wallet)
  })

  test("a user operation of the account is refused although its type is trusted, and another sender's is not", async () => {
    const wallet = await open()
    const laterEntryPoint = chain.addresses.router
    for (const entryPoint of [undefined, laterEntryPoint]) {
      const of = (sender) => userOperation(chain.id, sender, chain.transfer(), entryPoint)
      const contracts = [{ chainId: chain.id, address: of(account).domain.verifyingContract }]
      const trusted = { kind: 'type', name: 'PackedUserOperation', encodedType, contracts }
      await wallet.owner('decoders.trust', { decoder: trusted }, password)
      for (const sender of [account, account.toLowerCase()])
        await expect(wallet.cardOf(wallet.signTyped(of(sender)))).rejects.toMatchObject(
          opaque('user operation of the account itself'),
        )
      expect((await wallet.look(wallet.signTyped(of(chain.addresses.factory)))).title).toBe('Sign typed data')
    }
    await expectNoOffer(wallet)
  })
})

test('data for the account itself is refused once it has code, and an empty call is not', async () => {
  await chain.rpc('anvil_setCode', [account, '0x'])
  const note = { from: account, to: account, data: stringToHex('A note to myself') }
  const unguarded = await taughtWallet(chain, { contracts: [{ address: account, abi: accountAbi }] })
  expect((await unguarded.look(unguarded.dapp.send(note))).title).toBe('Send')

  const guarded = await guardedWallet(chain, { contracts: [{ address: account, abi: accountAbi }] })
  const refused = opaque('a call to the sender itself')
  for (const wallet of [guarded, unguarded]) {
    const asTransfer = { ...chain.transfer(), to: account }
    for (const call of [selfCall(chain.transfer()), asTransfer, note])
      await expect(wallet.cardOf(wallet.dapp.send(call))).rejects.toMatchObject(refused)
    await expect(sendCalls(wallet, [chain.pay(), selfCall(chain.transfer())])).rejects.toMatchObject(refused)
    await expectNoOffer(wallet)
    expect((await wallet.look(wallet.dapp.send({ from: account, to: account }))).title).toBe('Send')
  }
})

test('no method or field gets an authorisation signed', async () => {
  await chain.rpc('anvil_setCode', [account, '0x'])
  const wallet = await taughtWallet(chain)
  const authorization = { chainId: toHex(chain.id), address: delegate.address, nonce: '0x1' }
  const authorizationList = [authorization]
  for (const fields of [{ authorizationList }, { type: '0x4' }, { type: 4, authorizationList: [] }])
    await expect(wallet.dapp.send({ ...chain.pay(), ...fields })).rejects.toMatchObject(opaque('EIP-7702'))
  for (const method of ['eth_signAuthorization', 'wallet_signAuthorization', 'guard.turnOn'])
    await expect(wallet.dapp.request(method, [authorization])).rejects.toMatchObject({ code: 4200 })
  await expect(
    wallet.dapp.request('eth_sign', [account, hashAuthorization({ ...authorization, chainId: chain.id, nonce: 0 })]),
  ).rejects.toMatchObject(opaque('bare hash'))
  const unsent = wallet.dapp.request('eth_signTransaction', [{ ...chain.pay(), authorizationList }])
  await expect(unsent).rejects.toMatchObject(opaque('gives no one a signed'))
  const capabilities = { eip7702Auth: authorization }
  await expect(sendCalls(wallet, [chain.pay()], { capabilities })).rejects.toMatchObject({ code: 5700 })
  await expect(sendCalls(wallet, [{ ...chain.pay(), capabilities }])).rejects.toMatchObject({ code: 5700 })

  // Fields that the wallet does not know are left out of what it signs.
  const smuggled = { delegate: delegate.address, authorization, draft: { delegate: delegate.address } }
  const optional = { eip7702Auth: { ...authorization, optional: true } }
  for (const ask of [
    () => wallet.dapp.send({ ...chain.pay(), ...smuggled }),
    () =>
      sendCalls(wallet, [{ ...chain.pay(), authorizationList }], {
        ...smuggled,
        authorizationList,
        capabilities: optional,
      }),
  ]) {
    const card = await wallet.cardOf(ask())
    await wallet.approve(card)
    const status = await wallet.until(async () => {
      const status = await wallet.dapp.status(card.reviewHash)
      return status.state === 'reconciled' && status
    })
    expect((await chain.publicClient.getTransaction({ hash: status.transaction_hashes[0] })).type).toBe('eip1559')
  }
  expect(await codeOfAccount()).toBeUndefined()
})

test("a submitted action that copies the owner's delegation is refused", async () => {
  await chain.rpc('anvil_setCode', [account, '0x'])
  const wallet = await taughtWallet(chain)
  const { action } = await wallet.dapp.prepare({ to: delegationCall.target })
  const { id } = await wallet.owner('guard.turnOn', { chainId: chain.id, account })
  await wallet.nextCard()
  const [{ subject }] = await wallet.all('reviews', id)
  await wallet.owner('queue.reject', { id })

  const copy = { ...action, policy_version: subject.action.policy_version }
  await expect(wallet.dapp.submit(rehashed(copy))).rejects.toMatchObject({ data: { reason: 'POLICY_CHANGED' } })
  const asOwner = rehashed({ ...copy, requester: 'owner', intent_id: 'another' })
  await expect(wallet.dapp.submit(asOwner)).rejects.toMatchObject({ data: { reason: 'REQUESTER_MISMATCH' } })
  const withTerms = { ...rehashed({ ...copy, intent_id: 'third' }), guard: subject.guard }
  await expect(wallet.cardOf(wallet.dapp.submit(withTerms))).rejects.toThrow()
  expect(await codeOfAccount()).toBeUndefined()
})

test.each([
  ['a call to the sender itself', () => ({ chainId: 1, ...selfCall(chain.transfer()) })],
  [
    "one of the guard's enforcers",
    () => ({ chainId: 1, ...hookCall(account, enforcers.native.address), from: undefined }),
  ],
  ['This is a user operation', () => userOperation(1, account, chain.transfer())],
])('countersign explain refuses with "%s"', (words, request) => {
  const { status, stdout, stderr } = countersign(['explain', '-'], JSON.stringify(request()))
  expect([status, stdout + stderr]).toEqual([1, expect.stringContaining(words)])
})
