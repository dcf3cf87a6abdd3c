import { expect, test } from 'vitest'
import { plainText, text } from '../../../lib/card/values.ts'
import { standingOf } from '../../../lib/journal/headlines.ts'
import { timelineOf } from '../../../lib/journal/timeline.ts'
import { decodersOf } from '../../../lib/review/trace.ts'
import { multicall } from '../../support/protocol-calls.js'
import { account, encode, read, router, usdc } from '../decode/support.js'

const naming = { amount: (_, amount) => text(`${Number(amount) / 100} ETH`), address: () => text('Main') }
const lines = (rows) => rows.map(({ label, value }) => `${label}: ${plainText(value)}`)

test.each([
  ['transition', 'outside', 'Did not end as you approved', 'Outside bounds'],
  ['transition', 'unclear', 'May not have ended as you approved', 'Unclear'],
  ['partly_reconciled', 'outside', 'Did not end as you approved', 'Outside bounds'],
])('a %s with the verdict %s shows the bounds beside what happened', (event, verdict, title, standing) => {
  const action = { calls: [{}], send_max: [{ asset: 'native', amount: '100' }], receive_min: [], grant_max: [] }
  const actual = { steps: [{ movements: [{ asset: 'native', holder: account, change: '-150' }], grants: [] }] }
  const entry = { event, verdict, actual, difference: '150 of native left the account' }
  const moment = timelineOf(naming, [{ event: 'transition', state: 'bound', action }, entry])[1]
  expect(moment).toMatchObject({ title, sentence: '1.5 ETH left the account' })
  expect(lines(moment.facts)).toEqual(['Most to send: 1 ETH', 'Sent: 1.5 ETH'])
  expect(standingOf(entry).title).toBe(standing)
})

test('a batch that stopped half way stays partly done, although what was mined kept its bounds', () => {
  expect(standingOf({ event: 'transition', state: 'failed', reason: 'PARTIAL' }).title).toBe('Partly done')
  expect(standingOf({ event: 'partly_reconciled', verdict: 'within' })).toBeUndefined()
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
