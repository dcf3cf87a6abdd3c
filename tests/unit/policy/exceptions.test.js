import { getAddress, pad, toHex } from 'viem'
import { expect, test } from 'vitest'
import { addressesCard, exceptionCard } from '../../../lib/core/card/exception-card.ts'
import { rulesFor } from '../../../lib/core/policy/document.ts'
import { addressesToAdd, exceptionFor } from '../../../lib/core/policy/exceptions.ts'
import { bob, router, usdc } from '../decode/support.js'

const directory = new Map([[router, { source: 'contract', name: 'Reactor' }]])
const party = (role, address, more) => ({ role, address, ...more })
const payees = (length) =>
  Array.from({ length }, (_, n) => party('recipient', getAddress(pad(toHex(n + 1), { size: 20 }))))

test('a listed spender is offered once, under its bundled name and with no word of strangers', () => {
  const unknown = addressesToAdd({ parties: [party('target', router), party('spender', router)] }, directory)
  const { entries, warnings } = addressesCard({ directory, familiar: new Set() }, unknown)
  expect(entries).toMatchObject([
    { address: router, name: 'Reactor', row: { label: 'Spender', remarks: [{ text: 'a listed contract' }] } },
  ])
  expect(warnings).toMatchObject([{ text: expect.stringMatching(/^Every site and agent/) }])
})

test.for([
  ['a stranger who is paid and gains an allowance', { parties: [party('recipient', bob), party('spender', bob)] }],
  ['a stranger who gains a power', { parties: [party('unknown', bob, { power: 'votes' })] }],
  ['a recipient that cannot be named', { parties: [party('target', router)], hidesRecipient: true }],
  ['a party that has no address', { parties: payees(1), unjudged: 'party' }],
  ['over ten addresses', { parties: payees(11) }],
])('the address book is not offered for %s', ([, facts]) => {
  expect(addressesToAdd(facts, directory)).toBeUndefined()
})

const quiet = { chainId: 1, parties: [], grants: [], spending: [], spent: [], fee: 0n }
const exceptionUnder = (sites, facts) =>
  exceptionFor({ ...quiet, ...facts }, rulesFor({ version: 1, sites }, 'https://app.example'), directory)

test('a request with both an undescribed order and an unverified name is allowed both, and says so', () => {
  const exception = exceptionUnder({ allow_undescribed_typed_data: false }, { placesOrder: true, unverified: {} })
  expect(exception).toEqual({ allow_undescribed_typed_data: true, allow_unverified_readings: true })
  expect(exceptionCard(exception, []).rows).toMatchObject([{ value: { text: 'Refused → Allowed' } }])
})

test("a day's limit is raised only while it stays below the supply", () => {
  const asset = `erc20:${usdc.toLowerCase()}`
  const after = (amount) =>
    exceptionUnder(
      { limits: [{ chain_id: 1, asset, per_action: '5000', per_day: '500' }] },
      { spending: [{ asset, amount: 600n }], spent: [{ asset, amount }], supplies: new Map([[usdc, 1000n]]) },
    )
  expect(after(399n)).toEqual({ limits: [{ chain_id: 1, asset, per_action: '5000', per_day: '999' }] })
  expect(after(400n)).toBeUndefined()
})
