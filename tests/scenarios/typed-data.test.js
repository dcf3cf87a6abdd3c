import { ExactEvmScheme } from '@x402/evm'
import { UptoEvmScheme } from '@x402/evm/upto/client'
import { maxUint256, stringify, verifyTypedData } from 'viem'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { usdc } from '../support/calls.js'
import { startChain } from '../support/chain.js'
import { password } from '../support/hosted.js'
import { deniedBy, linesOf, pairAgent, taughtWallet } from '../support/taught.js'
import {
  guestbookEntry,
  never,
  onHyperliquid,
  onSnapshot,
  snapshotVote,
  tradingAction,
} from '../support/typed-messages.js'

let chain, account, payee, stranger
beforeAll(async () => {
  chain = await startChain()
  ;[account, payee, stranger] = [chain.accounts[0], chain.accounts[2], chain.accounts[6]]
  chain.addressBook.push({ chain_id: chain.id, address: payee, name: 'Payee' })
})
afterAll(() => chain.stop())

const opaque = { data: { reason: 'OPAQUE_PAYLOAD' } }

describe("an agent's x402 payment through Permit2", () => {
  /** Pays with x402's own client. `change` alters what the client asks to have signed. */
  function pay(sign, Scheme, { payTo = payee, amount = usdc(3), asset = chain.addresses.usdc, change } = {}) {
    const signed = {}
    const signTypedData = (data) => {
      signed.data = { ...data, message: { ...data.message, ...change } }
      return sign(signed.data)
    }
    const extra = { assetTransferMethod: 'permit2', facilitatorAddress: stranger }
    const terms = { network: `eip155:${chain.id}`, asset, amount: `${amount}`, payTo, maxTimeoutSeconds: 300, extra }
    return new Scheme({ address: account, signTypedData })
      .createPaymentPayload(2, terms)
      .then(({ payload }) => verifyTypedData({ ...signed.data, address: account, signature: payload.signature }))
  }

  test.for([
    ['exact', ExactEvmScheme, 'Send: 3 USDC'],
    ['upto', UptoEvmScheme, 'Send at most: 3 USDC'],
  ])('%s reaches a payee in the address book, within the limits, and nobody else', async ([, Scheme, line]) => {
    const wallet = await taughtWallet(chain)
    const sign = await pairAgent(wallet, account)
    const refusalOf = (terms) => expect(wallet.cardOf(pay(sign, Scheme, terms))).rejects
    async function approve() {
      const card = await wallet.cardOf(pay(sign, Scheme))
      await wallet.approve(card)
      expect(await card.outcome).toBe(true)
      return card
    }

    const card = await approve()
    expect(card.warnings).toEqual([])
    expect(linesOf(card).join('\n')).toMatch(new RegExp(`${line}.*\nRecipient: Payee`))
    await refusalOf({ payTo: stranger }).toMatchObject(deniedBy('known_addresses_only'))
    await refusalOf({ asset: stranger }).toMatchObject(deniedBy('known_addresses_only'))
    await refusalOf({ change: { spender: stranger } }).toMatchObject({ data: { reason: 'POLICY_DENIED' } })

    // An agent may make no unlimited payment, so a site asks for these.
    const fromSite = (data) => wallet.dapp.request('eth_signTypedData_v4', [account, stringify(data)])
    for (const [terms, text, tone] of [
      [{ amount: maxUint256 }, 'too large to be a limit', 'danger'],
      [{ amount: 2n ** 127n }, 'too large to be a limit', 'danger'],
      [{ amount: usdc(2), change: { deadline: never } }, 'more than a year', 'caution'],
    ]) {
      const { warnings } = await wallet.look(pay(fromSite, Scheme, terms))
      expect(warnings).toEqual([{ text: expect.stringContaining(text), tone }])
    }

    const limit = { chain_id: chain.id, asset: `erc20:${chain.addresses.usdc.toLowerCase()}`, per_day: `${usdc(8)}` }
    await wallet.owner('policy.tighten', { policy: { version: 1, agents: { limits: [limit] } } })
    await approve()
    await refusalOf().toMatchObject(deniedBy('limits'))
  })
})

