import fc from 'fast-check'
import { bytesToHex, maxUint256 } from 'viem'
import { expect, test } from 'vitest'
import { actionSchema } from '../../../lib/core/action/action.ts'
import { hashAction, hashMessage, hashSimulation } from '../../../lib/core/action/hash.ts'
import { toJson } from '../../../lib/core/action/json.ts'
import { parse } from '../../../lib/core/action/parse.ts'
import { actions, messages } from './review-hash.json'

const read = (json) => parse(actionSchema, json, 'action')

test.each(actions)('the hashes of "$name" are those that other libraries compute', (vector) => {
  expect(hashAction(read(vector.action))).toBe(vector.review_hash)
  const steps = vector.simulation.steps.map(({ movements, grants }) => ({
    movements: movements.map((movement) => ({ ...movement, change: BigInt(movement.change) })),
    grants: grants.map((grant) => ({ ...grant, amount: BigInt(grant.amount) })),
  }))
  expect(hashSimulation({ steps })).toBe(vector.action.simulation_hash)
})

test.each(messages)('the hash of message $message.intent_id is too', ({ message, review_hash }) => {
  expect(hashMessage(message)).toBe(review_hash)
})

const hex = (minLength, maxLength = minLength) => fc.uint8Array({ minLength, maxLength }).map((b) => bytesToHex(b))
const address = hex(20)
const amount = fc.bigInt(0n, maxUint256)
const text = fc.string({ unit: 'binary', maxLength: 20 })
const asset = fc
  .tuple(fc.constantFrom('erc20', 'erc721', 'erc1155'), address, amount)
  .map(([standard, contract, id]) => `${standard}:${contract}${standard === 'erc20' ? '' : `/${id}`}`)

const scalars = {
  intent_id: fc.stringMatching(/^[\w.:-]{1,20}$/),
  requester: text,
  chain_id: fc.integer({ min: 1, max: Number.MAX_SAFE_INTEGER }),
  account: address,
  nonce: fc.maxSafeNat(),
  max_fee_per_gas: amount,
  max_priority_fee_per_gas: amount,
  quote_id: fc.stringMatching(/^[\w.:-]{0,20}$/),
  slippage_bps: fc.nat(65535),
  state_block: fc.maxSafeNat(),
  state_block_hash: hex(32),
  policy_version: text,
  simulation_hash: hex(32),
  expires_at: fc.maxSafeNat(),
}
const lists = {
  calls: { target: address, value: amount, method: text, calldata: hex(0, 100), gas_limit: fc.maxSafeNat() },
  send_max: { asset, amount },
  receive_min: { asset, amount, recipient: address },
  grant_max: { asset, spender: address, amount },
}

const listOf = (fields) => fc.array(fc.record(fields), { minLength: 1, maxLength: 4 })
const anyAction = fc.record({
  ...scalars,
  ...Object.fromEntries(Object.entries(lists).map(([name, fields]) => [name, listOf(fields)])),
})

/** Each is a name, what it needs at random, and the action after that one change. */
const edits = [
  ...Object.entries(scalars).map(([name, values]) => [name, values, (action, value) => ({ ...action, [name]: value })]),
  ...Object.entries(lists).flatMap(([name, fields]) => {
    const inList = (edit) => (action, value, at) => ({
      ...action,
      [name]: edit(action[name], at % action[name].length, value),
    })
    const swapWithFirst = (list, at) => list.with(0, list[at]).with(at, list[0])
    return [
      ...Object.entries(fields).map(([key, values]) => [
        `${name}[].${key}`,
        values,
        inList((list, at, value) => list.with(at, { ...list[at], [key]: value })),
      ]),
      [`the order of ${name}`, fc.constant(), inList(swapWithFirst)],
      [`${name} by one more`, fc.record(fields), inList((list, at, item) => list.toSpliced(at, 0, item))],
      [`${name} by one fewer`, fc.constant(), inList((list, at) => list.toSpliced(at, 1))],
    ]
  }),
]

const isValid = (json) => actionSchema.safeParse(json).success

test('the edits below reach every field that an action has', () => {
  expect(Object.keys({ ...scalars, ...lists }).sort()).toEqual(Object.keys(actionSchema.shape).sort())
  const { action } = actions[0]
  for (const [name, fields] of Object.entries(lists)) expect(Object.keys(fields)).toEqual(Object.keys(action[name][0]))
})

test.each(edits)('changing %s changes the hash', (_, values, edit) => {
  const property = fc.property(anyAction, values, fc.nat(), (before, value, at) => {
    const after = edit(before, value, at)
    fc.pre(isValid(before) && isValid(after) && JSON.stringify(toJson(before)) !== JSON.stringify(toJson(after)))
    expect(hashAction(read(after))).not.toBe(hashAction(read(before)))
  })
  fc.assert(property, { seed: 712, numRuns: 20 })
})

test('any action keeps its hash through JSON', () => {
  const property = fc.property(anyAction.filter(isValid).map(read), (action) => {
    expect(hashAction(read(toJson(action)))).toBe(hashAction(action))
  })
  fc.assert(property, { seed: 712, numRuns: 30 })
})

test('changing any field of a message changes its hash', () => {
  const [{ message, review_hash }] = messages
  const other = {
    intent_id: 'hello-2',
    requester: 'https://app.example.org',
    chain_id: 10,
    account: actions[0].action.calls[0].target,
    scheme: 'eip712',
    digest: review_hash,
    policy_version: '8-3fa94c1d',
    expires_at: message.expires_at + 1,
  }
  for (const key of Object.keys(message))
    expect(hashMessage({ ...message, [key]: other[key] }), key).not.toBe(review_hash)
})
