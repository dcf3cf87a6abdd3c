import { expect, test } from 'vitest'
import { briefNumber } from '../../../components/popup/brief-number.ts'
import { limitIn } from '../../../lib/portfolio/history/limits.ts'
import { joined, newestGap } from '../../../lib/portfolio/history/spans.ts'
import { seeded } from '../../faults/random.js'

const range = (blocks) => ({ kind: 'range', blocks })

test.each([
  ['eth_getLogs is limited to a 10,000 range', range(10_000)],
  ['ranges over 10000 blocks are not supported on free plan', range(10_000)],
  ['exceed maximum block range: 50000', range(50_000)],
  ['range 23999999 exceeds limit of 2048', range(2048)],
  ['eth_getLogs range is too large, max is 1k blocks', range(1000)],
  ['Log response size exceeded. Maximum allowed number of requested blocks is 1000', range(1000)],
  ['You can make requests with up to a 10 block range. This should work: [0x16e3600, 0x16e3609]', range(10)],
  ['block range is too wide, see https://rpc.example/plans/25', range(100_000)],
  ['query returned more than 10000 results', { kind: 'crowded' }],
  ['query exceeds max results 20000, retry with the range 24383075-24383096', { kind: 'crowded' }],
  ['logs matched by query exceeds limit of 10000', { kind: 'crowded' }],
  ['backend response too large', { kind: 'crowded' }],
  ['Please specify an address in your request', { kind: 'addresses' }],
  ['pruned history unavailable', { kind: 'pruned' }],
  ['Archive requests require a personal token.', { kind: 'pruned' }],
  ['block range extends beyond current head block', { kind: 'behind' }],
  ['log query timed out', { kind: 'slow' }],
  ['over rate limit', { kind: 'throttled' }],
  ['internal error', { kind: 'passing' }],
  ['chain is not available on free plan', { kind: 'unusable' }],
  ['invalid params', { kind: 'unknown' }],
])('the refusal "%s" is understood', (message, limit) => {
  expect(limitIn({ status: 'error', code: -32000, message }, 24_000_000)).toEqual(limit)
})

test('a stated range that the call kept to is not believed', () => {
  const message = 'ranges over 10000 blocks are not supported on free plan'
  expect(limitIn({ status: 'error', code: 35, message }, 10_000)).toEqual(range(2000))
})

test('the gaps of any spans are exactly the blocks that they leave out', () => {
  const random = seeded('spans')
  const blocksOf = ([from, to]) => Array.from({ length: to - from + 1 }, (_, at) => to - at)
  for (let round = 0; round < 200; round++) {
    const given = Array.from({ length: random.below(6) }, () => random.below(50)).map((at) => [
      at,
      at + random.below(8),
    ])
    const filled = []
    let spans = joined(given)
    for (let gap = newestGap(spans, [5, 45]); gap; gap = newestGap(spans, [5, 45])) {
      filled.push(...blocksOf(gap))
      spans = joined(spans, [gap])
    }
    expect(filled).toEqual(blocksOf([5, 45]).filter((block) => !given.flatMap(blocksOf).includes(block)))
  }
})

test.each([
  ['1,500', '1,500'],
  ['Unlimited', 'Unlimited'],
  ['2,390.415432198', '2,390.41…'],
  ['0.000123456789012345', '0.0001234…'],
  ['0.000000000000000001', '<0.00000001'],
  ['999,999,999,999.5', '999,999,999,999.5'],
  ['57,896,044,618,658,097,711', '5.78…e19'],
])('%s is listed as %s', (exact, brief) => {
  expect(briefNumber(exact)).toBe(brief)
})
