import { createRequire } from 'node:module'
import Ajv from 'ajv/dist/2020.js'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { policySchema, rulesFor } from '../../../lib/core/policy/document.ts'
import { readPolicyFile, writePolicyFile } from '../../../lib/core/policy/file.ts'
import * as any from './arbitrary.js'

const published = createRequire(import.meta.url)('countersign/policy.schema.json')
const isValid = new Ajv({ strictRequired: false }).compile(published)

test('the published schema names every member and every rule', () => {
  expect(Object.keys(published.properties)).toEqual(Object.keys(policySchema.shape))
  expect(Object.keys(published.$defs.rules.properties).sort()).toEqual(Object.keys(rulesFor({}, 'owner')).sort())
})

test('an export fits the published schema, and imports as it was', () => {
  const holds = (policy) => {
    const text = writePolicyFile(policySchema.parse(policy))
    expect(isValid(JSON.parse(text))).toBe(true)
    expect(readPolicyFile(`\ufeff${text.replaceAll('\n', '\r\n')}`)).toEqual(policy)
  }
  fc.assert(fc.property(any.policy, holds), { seed: 5 })
})

const edges = [0, 1, 16, 65535, 131072, 604800, 2 ** 53 - 1].flatMap((edge) => [edge - 1, edge, edge + 1])
const texts = ['', '0', '7', '0x1f', '1.5', 'native', 'https://a.example/x', 'https://me@a.example', 'ftp://a.example']
const oddValues = [
  undefined,
  null,
  true,
  1.5,
  [],
  {},
  [{}],
  any.token,
  `${any.token}/1`,
  any.token.replace('erc20', 'permit2'),
  ...edges,
  ...texts,
]

/** Every copy of a value with one member replaced, removed or added. */
function mutations(value) {
  if (typeof value !== 'object' || value === null) return oddValues
  const put = (key, member) => (Array.isArray(value) ? value.with(key, member ?? null) : { ...value, [key]: member })
  const added = Array.isArray(value)
    ? []
    : ['$schema', 'approver', 'agent:', 'https://a.example/path'].map((key) => put(key, {}))
  return [
    ...oddValues,
    ...added,
    ...Object.entries(value).flatMap(([key, member]) => mutations(member).map((each) => put(key, each))),
  ]
}

test('the published schema and the wallet agree on each small change to a full policy', () => {
  const sites = {
    ...rulesFor({}, 'owner'),
    max_fee: [{ chain_id: 1, amount: '1' }],
    limits: [{ chain_id: 1, asset: 'native', per_day: '1' }],
    require_passkey: { above: [{ chain_id: 1, asset: 'native', amount: '1' }] },
    // No schema can say that the threshold is at most their number, so there are as many as there can be.
    approvers: {
      addresses: Array.from({ length: 32 }, (_, index) => `0x${String(index).padStart(40, '0')}`),
      threshold: 1,
      above: [],
    },
  }
  const full = { version: 1, sites, agents: {}, requesters: { owner: {} }, service: { url: 'https://a.example' } }
  const documents = JSON.parse(JSON.stringify(mutations(full)))
  expect(documents.filter((each) => isValid(each) !== policySchema.safeParse(each).success)).toEqual([])
  expect(documents.filter((each) => isValid(each)).length).toBeGreaterThan(100)
})

test.each([
  ['{ "version": 1, }', 'This is not valid JSON'],
  ['{ "version": 1, "sites": { "min_witnesses": 2 }, "sites": {} }', 'Duplicate key'],
  ['{ "version": 1, "$schema": "policy.schema.json" }', 'has the unknown key "$schema"'],
  ['{ "version": 1, "sites": { "max_fee": [{ "chain_id": 1, "amount": 10000000000000001 }] } }', 'max_fee[0].amount'],
  [' '.repeat(1_000_001), 'at most 1 MB'],
])('a bad file is refused, %#', (text, message) => {
  expect(() => readPolicyFile(text)).toThrow(message)
})
