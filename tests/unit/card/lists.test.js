import fc from 'fast-check'
import { expect, test } from 'vitest'
import { foldedChanges, unfoldedChanges } from '../../../lib/core/card/folded-terms.ts'
import { itemsOf, listValue } from '../../../lib/core/card/lists.ts'

const label = fc.oneof(
  fc.string(),
  fc
    .tuple(fc.constantFrom('a', 'a[1].b', ''), fc.constantFrom('0', '1', '2', '01', '9', '10'))
    .map(([name, at]) => `${name}[${at}]`),
)
const value = fc.oneof(
  fc.record({ type: fc.constantFrom('text', 'foreign'), text: fc.string({ maxLength: 2 }) }),
  fc.constantFrom(
    { type: 'hex', hex: '0x' },
    { type: 'hex', hex: '0xfe' },
    { type: 'amount', number: '1', unit: 'ETH' },
  ),
)
const stored = (data) => JSON.parse(JSON.stringify(data))

test('a list gives back exactly the labels and values that it was made of', () => {
  const property = fc.property(fc.array(fc.record({ label, value }), { maxLength: 40, size: 'max' }), (items) => {
    expect(itemsOf(stored(listValue(items)))).toEqual(items)
  })
  fc.assert(property, { seed: 1, numRuns: 300 })
})

test('folded changes give back every change, with the sides that it lacked', () => {
  const side = fc.option(value, { nil: undefined })
  const changes = fc.array(fc.record({ label, before: side, after: side }), {
    minLength: 60,
    maxLength: 120,
    size: 'max',
  })
  const property = fc.property(changes, (all) => {
    expect(unfoldedChanges(stored(foldedChanges(all)))).toEqual(all)
  })
  fc.assert(property, { seed: 1, numRuns: 50 })
})
