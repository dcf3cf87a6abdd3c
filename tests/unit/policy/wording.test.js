import fc from 'fast-check'
import { expect, test } from 'vitest'
import { policySchema } from '../../../lib/core/policy/document.ts'
import { parseSite } from '../../../lib/core/policy/user-input.ts'
import { warningsOf } from '../../../lib/core/policy/warnings.ts'
import { measures, parseMeasure, typeMeasure } from '../../../lib/core/policy/wording.ts'

test.each(Object.entries(measures))(
  "%s has the document's range, and every value survives its field",
  (rule, { min, max }) => {
    const isValid = (value) => policySchema.safeParse({ version: 1, sites: { [rule]: value } }).success
    expect([min - 1, min, max, max + 1].map(isValid)).toEqual([false, true, true, false])
    const survives = (value) => parseMeasure(rule, typeMeasure(rule, value)) === value
    fc.assert(fc.property(fc.integer({ min, max }), survives), { seed: 5, numRuns: 2000 })
  },
)

test.each([
  ['max_slippage_bps', ' 0,5 % ', 50],
  ['max_slippage_bps', '.07', 7],
  ['max_lifetime_seconds', '1.5 Min', 90],
  ['max_trailing_bytes', '1 024 bytes', 1024],
  ['max_lifetime_seconds', '2 hours', 'Enter a number, in minutes.'],
  ['max_lifetime_seconds', '0', 'from 1 second to 10,080 minutes'],
  ['max_slippage_bps', '50 bps', 'Enter a number, in %.'],
  ['min_witnesses', '1.5', 'Enter a whole number.'],
])('%s typed as %j', (rule, text, expected) => {
  if (typeof expected === 'number') expect(parseMeasure(rule, text)).toBe(expected)
  else expect(() => parseMeasure(rule, text)).toThrow(expected)
})

test('a site is its origin, however it is typed', () => {
  for (const text of [' App.Example ', 'https://app.example:443/swap?a=b'])
    expect(parseSite(text)).toBe('https://app.example')
  for (const text of ['*.example', 'my app', 'ftp://app.example'])
    expect(() => parseSite(text)).toThrow('not the address of one site')
})

test('a chain on which every transaction would be refused is named', () => {
  const chains = ['One', 'Two'].map((name, index) => ({ id: index + 1, name, rpcUrls: Array(index + 1).fill('') }))
  const sites = { limits: [{ chain_id: 1, asset: 'native', per_day: '1' }] }
  expect(
    warningsOf({ version: 1, sites, requesters: { owner: { min_witnesses: 3 } } }, { chains, accounts: [] }),
  ).toEqual([
    expect.stringMatching(/^Sites and you: Every transaction on Two will be refused: fees count/),
    expect.stringMatching(/^Your own sends: Every transaction on One will be refused until/),
  ])
})