test('the policy judges what a service message gives', async () => {
  const wallet = await taughtWallet(chain, { rules: { known_addresses_only: true } })
  const look = (data) => wallet.look(wallet.signTyped(data))
  const send = (destination) =>
    onHyperliquid(
      'UsdSend',
      'string destination,string amount,uint64 time',
      { destination, amount: '5', time: 1 },
      chain.id,
    )
  const alias = onSnapshot({ Alias: 'address from,address alias,uint64 timestamp' }, { from: account, alias: stranger })
  const settings = onSnapshot(
    { Space: 'address from,string space,uint64 timestamp,string settings' },
    { from: account, space: 'a.eth', settings: '{}' },
  )
  expect(linesOf(await look(send(payee)))).toContain('Valid on: Hyperliquid')
  for (const data of [send(stranger), alias, settings]) {
    await expect(look(data)).rejects.toMatchObject(deniedBy('known_addresses_only'))
  }

  const limits = [{ chain_id: chain.id, asset: 'native', per_day: '1' }]
  await wallet.owner('policy.tighten', { policy: { version: 1, sites: { known_addresses_only: true, limits } } })
  expect((await look(snapshotVote(account))).warnings).toEqual([])
  await expect(look(send(payee))).rejects.toMatchObject(deniedBy('limits'))
  // Its domain names another chain, but switching to that would not help.
  await expect(look(tradingAction)).rejects.toMatchObject(opaque)
})

test('a type that is trusted for a site holds for that site, type and domain alone, until it is removed', async () => {
  const wallet = await taughtWallet(chain)
  const { origin } = wallet.dapp
  const look = (data) => wallet.look(wallet.signTyped(data))
  await expect(look(guestbookEntry())).rejects.toMatchObject(opaque)
  const listed = () => wallet.owner('refusals.list', { requester: origin })
  await expect.poll(listed).toHaveLength(1)
  const [{ unread, card }] = await listed()
  expect(card.wayOut).toContain('trust its type for this site')

  const decoder = { kind: 'type', name: 'Entry', encodedType: unread.encodedType, contracts: [], site: unread.site }
  await expect(wallet.owner('decoders.add', { decoders: [decoder], group: '' })).rejects.toThrow('needs the password')
  await wallet.owner('decoders.trust', { decoder }, password)
  const trusted = await look(guestbookEntry())
  expect(linesOf(trusted)).toContain('Read by: A type that you trust for this site')
  expect(trusted.warnings).toContainEqual({ text: expect.stringContaining('Effects unknown'), tone: 'caution' })
  expect(await wallet.journal()).toContain(`Entry, from ${origin}`)

  const others = [
    guestbookEntry({ version: '2' }),
    guestbookEntry({ verifyingContract: stranger }),
    guestbookEntry({}, 'string text,bytes picture'),
  ]
  for (const data of others) await expect(look(data)).rejects.toMatchObject(opaque)
  const neighbour = wallet.site('https://www.app.example')
  await wallet.owner('sites.connect', { origin: neighbour.origin })
  const fromNeighbour = neighbour.request('eth_signTypedData_v4', [account, guestbookEntry()])
  await expect(wallet.cardOf(fromNeighbour)).rejects.toMatchObject(opaque)
  const sign = await pairAgent(wallet, account)
  await expect(wallet.cardOf(sign(guestbookEntry()))).rejects.toMatchObject(opaque)

  const { file } = await wallet.owner('backup.create', {}, password)
  const [{ id, summary }] = (await wallet.owner('decoders.list')).decoders
  expect(summary.site).toMatchObject({ origin, domain: 'name "Guestbook", version "1"' })
  await wallet.owner('decoders.remove', { ids: [id] })
  await expect(look(guestbookEntry())).rejects.toMatchObject(opaque)
  await wallet.owner('backup.merge', { file, password, also: [`decoder ${id}`] }, password)
  expect((await look(guestbookEntry())).title).toBe('Sign typed data')
})
