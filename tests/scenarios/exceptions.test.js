import { erc20Abi, maxUint256 } from 'viem'
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest'
import { actionSchema } from '../../lib/core/action/action.ts'
import { hashAction } from '../../lib/core/action/hash.ts'
import { ether, usdc } from '../support/calls.js'
import { startChain } from '../support/chain.js'
import { countersign } from '../support/command.js'
import { password } from '../support/hosted.js'
import { serve } from '../support/server.js'
import { deniedBy, linesOf, pairAgent, taughtWallet } from '../support/taught.js'

let chain
let stranger

beforeAll(async () => {
  chain = await startChain()
  await chain.send(chain.approve({ amount: usdc(50_000) }))
  stranger = await chain.deploy('Token', ['Other', 'OTH', 18])
})
afterAll(() => chain.stop())

const send = (build) => async (site) => site.send(await build())
const tagged = (call, bytes) => ({ ...call, data: call.data + 'ab'.repeat(bytes) })
const unlimited = () => chain.approve({ amount: maxUint256 })
const limit = (asset, caps) => ({ chain_id: chain.id, asset, ...caps })
const usdcAsset = () => `erc20:${chain.addresses.usdc.toLowerCase()}`
const approvers = () => ({ addresses: [chain.accounts[5]], threshold: 1 })

/** Only the dictionary names this function. */
const unverified = () => chain.call(stranger.address, stranger.abi, 'mint', [chain.accounts[0], 1n])

const greeting = () => ({
  domain: { name: 'Guestbook', chainId: chain.id, verifyingContract: chain.addresses.router },
  types: { Greeting: [{ name: 'words', type: 'string' }] },
  primaryType: 'Greeting',
  message: { words: 'Hello' },
})
const undescribed = (site) => site.request('eth_signTypedData_v4', [chain.accounts[0], greeting()])

/** An allowance this far below the token's supply. */
const nearSupply = (gap) => async () => {
  const supply = { address: chain.addresses.usdc, abi: erc20Abi, functionName: 'totalSupply' }
  return chain.approve({ amount: (await chain.publicClient.readContract(supply)) - gap })
}

const noticeOf = (wallet, requester) =>
  wallet.until(async () => (await wallet.owner('refusals.list', { requester }))[0])

async function longLived(site) {
  const { action } = await site.prepare(chain.transfer())
  const later = { ...action, expires_at: Number(action.expires_at) + 900 }
  return site.submit({ action: later, review_hash: hashAction(actionSchema.parse(later)) })
}

async function deny(rules, ask, rule) {
  const wallet = await taughtWallet(chain)
  await wallet.owner(
    rules.approvers ? 'policy.set' : 'policy.tighten',
    { policy: { version: 1, sites: rules } },
    password,
  )
  await expect(ask(wallet.dapp)).rejects.toMatchObject(deniedBy(rule))
  const requester = wallet.dapp.origin
  const notice = await noticeOf(wallet, requester)
  const refusal = { id: notice.id, requester }
  return { wallet, notice, refusal, offer: await wallet.owner('refusals.exception', refusal) }
}

const amount = expect.stringMatching(/^\d{3}0+$/)

/** The rule that denies, the general rules, the request, the exception that fits, and one line of what it is said to be. */
const offered = [
  [
    'max_slippage_bps',
    () => ({}),
    send(() => chain.swap({ slippageBps: 1500 })),
    () => ({ max_slippage_bps: expect.toBeOneOf([1510, 1520]) }),
    /^Most slippage: 10% → 15\.\d%$/,
  ],
  [
    'max_trailing_bytes',
    () => ({}),
    send(() => tagged(chain.transfer(), 600)),
    () => ({ max_trailing_bytes: 600 }),
    /512 bytes → 600 bytes$/,
  ],
  ['max_lifetime_seconds', () => ({}), longLived, () => ({ max_lifetime_seconds: 1260 }), /10 minutes → 21 minutes$/],
  [
    'allow_unlimited_grants',
    () => ({ allow_unlimited_grants: false, max_trailing_bytes: 0 }),
    send(() => tagged(unlimited(), 8)),
    () => ({ allow_unlimited_grants: true, max_trailing_bytes: 8 }),
    /^Unlimited allowances: Refused → Allowed$/,
  ],
  [
    'allow_undescribed_typed_data',
    () => ({ allow_undescribed_typed_data: false }),
    undescribed,
    () => ({ allow_undescribed_typed_data: true, allow_unverified_readings: false }),
    /^Signatures of unknown effect: Refused → Allowed$/,
  ],
  [
    'allow_unverified_readings',
    () => ({ allow_unverified_readings: false }),
    send(unverified),
    () => ({ allow_unverified_readings: true }),
    /^Unverified function names: Refused → Allowed$/,
  ],
  [
    'max_fee',
    () => ({
      max_fee: [
        { chain_id: 1, amount: '7' },
        { chain_id: chain.id, amount: '1' },
      ],
    }),
    send(() => chain.transfer()),
    () => ({
      max_fee: [
        { chain_id: 1, amount: '7' },
        { chain_id: chain.id, amount },
      ],
    }),
    /^Fee cap on Anvil: .* → 0\.0\d+ ETH$/,
  ],
  [
    'limits',
    () => ({ limits: [limit(usdcAsset(), { per_action: '5000000', per_day: '900000000' })] }),
    send(() => chain.transfer()),
    () => ({
      limits: [
        limit(usdcAsset(), { per_action: '100000000', per_day: '900000000' }),
        limit('native', { per_day: amount }),
      ],
    }),
    /5 USDC at once, 900 USDC a day → 100 USDC at once, 900 USDC a day$/,
  ],
]

