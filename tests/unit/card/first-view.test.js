import fc from 'fast-check'
import { parseUnits } from 'viem'
import { expect, test } from 'vitest'
import { firstViewOf } from '../../../lib/core/card/first-view.ts'
import { rounded } from '../../../lib/core/card/rounding.ts'
import { formatAmount } from '../../../lib/core/card/values.ts'

const figure = (number, rounding, qualifier) => ({ amount: { type: 'amount', number, unit: 'X' }, rounding, qualifier })

test.each([
  ['0.415244167318826295', 'down', 'about', 'about 0.4152'],
  ['0.415244167318826295', 'up', 'at most', 'at most 0.4153'],
  ['0.415244167318826295', 'up', undefined, '≈ 0.4153'],
  ['1,234.567891', 'up', undefined, '1,234.567891'],
  ['1,234.567891', 'down', 'at least', 'at least 1,234.56'],
  ['999.999999999', 'up', 'about', 'about 1,000'],
  ['0.000000000000000001', 'down', 'about', 'about 0.000000000000000001'],
  ['0.000000000000012345', 'down', undefined, '≈ 0.00000000000001234'],
  ['1.000000000000000001', 'up', undefined, '≈ 1.0001'],
  ['123,456,789', 'down', 'about', 'about 123,456,789'],
  ['Unlimited', 'up', undefined, 'Unlimited'],
])('%s, rounded %s, with %s before it reads "%s"', (number, rounding, qualifier, expected) => {
  expect(
    Object.values(rounded(figure(number, rounding, qualifier)))
      .filter(Boolean)
      .join(' '),
  ).toBe(expected)
})

test('rounding never flatters, never reaches zero, and stays within a thousandth', () => {
  const property = fc.property(fc.bigInt(1n, 2n ** 256n), fc.nat(255), fc.nat(36), (bits, shift, decimals) => {
    const amount = bits >> BigInt(shift) || 1n
    const [up, down] = ['up', 'down']
      .map((rounding) => rounded(figure(formatAmount(amount, decimals), rounding, 'about')).number)
      .map((number) => parseUnits(number.replaceAll(',', ''), decimals))
    expect(down > 0n && down <= amount && amount <= up).toBe(true)
    expect((up - down) * 1000n).toBeLessThanOrEqual(amount)
  })
  fc.assert(property, { seed: 1, numRuns: 2000 })
})

const row = (label, more) => ({ label, value: { type: 'text', text: label }, ...more })
const contract = (name) => ({ label: 'Contract', role: 'contract', value: { type: 'address', address: '0x01', name } })

test('a row that says nothing of its place is in the first view, as are all those of an older card', () => {
  const rows = [row('Send', { flow: 'out' }), row('Network fee', { role: 'fee' }), row('Anything')]
  expect(firstViewOf({ rows })).toMatchObject({ rows, blocks: [], details: { rows: [] } })
})

test('a contract stands beside the title only if it is the only one, has a name, and something moves', () => {
  const amount = row('Send', { lines: [{ kind: 'amount' }] })
  expect(firstViewOf({ rows: [amount, contract('Router')] })).toMatchObject({ venue: contract('Router'), rows: [] })
  for (const rows of [[contract()], [contract('Router'), contract()]])
    expect(firstViewOf({ rows: [amount, ...rows] })).toMatchObject({ venue: undefined, rows })
  expect(firstViewOf({ rows: [contract('Router')] }).venue).toBeUndefined()
})

test("a router's steps are folded, unless one of them has a row or a remark", () => {
  const node = (more, ...children) => ({ title: 'Step', remarks: [], rows: [], children, ...more })
  const plain = node({}, node({ route: 'USDC → WETH' }))
  const loud = [{ remarks: [{ text: 'delegatecall', tone: 'danger' }] }, { rows: [row('Recipient')] }]
  const tree = loud.map((more) => node({}, node({}, node(more))))
  expect(firstViewOf({ rows: [], tree: [plain, ...tree] })).toMatchObject({ tree, details: { tree: [plain] } })
})
