import { expect, test } from 'vitest'
import { rebaseDraft } from '../../../lib/core/policy/merge.ts'
import { newWallet } from '../keys/support.js'

// Each edit here is made from a view that another tab has since changed.

const bob = { chain_id: 1, address: '0x70997970C51812dc3A010C7d01b50e0d17dc79C8' }
const names = async (wallet) => (await wallet.send('book.list')).map(({ name }) => name)

test('a rename or an import undoes no other change to the book', async () => {
  const wallet = await newWallet()
  await wallet.send('book.addTyped', { ...bob, name: 'Bob' })
  await expect(wallet.send('book.add', { entries: [{ ...bob, name: 'Imported', was: null }] })).rejects.toThrow(
    'was named "Bob" elsewhere',
  )
  await wallet.send('book.rename', { ...bob, name: 'Robert', was: 'Bob' })
  await expect(wallet.send('book.rename', { ...bob, name: 'Bobby', was: 'Bob' })).rejects.toThrow(
    'was named "Robert" elsewhere',
  )
  expect(await names(wallet)).toEqual(['Robert'])
  await wallet.send('book.remove', bob)
  await expect(wallet.send('book.rename', { ...bob, name: 'Bobby' })).rejects.toThrow('removed from the book elsewhere')
  expect(await names(wallet)).toEqual([])
  const { lines } = await wallet.send('journal.export', {})
  expect(lines.map((line) => JSON.parse(line).entries)).toEqual([
    [{ ...bob, name: 'Bob' }],
    [{ ...bob, name: 'Robert', was: 'Bob' }],
    [{ ...bob, name: 'Robert' }],
  ])
})

test("an account's name and a chain's RPCs are not put back", async () => {
  const wallet = await newWallet()
  const [{ address }] = await wallet.accounts()
  await wallet.send('accounts.rename', { address, name: 'Savings', was: 'Main' })
  await expect(wallet.send('accounts.rename', { address, name: 'Spending', was: 'Main' })).rejects.toThrow(
    'named "Savings" elsewhere',
  )

  const [was] = (await wallet.send('chains.list')).chains
  const form = { id: '1', name: was.name, symbol: 'ETH', rpcUrls: was.rpcUrls.join('\n'), was }
  await wallet.send('chains.edit', { ...form, rpcUrls: was.rpcUrls[0] })
  await expect(wallet.send('chains.edit', { ...form, name: 'Mainnet' })).rejects.toThrow(
    'Ethereum was edited elsewhere',
  )
  expect((await wallet.send('chains.list')).chains[0]).toEqual({ ...was, rpcUrls: [was.rpcUrls[0]] })
})

const limit = (chain_id, per_day) => ({ chain_id, asset: 'native', per_day })
const site = 'https://app.example'
const service = { url: 'https://policy.example/' }

test.each([
  [
    'different rules',
    [{}, { sites: { max_slippage_bps: 50 } }, { sites: { known_addresses_only: true }, service }],
    { sites: { max_slippage_bps: 50, known_addresses_only: true }, service },
  ],
  [
    'a rule that was dropped elsewhere',
    [{ agents: { min_witnesses: 2 } }, { agents: { min_witnesses: 2, require_proofs: true } }, {}],
    { agents: { require_proofs: true } },
  ],
  [
    'different limits',
    [
      { sites: { limits: [limit(1, '9'), limit(10, '9')] } },
      { sites: { limits: [limit(1, '5'), limit(10, '9')] } },
      { sites: { limits: [limit(1, '9'), limit(137, '2')] } },
    ],
    { sites: { limits: [limit(1, '5'), limit(137, '2')] } },
  ],
  [
    'an exception removed here, and one added elsewhere',
    [
      { requesters: { [site]: { min_witnesses: 2 } } },
      {},
      { requesters: { [site]: { min_witnesses: 2 }, owner: { limits: null } } },
    ],
    { requesters: { owner: { limits: null } } },
  ],
  [
    'an exception removed elsewhere',
    [{ requesters: { [site]: { limits: null } } }, { requesters: { [site]: { limits: null }, owner: {} } }, {}],
    { requesters: { owner: {} } },
  ],
  [
    'one rule',
    [{}, { sites: { max_slippage_bps: 50 } }, { sites: { max_slippage_bps: 20 } }],
    { sites: { max_slippage_bps: 50 } },
    ['Most slippage, under “Sites and you”'],
  ],
  [
    'one limit',
    [{ agents: { limits: [limit(1, '9')] } }, { agents: { limits: [limit(1, '5')] } }, { agents: { limits: [] } }],
    { agents: { limits: [limit(1, '5')] } },
    ['Spending limits, under “Agents”'],
  ],
])('a draft and a policy saved meanwhile, which differ in %s', (_, versions, merged, conflicts = []) => {
  const [base, policy, saved] = versions.map((rules) => ({ version: 1, ...rules }))
  expect(rebaseDraft({ base, policy }, saved)).toEqual({ policy: { version: 1, ...merged }, conflicts })
})

test("a draft's preview has only its own changes, and needs no password to keep what was tightened elsewhere", async () => {
  const wallet = await newWallet()
  await wallet.send('policy.tighten', { policy: { version: 1, sites: { known_addresses_only: true } } })
  const draft = { base: { version: 1 }, policy: { version: 1, sites: { max_slippage_bps: 50 } } }
  expect(await wallet.send('policy.preview', draft)).toMatchObject({
    policy: { sites: { known_addresses_only: true, max_slippage_bps: 50 } },
    groups: [{ changes: [{ what: 'Most slippage' }] }],
    needsPassword: false,
  })
})
