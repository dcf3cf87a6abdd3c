import { expect, test } from 'vitest'
import { isFound } from '../../../lib/portfolio/activity-search.ts'

const bob = '0x15d34AAf54267DB7D7c367839AAf71A00a2C6A65'
const words = `Received from May ${bob} 1,500.5678 USDC 1 GIFT (unlisted token 0x${'ab'.repeat(20)})`
const on = (day) => new Date(2027, 0, day, 6, 7).getTime()

test.each([
  ...['jan 1', 'JAN  01', 'January', 'Jan 1, 2027', 'Jan 1, 06:07 · usdc', '6:07', 'may 1', 'unlisted'],
  ...['0x15d3…6A65', '0x15d3...6a65', '0x15d34AAf…0a2C6A65', '0x15d3…', '+1,500.56… USDC'],
])('%s finds it', (search) => expect(isFound(search, on(1), words)).toBe(true))

test.each(['jan 2', 'feb 1', 'jan 1, 2026', 'janet', '06:08', '7', '(', '0x15d3…6A66', '0x15d3…abab'])(
  '%s does not',
  (search) => expect(isFound(search, on(1), words)).toBe(false),
)

test('a day is not taken for another day, or for an amount', () => {
  expect([5, 10].map((day) => isFound('jan 1', on(day), words))).toEqual([false, false])
})
