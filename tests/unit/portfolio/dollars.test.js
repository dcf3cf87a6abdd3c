import { parseEther } from 'viem'
import { expect, test } from 'vitest'
import { dollarValue, formatDollars, formatPrice, swapLoss } from '../../../lib/portfolio/prices/dollars.ts'

const usd = (text) => parseEther(String(text))
const at = (price) => ({ usd: String(usd(price)), feed: 'Chainlink X / USD', updatedAt: 0 })

test.each([
  ['1,000.25', '2', '$2,000.50'],
  ['0', '2400', '$0.00'],
  ['0.000001', '1', '<$0.01'],
  ['0.999', '1', '$1.00'],
  ['1,000,000,000', '0.00001234', '$12,340.00'],
  ['9,007,199,254.740993', '1', '$9,007,199,254.74'],
  ['2,500,000,000,000', '1', '$2.50 trillion'],
  [`1${',000'.repeat(20)}`, '1', '>$999 trillion'],
])('%s at %s is %s', (amount, price, expected) => expect(formatDollars(dollarValue(amount, at(price)))).toBe(expected))

test('only a plain amount with a price has a value', () => {
  for (const text of ['Unlimited', 'at most 1', '', '1,5', '-1']) expect(dollarValue(text, at(1))).toBeUndefined()
  expect(dollarValue('1', undefined)).toBeUndefined()
})

test('a small price keeps four digits', () => {
  const written = ['0.000012345678', '0.5', '0.99987', '2400.126'].map((price) => formatPrice(at(price)))
  expect(written).toEqual(['$0.00001234', '$0.50', '$0.9998', '$2,400.13'])
})

test('a swap is warned of from 5% and a dollar, and only if all that arrives has a price', () => {
  expect(swapLoss([usd(1000)], [usd(950.01)])).toBeUndefined()
  expect(swapLoss([usd(1000)], [usd(950)])).toMatchObject({ lost: usd(50), bps: 500, isSevere: false })
  expect(swapLoss([usd(600), usd(400), undefined], [usd(100), usd(100)])).toMatchObject({ bps: 8000, isSevere: true })
  expect(swapLoss([usd(1000)], [0n])).toMatchObject({ bps: 10_000 })
  expect(swapLoss([usd(1)], [usd(0.5)])).toBeUndefined()
  expect(swapLoss([usd(1000)], [usd(1), undefined])).toBeUndefined()
  expect(swapLoss([undefined], [usd(1)])).toBeUndefined()
  expect(swapLoss([usd(1000)], [])).toBeUndefined()
})
