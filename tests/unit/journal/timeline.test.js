import { expect, test } from 'vitest'
import { inPlainWords } from '../../../lib/core/card/sentences.ts'
import { amountValue, plainText, text } from '../../../lib/core/card/values.ts'
import { decodersOf } from '../../../lib/signing/trace.ts'
import { statusOf } from '../../../lib/storage/journal/headlines.ts'
import { timelineOf } from '../../../lib/storage/journal/timeline.ts'
import { multicall } from '../../support/protocol-calls.js'
import { account, encode, read, router, usdc } from '../decode/support.js'

const display = { currency: { symbol: 'ETH', decimals: 2 }, directory: new Map(), tokens: new Map() }
const naming = {
  amount: (asset, amount) => amountValue(display, asset, amount),
  address: () => text('Main'),
  sentence: (stored) => inPlainWords(display, stored),
}
const lines = (rows) => rows.map(({ label, value }) => `${label}: ${plainText(value)}`)

test.each([
  ['transition', 'outside', 'Did not end as you approved', 'Outside bounds'],
  ['transition', 'unclear', 'May not have ended as you approved', 'Unclear'],
  ['partly_reconciled', 'outside', 'Did not end as you approved', 'Outside bounds'],
])('a %s with the verdict %s shows the bounds beside what happened', (event, verdict, title, status) => {
  const action = { calls: [{}], send_max: [{ asset: 'native', amount: '100' }], receive_min: [], grant_max: [] }
  const actual = { steps: [{ movements: [{ asset: 'native', holder: account, change: '-150' }], grants: [] }] }
  const entry = { event, verdict, actual, difference: '150 of native left the account' }
  const item = timelineOf(naming, [{ event: 'transition', state: 'bound', action }, entry])[1]
  expect(item).toMatchObject({ title, sentence: '1.5 ETH left the account' })
  expect(lines(item.facts)).toEqual(['Most to send: 1 ETH', 'Sent: 1.5 ETH'])
  expect(statusOf(entry).title).toBe(status)
})

test('a batch that stopped half way stays partly done, although what was mined kept its bounds', () => {
  expect(statusOf({ event: 'transition', state: 'failed', reason: 'PARTIAL' }).title).toBe('Partly done')
  expect(statusOf({ event: 'partly_reconciled', verdict: 'within' })).toBeUndefined()
})

test('a transaction that was replaced, as by a speed-up, is not said to have failed', () => {
  const entry = { event: 'transition', state: 'failed', reason: 'REPLACED' }
  expect(statusOf(entry).title).toBe('Replaced')
  expect(timelineOf(naming, [entry])[0].title).toBe('Another transaction took its place')
})

test('the decoders of inner calls are named', async () => {
  const swap = encode('swapExactTokensForTokens(uint256,uint256,address[],address,uint256)', [
    1n,
    1n,
    [usdc, router],
    account,
    9n,
  ])
  const decoders = decodersOf([await read(router, multicall(swap))])
  const [{ details }] = timelineOf(naming, [{ event: 'transition', state: 'simulated', decoders }])
  expect(lines(details)).toEqual([
    expect.stringMatching(/^Read by: .*multicall/),
    expect.stringMatching(/^Inner call read by: Built-in Uniswap V2/),
  ])
})
