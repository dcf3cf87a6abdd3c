import { zeroHash } from 'viem'
import { expect, test } from 'vitest'
import { actionCard } from '../../../lib/core/card/action-card.ts'
import { summaryOf } from '../../../lib/core/card/proposal.ts'
import { withRoles } from '../../../lib/core/card/stored-rows.ts'
import { approve, swap } from '../action/support.js'
import { bob, router } from '../decode/support.js'
import { bound, context } from './support.js'

const card = actionCard(context, {
  ...(await bound([approve(router, 1000n), swap({ to: bob })])),
  reviewHash: zeroHash,
  notes: {},
  witnesses: { answered: 1, proven: true },
  market: { price: 1n },
  dataFee: 0n,
  replaces: { title: 'Swap', hash: zeroHash, cancels: false, discards: 0 },
})

test('the rows that code looks for have roles', () => {
  expect(card.rows.filter(({ role }) => role).map(({ label, role }) => `${label}: ${role}`)).toEqual([
    'Recipient: recipient',
    'Spender: spender',
    'Replaces: replaces',
    'Contract: contract',
    'Contract: contract',
    'From: signer',
    'Network fee: fee',
    'Simulation: simulation',
    'Read by: source',
  ])
})

test('a summary picks the same rows whatever they are labelled', () => {
  const valuesOf = (rows) => summaryOf({ ...card, rows }).rows.map(({ value }) => value)
  expect(valuesOf(card.rows.map((row) => ({ ...row, label: 'Other' })))).toEqual(valuesOf(card.rows))
})

test('a card that was stored without roles gets the same ones', () => {
  const rows = card.rows.filter(({ role }) => role !== 'simulation' && role !== 'source')
  expect(withRoles(rows.map(({ role: _, ...row }) => row))).toEqual(rows)
})

test('a card that has roles gets no more from its labels', () => {
  const rows = [...card.rows, { label: 'Recipient', value: { type: 'text', text: 'a field' } }]
  expect(withRoles(rows)).toEqual(rows)
})
