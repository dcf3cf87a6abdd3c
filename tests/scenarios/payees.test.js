import { encodePaymentRequiredHeader } from '@x402/core/http'
import { afterAll, beforeAll, expect, test } from 'vitest'
import { payeeRequestCard } from '../../lib/core/card/payee-request.ts'
import { payX402 } from '../../lib/sdk/index.ts'
import { ether, usdc } from '../support/calls.js'
import { startChain } from '../support/chain.js'
import { password } from '../support/hosted.js'
import { deniedBy } from '../support/taught.js'
import { payment, treasuryOn } from '../support/treasury.js'

let chain
let address
beforeAll(async () => {
  chain = await startChain()
  address = chain.accounts[6]
})
afterAll(() => chain.stop())

async function accept(wallet, given = password) {
  const [{ id, chainId, address, name }] = await wallet.owner('payees.list')
  return wallet.owner('payees.accept', { id, chainId, address, name }, given)
}

test('a payee needs the password, and can then be paid, but not called, granted to or given the proceeds of a swap', async () => {
  const { wallet, client, request, propose, carryOut } = await treasuryOn(chain)
  expect(await client.requestPayee({ name: 'Acme', address: address.toLowerCase() })).toMatchObject({
    state: 'waiting',
    address,
  })
  await expect(accept(wallet, 'not the password')).rejects.toThrow(/password/i)
  await expect(propose('early', payment('Acme', 1))).rejects.toMatchObject({ reason: 'UNKNOWN_ADDRESS' })
  await accept(wallet)
  expect(await client.listPayeeRequests()).toMatchObject([{ state: 'accepted', name: 'Acme' }])
  const payments = [payment('Acme', 1), { ...payment('Acme', 1), token: 'native' }]
  expect(await carryOut(await propose('paid', payments))).toMatchObject({ state: 'reconciled' })

  await chain.send(chain.approve())
  const misuses = [chain.approve({ spender: address }), await chain.swap({ to: address })]
  // Renaming and importing are what an owner does without a thought for what the entry allows.
  await wallet.owner('book.add', { entries: [{ chain_id: chain.id, address, name: 'Acme Ltd' }] })
  for (const misuse of misuses) {
    await expect(request('eth_sendTransaction', [misuse])).rejects.toMatchObject({
      ...deniedBy('known_addresses_only'),
      message: expect.stringContaining('for payments only'),
    })
  }
  const allowance = { type: 'approve', token: 'USDC', spender: 'Acme Ltd', amount: usdc(1) }
  await expect(propose('allow', allowance)).rejects.toMatchObject({ by: 'builder', reason: 'UNKNOWN_ADDRESS' })
  await wallet.owner('book.widen', { chain_id: chain.id, address }, password)
  expect(await propose('allow', allowance)).toHaveProperty('proposal_hash')
})

test('a contract that is a payee cannot be called', async () => {
  const { wallet, client, request } = await treasuryOn(chain)
  const vault = await chain.deploy('Vault', [chain.addresses.usdc])
  await client.requestPayee({ name: 'Vault', address: vault.address })
  await accept(wallet)
  await expect(
    request('eth_sendTransaction', [chain.transfer({ token: vault.address, amount: 0n })]),
  ).rejects.toMatchObject(deniedBy('known_addresses_only'))
})

test('a repeat changes nothing that the owner reads, a rejection stands, and a namesake is warned of', async () => {
  const { wallet, client } = await treasuryOn(chain)
  await client.requestPayee({ name: 'a l i c e', address })
  await client.requestPayee({ name: 'Other', address })
  const [asked, ...others] = await wallet.owner('payees.list')
  expect(others).toEqual([])
  expect(asked).toMatchObject({
    name: 'a l i c e',
    warnings: [{ tone: 'danger', text: expect.stringContaining(chain.accounts[1]) }],
  })
  await wallet.owner('payees.reject', { id: asked.id })
  expect(await client.requestPayee({ name: 'Acme', address })).toMatchObject({ state: 'rejected' })
  expect(await wallet.owner('payees.list')).toEqual([])

  for (const bad of [{ name: 'Ac\u202Eme' }, { name: ' ' }, { address: '0x1234' }, { address: `0x${'0'.repeat(40)}` }])
    await expect(client.requestPayee({ name: 'Acme', address: chain.accounts[7], ...bad })).rejects.toMatchObject({
      code: -32602,
    })
  await expect(wallet.dapp.request('countersign_requestPayee', [{ name: 'Acme', address }])).rejects.toMatchObject({
    code: 4200,
  })
})

test("a namesake in the owner's book comes before a listed token, which is named as what it is", () => {
  const [token, alice] = chain.accounts
  const listed = [token, { source: 'token', name: 'My Neighbor Alice', token: { symbol: 'ALICE', decimals: 6 } }]
  const warningsWith = (...entries) =>
    payeeRequestCard(
      { directory: new Map(entries), booked: [], watched: [], familiar: new Set() },
      { name: 'Alice', address },
      [],
    ).warnings
  expect(warningsWith(listed)).toMatchObject([{ tone: 'caution', text: expect.stringContaining('a listed token') }])
  expect(warningsWith(listed, [alice, { source: 'book', name: 'Alice' }])).toMatchObject([
    { tone: 'danger', text: expect.stringContaining(alice) },
  ])
})

test('an x402 demand is paid once under its intent, and only to a known payee', async () => {
  const { wallet, client } = await treasuryOn(chain)
  const { address: asset } = await chain.deploy('PaymentToken', [chain.accounts[0]])
  await wallet.owner('book.add', { entries: [{ chain_id: chain.id, address: asset, name: 'Euro' }] })
  const terms = { scheme: 'exact', asset, maxTimeoutSeconds: 60, extra: { name: 'Euro Coin', version: '1' } }
  const demandOf = (fields) =>
    encodePaymentRequiredHeader({
      ...{ x402Version: 2, resource: { url: 'https://api.example/report?key=secret' } },
      accepts: [
        { ...terms, network: `eip155:${chain.id}`, amount: `${ether(1)}`, payTo: chain.accounts[1], ...fields },
      ],
    })
  const pay = (fields) => payX402(client, demandOf(fields), { intent_id: 'report' })
  await expect(pay({ payTo: address })).rejects.toMatchObject({ reason: 'UNKNOWN_ADDRESS' })
  await expect(pay({ network: 'eip155:8453' })).rejects.toMatchObject({ reason: 'CHAIN_MISMATCH' })
  await expect(payX402(client, 'Pay me', { intent_id: 'report' })).rejects.toMatchObject({ code: -32602 })

  const paying = Promise.all([pay(), pay()])
  const card = await wallet.cardOf(paying)
  const payee = card.rows.flatMap(({ lines = [] }) => lines).find(({ party }) => party?.name === 'Alice')
  expect(payee.references).toEqual([{ text: 'x402: https://api.example/report' }])
  await wallet.approve(card)
  const [first, second] = await paying
  expect(first).toMatchObject({ state: 'signed', header: { name: 'PAYMENT-SIGNATURE' } })
  expect([second, await pay()]).toEqual([first, first])
  await expect(pay({ amount: `${ether(2)}` })).rejects.toMatchObject({ reason: 'INTENT_ALREADY_SIGNED' })
  const { warnings } = await wallet.look(payX402(client, demandOf(), { intent_id: 'again' }))
  expect(warnings).toMatchObject([{ tone: 'caution', text: expect.stringContaining('Possible duplicate') }])
  const dearer = payX402(client, demandOf({ amount: `${ether(3)}` }), { intent_id: 'dearer' })
  expect((await wallet.look(dearer)).warnings).toEqual([])
})
