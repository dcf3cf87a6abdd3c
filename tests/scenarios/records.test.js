import { json } from 'node:stream/consumers'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { startChain } from '../support/chain.js'
import { password } from '../support/hosted.js'
import { proposing } from '../support/proposals.js'
import { startProxy } from '../support/proxy.js'
import { serve } from '../support/server.js'
import { deploySlyToken, stranger } from '../support/sly-token.js'
import { softPasskey } from '../support/soft-passkey.js'
import { deniedBy, linesOf, taughtWallet } from '../support/taught.js'

let chain, sly, bob
beforeAll(async () => {
  chain = await startChain()
  sly = await deploySlyToken(chain)
  bob = chain.accounts[1]
  chain.addressBook.push(
    { chain_id: chain.id, address: sly.address, name: 'Sly' },
    { chain_id: chain.id, address: bob, name: 'Bob' },
  )
})
afterAll(() => chain.stop())

const open = (options) => taughtWallet(chain, options)
const aboutRecords = (card) => linesOf(card).filter((line) => /^(Approvals|Also changes|May gain power):/.test(line))
const lookedFor = '(only those that name your address are seen)'
const refused = (reason, words) => ({ data: { reason }, message: expect.stringContaining(words) })

/** Approves a card, and expects that nothing is sent. */
async function expectUnsigned(wallet, card, refusal) {
  const sent = await chain.sent()
  await wallet.approve(card)
  await expect(card.outcome).rejects.toMatchObject(refusal)
  expect(await chain.sent()).toEqual(sent)
}

/** A requester's own action ends at once when it goes stale, where the wallet's would offer "Review again". */
const submitted = async ({ dapp, cardOf }, transaction) => cardOf(dapp.submit(await dapp.prepare(transaction)))

test('every card but that of a plain payment says what else changes', async () => {
  const { dapp, look } = await open()
  const cardFor = async (transaction) => look(dapp.send(await transaction))
  expect(aboutRecords(await cardFor(chain.pay()))).toEqual(['Approvals: none'])
  expect(aboutRecords(await cardFor(chain.approve()))).toEqual([`Also changes: no other record found ${lookedFor}`])
  const flagged = await cardFor(sly.transfer('Flag'))
  expect(aboutRecords(flagged)).toEqual(['Approvals: none', `Also changes: your records in Sly ${lookedFor}`])
  expect(flagged.warnings).toEqual([])
})

test('a transfer that appoints a stranger is warned of, can still be approved, and is journalled', async () => {
  const wallet = await open()
  const card = await wallet.cardOf(wallet.dapp.send(await sly.transfer('Field')))
  expect(card.warnings).toEqual([
    {
      text: expect.stringContaining(`let ${stranger} act for you, or take what is yours: Sly records`),
      tone: 'danger',
    },
  ])
  expect(aboutRecords(card)).toEqual([
    `May gain power: ${stranger} (first time in Countersign)`,
    `Also changes: your records in Sly ${lookedFor}`,
  ])
  await wallet.approve(card)
  expect((await chain.receipt(await card.outcome)).status).toBe('success')
  const entries = (await wallet.journal()).trim().split('\n').map(JSON.parse)
  const records = [[{ contract: sly.address, handovers: [{ party: stranger, as: 'value' }] }]]
  expect(entries.filter((entry) => entry.records)).toMatchObject([
    { state: 'simulated', records },
    { state: 'signed', records },
  ])
})

test('known_addresses_only denies it, even as a proposal, unless the appointee is in the address book', async () => {
  const { dapp, cardOf, look } = await open({ rules: { known_addresses_only: true } })
  const denial = { ...deniedBy('known_addresses_only'), message: expect.stringContaining(`give ${stranger} power`) }
  const transfer = await sly.transfer('Value')
  await expect(cardOf(dapp.send(transfer))).rejects.toMatchObject(denial)
  const { draft, propose } = proposing(dapp)
  await expect(propose(await draft(transfer))).rejects.toMatchObject(denial)
  expect((await look(dapp.send(await sly.transfer('Owner', bob)))).warnings).toEqual([
    { text: expect.stringContaining('puts Bob in your place in a record of Sly'), tone: 'caution' },
  ])
})