test.each(offered)(
  'an exception to %s lets the repeated request pass, for that site alone',
  async (rule, rules, ask, exception, line) => {
    const { wallet, refusal, offer } = await deny(rules(), ask, rule)
    expect(linesOf(offer)).toContainEqual(expect.stringMatching(line))
    expect(offer.rows.length).toBeGreaterThanOrEqual(Object.keys(exception()).length)
    expect(offer.consequences).not.toEqual([])
    await wallet.owner('refusals.makeException', refusal, password)
    const { policy } = await wallet.owner('policy.get')
    expect(policy).toEqual({ version: 1, sites: rules(), requesters: { [refusal.requester]: exception() } })
    expect(await wallet.owner('queue.view')).toBeNull()

    expect((await wallet.look(ask(wallet.dapp))).requester).toBe(refusal.requester)
    const other = wallet.site('https://other.example')
    await wallet.owner('sites.connect', { origin: other.origin })
    await expect(ask(other)).rejects.toMatchObject(deniedBy(rule))
  },
)

const notOffered = [
  ['a swap with no minimum', 'max_slippage_bps', () => ({}), send(() => chain.swap({ amountOutMin: 0n }))],
  ["a token's whole supply under limits", 'limits', () => ({ limits: [] }), send(nearSupply(0n))],
  ['an amount that rounds up to the supply', 'limits', () => ({ limits: [] }), send(nearSupply(1n))],
  [
    'an unlimited amount under limits',
    'limits',
    () => ({ limits: [limit('native', { per_day: `${ether(1)}` })] }),
    send(unlimited),
  ],
  ['undescribed data under limits', 'allow_undescribed_typed_data', () => ({ limits: [] }), undescribed],
  [
    'an unverified name under approvers',
    'allow_unverified_readings',
    () => ({ approvers: approvers() }),
    send(unverified),
  ],
  [
    'a request that also lacks a passkey',
    'allow_unlimited_grants',
    () => ({ allow_unlimited_grants: false, require_passkey: true }),
    send(unlimited),
  ],
]

test.each(notOffered)('there is none for %s', async (_, rule, rules, ask) => {
  const { notice, offer } = await deny(rules(), ask, rule)
  expect([notice.exception, offer]).toEqual([undefined, null])
  expect(notice.card.wayOut).not.toContain('exception')
})

test('it needs the password, is kept in the history and the journal, and lapses when the settings change', async () => {
  const rules = { allow_unlimited_grants: false }
  const { wallet, refusal } = await deny(rules, send(unlimited), 'allow_unlimited_grants')
  const make = (params, given) => wallet.owner('refusals.makeException', params, given)
  await expect(make(refusal)).rejects.toThrow('needs your password')
  await expect(make({ ...refusal, requester: 'https://other.example' }, password)).rejects.toThrow('no exception')
  await make(refusal, password)
  const made = { version: 1, sites: rules, requesters: { [refusal.requester]: { allow_unlimited_grants: true } } }
  expect((await wallet.owner('policy.history'))[0].policy).toEqual(made)
  const journal = await wallet.journal()
  expect(JSON.parse(journal.split('\n').findLast((line) => line.includes('policy_set'))).policy).toEqual(made)
  expect(countersign(['verify', '-'], journal)).toMatchObject({ status: 0 })

  await wallet.owner('policy.tighten', { policy: { version: 1, sites: rules } })
  expect(await wallet.owner('refusals.exception', refusal)).toBeNull()
  await expect(make(refusal, password)).rejects.toThrow('settings have changed')
})

test('the rule that keeps unverified names out is shown, and its own denial offers to lift it', async () => {
  const rule = 'allow_undescribed_typed_data'
  const { wallet, refusal, offer } = await deny({ [rule]: false }, undescribed, rule)
  expect(linesOf(offer)).toEqual([
    'Signatures of unknown effect: Refused → Allowed',
    'Unverified function names: Stay refused, even if you allow them for other sites',
  ])
  async function denyUnverified(site) {
    await expect(site.send(unverified())).rejects.toMatchObject(deniedBy('allow_unverified_readings'))
    const newest = () => noticeOf(wallet, site.origin)
    await expect.poll(async () => (await newest()).card.rule).toBe('allow_unverified_readings')
    return newest()
  }
  await wallet.owner('refusals.makeException', refusal, password)
  expect((await denyUnverified(wallet.dapp)).exception.rules).toEqual({ allow_unverified_readings: true })

  // For any other site, an exception would have to allow undescribed data as well, so teaching is the way out.
  const other = wallet.site('https://other.example')
  await wallet.owner('sites.connect', { origin: other.origin })
  const { exception, unread, card } = await denyUnverified(other)
  expect([exception, unread.contract]).toEqual([undefined, stranger.address])
  expect(card.wayOut).toContain('teach Countersign')
})

