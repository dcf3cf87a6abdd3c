import { getAddress } from 'viem'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { standingOf } from '../../components/guard/standing.ts'
import { delegate } from '../../lib/core/action/guard/contracts.ts'
import { refusalCard } from '../../lib/core/card/refusal-card.ts'
import { usdc } from '../support/calls.js'
import { signOn, softDevice } from '../support/device.js'
import { deviceWallet } from '../support/device-wallet.js'
import { settled, startGuardedChain } from '../support/guard.js'
import { password } from '../support/hosted.js'
import { deniedBy, linesOf, taughtWallet } from '../support/taught.js'

// What the wallet suggests, says and advises for accounts whose key it does not hold.

let chain
beforeAll(async () => {
  chain = await startGuardedChain()
})
afterAll(() => chain.stop())

async function refusalOf(wallet, requester = wallet.dapp.origin) {
  const list = () => wallet.owner('refusals.list', { requester })
  await expect.poll(list, { timeout: 20_000 }).toHaveLength(1)
  return (await list())[0].card
}

test('a watched address is not suggested, named, offered to an agent or known to the policy', async () => {
  const [account, to] = chain.accounts
  const wallet = await taughtWallet(chain, { rules: { known_addresses_only: true } })
  await wallet.owner('accounts.watch', { text: to, name: 'Whale' })
  const suggested = await wallet.owner('send.suggestions', { chainId: chain.id, account, text: '' })
  expect(suggested.map(({ address }) => address)).not.toContain(to)
  const { to: shown, remarks } = await wallet.owner('send.recipient', { chainId: chain.id, text: to })
  expect([shown.name, remarks]).toEqual([undefined, [{ text: 'first time in Countersign', tone: 'caution' }]])
  await expect(wallet.dapp.send(chain.pay({ to }))).rejects.toMatchObject(deniedBy('known_addresses_only'))

  await wallet.owner('accounts.select', { address: to })
  wallet.sayOnBridge({ type: 'pair', agent: 'buyer', credential_hash: `0x${'11'.repeat(32)}` })
  const { prompt } = (await wallet.until(() => wallet.owner('queue.view'))).screen
  expect(prompt.offer.accounts.map(({ kind }) => kind)).toEqual(['phrase', 'watch'])
  expect(prompt.suggested.accounts).toEqual([])
})

test('watching a look-alike keeps its warning, and a look-alike of a watched address gets one', async () => {
  const imitate = (address) => getAddress(`${address.slice(0, 6)}${'0'.repeat(32)}${address.slice(-4)}`.toLowerCase())
  const wallet = await taughtWallet(chain)
  const [own, stranger] = chain.accounts
  for (const text of [imitate(own), stranger]) await wallet.owner('accounts.watch', { text })
  for (const to of [imitate(own), imitate(stranger)]) {
    const card = await wallet.look(wallet.dapp.send(chain.pay({ to })))
    expect(linesOf(card).join()).toContain('looks like another address')
    const { warnings } = await wallet.owner('send.recipient', { chainId: chain.id, text: to })
    expect(warnings).toMatchObject([{ tone: 'danger' }])
  }
})

test("a watched account's allowances are found for the address book, and only while they last", async () => {
  const from = chain.accounts[1]
  const wallet = await taughtWallet(chain)
  await wallet.owner('accounts.watch', { text: from })
  const list = async () => (await wallet.owner('allowances.list', { chainId: chain.id, account: from })).allowances
  await chain.send({ ...chain.approve({ amount: usdc(7) }), from })
  expect(await list()).toMatchObject([{ spender: { address: chain.addresses.router }, amount: { number: '7' } }])
  await chain.send({ ...chain.approve({ amount: 0n }), from })
  expect(await list()).toEqual([])
})

test.for([
  ['ledger', true],
  ['qr', false],
])('an unread call of a %s account is pointed to the guard: %s', async ([kind, isPointed]) => {
  const wallet = await deviceWallet(chain, { kind })
  const call = wallet.own({ to: chain.addresses.router, data: '0xfedcba98' })
  const { message, data } = await wallet.dapp.send(call).catch((error) => error)
  expect(data.reason).toBe('OPAQUE_PAYLOAD')
  expect(message.includes('With the guard on')).toBe(isPointed)
})

test('the slippage rule advises the guard only to an account that can turn it on', () => {
  const refusal = { reason: 'POLICY_DENIED', rule: 'max_slippage_bps', message: '', details: [] }
  const advises = (signer) =>
    refusalCard(refusal, { requester: 'owner', chain: '' }, { guard: 'mayHelp', signer }).wayOut.includes('guard')
  expect(['phrase', 'key', 'ledger', 'qr', 'watch'].filter(advises)).toEqual(['phrase', 'key', 'ledger'])
})

test('a guarded account that moves to a QR signer can turn the guard off, and is told why not on', async () => {
  const wallet = await deviceWallet(chain, { index: 5 })
  const scope = { chainId: chain.id, account: wallet.device.address }
  const { id } = await wallet.owner('guard.turnOn', scope)
  await wallet.approve(await wallet.nextCard())
  await signOn(wallet, wallet.device)
  await settled(wallet, id)
  await wallet.owner('accounts.addDevice', { accounts: [softDevice({ kind: 'qr', index: 5 }).account] })
  expect(standingOf(await wallet.owner('guard.status', scope), undefined, 'qr').steps).toEqual(['turnOff'])
  await wallet.owner('guard.turnOff', scope, password)
  expect(await wallet.owner('guard.status', scope)).toMatchObject({ isOn: false, delegate: delegate.address })

  await wallet.owner('guard.turnOn', scope)
  expect(await refusalOf(wallet, 'owner')).toMatchObject({
    title: 'This account cannot change its delegation',
    wayOut: expect.stringContaining('use an account on a Ledger'),
  })
})

test.for(['qr', 'watch'])('no guard screen offers a %s account a step that needs an authorisation', (kind) => {
  for (const isOn of [true, false])
    for (const to of [undefined, delegate.address, chain.addresses.router])
      for (const lacking of [[], ['a contract']]) {
        const { steps, text } = standingOf({ isOn, delegate: to, lacking }, undefined, kind)
        expect(steps).toEqual(isOn ? ['turnOff'] : [])
        expect(text).not.toMatch(/turn (it|the guard) on|put the guard back|Remove it/)
      }
})

test('a wallet with no stored key is led out of the passkey rule', async () => {
  const wallet = await deviceWallet(chain)
  await wallet.owner('accounts.remove', { address: chain.accounts[0] }, password)
  const policy = { version: 1, sites: { require_passkey: true } }
  expect((await wallet.owner('policy.preview', { policy })).warnings.join()).toContain('turn this rule off')
  await wallet.owner('policy.tighten', { policy })
  const pay = () => wallet.dapp.send(wallet.own(chain.pay()))
  await expect(pay()).rejects.toMatchObject(deniedBy('require_passkey'))
  expect((await refusalOf(wallet)).wayOut).toContain('Turn the Passkey rule off')
  await wallet.owner('policy.set', { policy: { version: 1, sites: {} } }, password)
  expect((await wallet.look(pay())).signer.kind).toBe('ledger')
})

test('a refusal after a handover does not say that nothing was signed', async () => {
  const wallet = await deviceWallet(chain, { index: 6 })
  const { outcome } = await wallet.handOver(wallet.dapp.submit(await wallet.dapp.prepare(wallet.own(chain.pay()))))
  wallet.moveClock(601)
  await expect(outcome).rejects.toMatchObject({ data: { reason: 'EXPIRED' } })
  expect(await refusalOf(wallet)).toMatchObject({ mayBeSigned: true })
})