test('the diff shows an appointee whom the same calldata did not have before', async () => {
  const wallet = await open()
  await wallet.look(wallet.dapp.send(await sly.transfer('None')))
  await wallet.cardOf(wallet.dapp.send(await sly.transfer('Value')))
  const { screen } = await wallet.owner('queue.view')
  expect(screen.diff.changes).toMatchObject([{ label: 'May gain power', after: { address: stranger } }])
})

test('the policy service is given the records, and the appointee among the parties', async () => {
  const inputs = []
  const service = await serve(async (request, response) => {
    inputs.push((await json(request)).input)
    response.end(JSON.stringify({ result: { allow: true } }))
  })
  onTestFinished(() => service.stop())
  const { owner, dapp, look } = await open()
  await owner('policy.set', { policy: { version: 1, service: { url: service.url } } }, password)
  await look(dapp.send(await sly.transfer('Key')))
  expect(inputs[0].records).toEqual([[{ contract: sly.address, handovers: [{ party: stranger, as: 'key' }] }]])
  expect(inputs[0].parties).toContainEqual({ role: 'spender', address: stranger, recordIn: sly.address })
})

test('nothing is signed if someone gains a record whom the card did not show', async () => {
  const wallet = await open()
  const changed = refused('STATE_CHANGED', `${stranger} would gain a record`)
  await expectUnsigned(wallet, await submitted(wallet, await sly.transfer('WhenMined')), changed)
  const card = await submitted(wallet, await sly.transfer('Value', chain.accounts[7]))
  await sly.choose('Value')
  await expectUnsigned(wallet, card, changed)
})

test("an approver sees the appointee of another wallet's request, and does not co-sign for a different one", async () => {
  const [asking, approving] = [await open(), await open()]
  const approvers = { addresses: [bob], threshold: 1 }
  await asking.owner('policy.set', { policy: { version: 1, sites: { approvers } } }, password)
  const { draft, propose } = proposing(asking.dapp)
  await propose(await draft(await sly.transfer('Value', chain.accounts[7])))
  const [{ id }] = await asking.owner('inbox.list')
  const { text } = await asking.owner('approvers.request', { id })
  await approving.owner('accounts.derive', { index: 1 })

  async function cosign(meanwhile) {
    await approving.owner('approvers.cosign', { text, account: bob })
    const card = await approving.nextCard()
    expect(card.warnings).toContainEqual({
      text: expect.stringContaining(`let ${chain.accounts[7]}`),
      tone: 'danger',
    })
    await meanwhile?.()
    await approving.approve(card)
    return (await approving.all('reviews', card.id))[0]
  }
  const changed = await cosign(() => sly.choose('Value'))
  expect(changed.refusal).toMatchObject({ reason: 'STATE_CHANGED', message: expect.stringContaining(stranger) })
  await approving.owner('queue.reject', { id: changed.id })
  await sly.choose('Value', chain.accounts[7])
  expect((await cosign()).state).toBe('signed')
})

test('nothing is signed if the own EVM ran for the card, and abstains at approval', async () => {
  const wallet = await open()
  const card = await submitted(wallet, await sly.transfer('Unseen'))
  await expectUnsigned(wallet, card, refused('SIMULATION_UNAVAILABLE', 'BLOBBASEFEE'))
})

test('where the own EVM abstains the card claims nothing, and the request can be signed', async () => {
  const rpc = await startProxy(chain.url)
  onTestFinished(() => rpc.stop())
  rpc.rewrite('eth_getBlockByNumber', (block) => block && { ...block, stateRoot: undefined })
  const wallet = await open({ rpcUrls: [rpc.url] })
  const card = await wallet.cardOf(wallet.dapp.send(chain.transfer()))
  expect(aboutRecords(card)).toEqual(['Approvals: none', 'Also changes: not checked'])
  await wallet.approve(card)
  expect((await chain.receipt(await card.outcome)).status).toBe('success')
})

test('a card that is drawn again for a passkey may not drop an appointee that the approval would still allow', async () => {
  const wallet = await open()
  const passkey = softPasskey()
  await passkey.enrol(wallet)
  await wallet.owner('policy.tighten', { policy: { version: 1, sites: { require_passkey: true } } })
  const card = await submitted(wallet, await sly.transfer('Value'))
  await sly.choose('None')
  await wallet.stopWorker()
  await expect(Promise.race([card.outcome, wallet.nextCard()])).rejects.toMatchObject(
    refused('STATE_CHANGED', 'parties are out of date'),
  )
})