test('an unknown address is offered for the address book, and the rule stays in force', async () => {
  const [payee, rule] = [chain.accounts[6], 'known_addresses_only']
  const pay = send(() => chain.call(stranger.address, stranger.abi, 'transfer', [payee, 0n]))
  const { wallet, notice, refusal, offer } = await deny({ [rule]: true }, pay, rule)
  expect(offer).toBeNull()
  expect(linesOf({ rows: notice.addresses.entries.map(({ row }) => row) })).toEqual([
    `Recipient: ${payee} (first time in Countersign)`,
    `Contract: ${stranger.address} (first time in Countersign)`,
  ])
  const add = (names, given) => wallet.owner('refusals.addAddresses', { ...refusal, names }, given)
  const before = await wallet.owner('book.list')
  await expect(add(['Zoë', 'Other'])).rejects.toThrow('needs your password')
  await expect(add(['Zoë', ' '], password)).rejects.toThrow(`The name of ${stranger.address}`)
  expect(await wallet.owner('book.list')).toEqual(before)

  const entry = (address, name) => ({ chain_id: chain.id, address, name })
  await wallet.owner('book.add', { entries: [entry(stranger.address, 'Named meanwhile')] })
  await add([' Zoë ', 'Other'], password)
  const book = await wallet.owner('book.list')
  expect(book).toHaveLength(before.length + 2)
  expect(book).toEqual(expect.arrayContaining([entry(payee, 'Zoë'), entry(stranger.address, 'Named meanwhile')]))
  expect((await wallet.owner('policy.get')).policy).toEqual({ version: 1, sites: { [rule]: true } })
  expect((await wallet.look(pay(wallet.dapp))).requester).toBe(refusal.requester)
  await expect(wallet.dapp.send(chain.approve({ spender: chain.accounts[7] }))).rejects.toMatchObject(deniedBy(rule))
  await expect.poll(async () => (await noticeOf(wallet, refusal.requester)).id).not.toBe(notice.id)
  const { addresses, exception } = await noticeOf(wallet, refusal.requester)
  expect([addresses, exception]).toEqual([undefined, undefined])
})

test("an agent's denial offers none, and no contract for the address book", async () => {
  const wallet = await taughtWallet(chain)
  const sign = await pairAgent(wallet, chain.accounts[0])
  const elsewhere = { ...greeting(), domain: { ...greeting().domain, verifyingContract: stranger.address } }
  await expect(sign(elsewhere)).rejects.toMatchObject(deniedBy('known_addresses_only'))
  expect((await noticeOf(wallet, 'agent:buyer')).addresses).toBeUndefined()

  await wallet.owner('policy.set', { policy: { version: 1, agents: { known_addresses_only: false } } }, password)
  await expect(sign(greeting())).rejects.toMatchObject(deniedBy('allow_undescribed_typed_data'))
  const offers = async () => (await wallet.owner('refusals.list', { requester: 'agent:buyer' })).map((n) => n.exception)
  await expect.poll(offers).toEqual([undefined, undefined])
})

test('there is none for what the policy service denies, even if a rule denies it first', async () => {
  const service = await serve((_, response) => response.end(JSON.stringify({ result: { allow: false } })))
  onTestFinished(() => service.stop())
  const { owner, dapp } = await taughtWallet(chain)
  const policy = { version: 1, sites: { allow_unlimited_grants: false }, service: { url: service.url } }
  await owner('policy.tighten', { policy })
  await expect(dapp.send(chain.transfer())).rejects.toMatchObject(deniedBy('service'))
  await expect(dapp.send(unlimited())).rejects.toMatchObject(deniedBy('allow_unlimited_grants'))
  const offers = async () => (await owner('refusals.list', { requester: dapp.origin })).map((n) => n.exception)
  await expect.poll(offers).toEqual([undefined, undefined])
})

test("the owner's own send is offered none", async () => {
  const wallet = await taughtWallet(chain, { rules: { max_fee: [{ chain_id: chain.id, amount: '1' }] } })
  await wallet.owner('send.review', {
    chainId: chain.id,
    account: chain.accounts[0],
    to: chain.accounts[1],
    amount: '1',
  })
  const notice = await noticeOf(wallet, 'owner')
  expect([notice.card.rule, notice.exception]).toEqual(['max_fee', undefined])
})
