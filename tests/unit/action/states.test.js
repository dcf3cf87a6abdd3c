import { expect, test } from 'vitest'
import { canMove, isOpen, isSigned } from '../../../lib/core/action/states.ts'

const open = ['received', 'bound', 'simulated', 'allowed', 'in_review', 'approved']
const ends = ['blocked', 'expired', 'rejected']
const signed = ['signed', 'submitted', 'confirmed', 'reconciled', 'failed']
const all = [...open, ...signed, ...ends]

const movesOf = (kind, states) =>
  Object.fromEntries(states.map((from) => [from, all.filter((to) => canMove(kind, from, to))]))

test('an action skips no state, and once signed can only be sent, fail, or be undone by a reorg', () => {
  expect(movesOf('action', all)).toEqual({
    received: ['bound', ...ends],
    bound: ['simulated', ...ends],
    simulated: ['allowed', ...ends],
    allowed: ['in_review', ...ends],
    in_review: ['approved', ...ends],
    approved: ['signed', ...ends],
    signed: ['submitted', 'failed'],
    submitted: ['confirmed', 'failed'],
    confirmed: ['submitted', 'reconciled'],
    reconciled: ['submitted'],
    failed: ['submitted'],
    blocked: [],
    expired: [],
    rejected: [],
  })
})

test('a message is never simulated, and ends when it is signed', () => {
  const moves = {
    received: ['bound', ...ends],
    bound: ['allowed', ...ends],
    allowed: ['in_review', ...ends],
    in_review: ['approved', ...ends],
    approved: ['signed', ...ends],
    signed: [],
    blocked: [],
    expired: [],
    rejected: [],
  }
  expect(movesOf('message', Object.keys(moves))).toEqual(moves)
})

test('a state is open, signed or neither', () => {
  expect(all.filter(isOpen)).toEqual(open)
  expect(all.filter(isSigned)).toEqual(signed)
})
