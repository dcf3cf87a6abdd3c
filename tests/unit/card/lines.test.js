import { maxUint256, toHex, zeroHash } from 'viem'
import { expect, test } from 'vitest'
import { actionCard } from '../../../lib/core/card/action-card.ts'
import { askedOf } from '../../../lib/core/card/asked.ts'
import { firstViewOf } from '../../../lib/core/card/first-view.ts'
import { rounded } from '../../../lib/core/card/rounding.ts'
import { approve, call, moved, step, swap, transfer, usdcAsset } from '../action/support.js'
import { account, bob, multi as carol, encode, router, usdc, weth } from '../decode/support.js'
import { bound, context } from './support.js'

async function cardOf(calls, display, more) {
  const facts = { reviewHash: zeroHash, notes: {}, witnesses: { answered: 2, proven: true }, dataFee: 0n }
  return actionCard(
    { ...context, ...display },
    { ...(await bound(calls)), ...facts, market: { price: 10n ** 9n }, ...more },
  )
}

const said = (figure) => figure && [...Object.values(rounded(figure)), figure.amount.unit].filter(Boolean).join(' ')
const textOf = ({ label, figure, bound, party, share, remarks = [] }) =>
  [label, party?.name ?? party?.address, ...[figure, bound, share].map(said), ...remarks.map(({ text }) => text)]
    .filter(Boolean)
    .join(' | ')
const blocksOf = async (...asked) => firstViewOf(await cardOf(...asked)).blocks.map((lines) => lines.map(textOf))

const terms = { amountIn: 1_000_000_000n, least: 420_099_000_000_000_000n, out: 422_199_000_000_000_000n }
const without = (contract) => ({ directory: new Map([...context.directory].filter(([key]) => key !== contract)) })
const stranger = 'first time in Countersign'

test('a swap gives the expected amount, its bound, and who holds the bound', async () => {
  expect(await blocksOf([swap(terms)])).toEqual([
    ['You pay | 1,000 USDC'],
    ['You get | about 0.4221 WETH | at least 0.42 WETH | enforced by the contract', 'To | Main | your account'],
  ])
})

test.each([router, weth])('nothing is called enforced when %s is on no list', async (contract) => {
  const [[paid], [got]] = await blocksOf([swap(terms)], without(contract))
  expect(paid).toBe('You pay | 1,000 USDC | not guaranteed: it could be more')
  expect(got).toMatch(/\| asks for at least [^|]+ \| not guaranteed: (unknown contract|it could be less)$/)
})

test('a minimum of nothing is not shown as a promise, and a low one has its slippage', async () => {
  const gotAt = async (least) => (await blocksOf([swap({ ...terms, least })]))[1][0]
  expect(await gotAt(0n)).toBe('You get | about 0.4221 WETH | no minimum: it could be nothing')
  expect(await gotAt(terms.out / 2n)).toMatch(/at least 0\.211 WETH \| enforced by the contract \| slippage up to 50/)
})

test("another's proceeds stand under that address, and never as the account's", async () => {
  const [own, theirs] = await blocksOf([swap({ ...terms, to: bob })])
  expect(own).toEqual(['You pay | 1,000 USDC', 'You get | nothing'])
  expect(theirs).toEqual([
    `To | ${bob} | ${stranger}`,
    'who gets | about 0.4221 WETH | at least 0.42 WETH | enforced by the contract',
  ])
})

test('"nothing" is not said of a call whose return comes on another chain', async () => {
  const { evidence, action } = await bound([swap({ ...terms, to: bob })])
  const readings = evidence.readings.map((each) => ({ ...each, isBridge: true }))
  expect((await blocksOf([], {}, { action, evidence: { ...evidence, readings } }))[0]).toEqual(['You pay | 1,000 USDC'])
})

test('each payment of a batch stands with its payee, under the total', async () => {
  const calls = [transfer(bob, 1_000_000n), transfer(carol, 20_000_001n), transfer(bob, 300_000_000n)]
  expect((await cardOf(calls)).title).toBe('Send 3 payments')
  expect(await blocksOf(calls)).toEqual([
    ['You send, in total | 321.000001 USDC'],
    [`To | ${bob} | 301 USDC | ${stranger} | 2 payments, added up`],
    [`To | ${carol} | 20.000001 USDC | ${stranger}`],
  ])
})

test('an allowance stands above a list of payees, whose strangers and largest shares come first', async () => {
  const payees = [1, 2, 3, 4, 5].map((each) => toHex(each, { size: 20 }).replace('0x00', '0x11'))
  const directory = new Map([
    ...context.directory,
    ...payees.slice(0, 4).map((each, at) => [each, { source: 'book', name: `P${at}` }]),
  ])
  const payments = [3n, 9n, 1n, 500n, 2n].map((amount, at) => transfer(payees[at], amount * 1_000_000n))
  const card = await cardOf([...payments, approve(bob, 7_000_000n)], { directory })
  expect(card.title).toBe('Send 5 payments, then allow spending')
  expect(
    firstViewOf(card).blocks.map(([{ label, party }]) => `${label} ${party?.name ?? party?.address ?? ''}`),
  ).toEqual([
    'You send, in total ',
    `You allow ${bob}`,
    ...[payees[4], 'P3', 'P1', 'P0', 'P2'].map((each) => `To ${each}`),
  ])
  const mixed = await cardOf([...payments.slice(0, 3), approve(bob, 1n), ...payments.slice(3)])
  expect(firstViewOf(mixed).steps.value.text).toBe(
    '1.\u00a0Send 3 payments  2.\u00a0Allow spending  3.\u00a0Send 2 payments',
  )
})

test("a batch's allowance for a stranger is warned of, unless the batch calls that spender or only allows", async () => {
  const strays = async (calls, display) =>
    (await cardOf(calls, display)).warnings.filter(({ tone }) => tone === 'danger').map(({ text }) => text)
  expect(await strays([transfer(carol, 1n), approve(bob, 7_000_000n)])).toEqual([
    'This also lets someone on no list take 7 USDC, though no call here goes to them.',
  ])
  expect(await strays([transfer(carol, 1n), approve(router, 7n)])).toEqual([])
  expect(await strays([approve(router, terms.amountIn), swap(terms)], without(router))).toEqual([])
  expect(await strays([approve(carol, 1n), approve(bob, 7n)])).toEqual([])
})

test('a payment of nothing, and one to the account itself, have their amounts', async () => {
  expect(await blocksOf([transfer(bob, 0n)])).toEqual([['You send | 0 USDC', `To | ${bob} | ${stranger}`]])
  expect(await blocksOf([call(bob, '0x', step([]))])).toEqual([['You send | 0 ETH', `To | ${bob} | ${stranger}`]])
  const toSelf = { ...transfer(account, 5_000_000_000n), measured: step([]) }
  expect(await blocksOf([toSelf, transfer(bob, 5_000_000n)])).toEqual([
    ['You send | 5 USDC'],
    ['You move | 5,000 USDC | to yourself'],
    [`To | ${bob} | ${stranger}`, 'who gets | 5 USDC | enforced by the contract'],
  ])
})

test("one asset's total does not pass for all that a batch sends", async () => {
  const inEther = call(bob, '0x', step([moved('native', -(10n ** 18n)), moved('native', 10n ** 18n, bob)]), 10n ** 18n)
  const blocks = await blocksOf([transfer(carol, 1_000_000n), transfer(bob, 2_000_000n), inEther])
  expect(blocks.slice(0, 2).flat()).toEqual(['You send, in total | 3 USDC', 'You also send | 1 ETH'])
})

test('a payment beside a swap is in the total, has its own payee, and is no part of the trade', async () => {
  const calls = [approve(router, terms.amountIn), swap(terms), transfer(bob, 5_000_000_000n)]
  const [total, , payment] = await blocksOf(calls)
  expect([total, payment]).toEqual([
    ['You pay, in total | 6,000 USDC'],
    [`To | ${bob} | ${stranger}`, 'who gets | 5,000 USDC | enforced by the contract'],
  ])
  const { trades, rows } = await cardOf(calls)
  expect(trades.map(({ paid, got }) => [...paid, ...got].map(said))).toEqual([['1,000 USDC', '0.422199 WETH']])
  expect(rows.find(({ label }) => label === 'Steps').value.text).toBe(
    '1.\u00a0Allow spending  2.\u00a0Swap  3.\u00a0Send',
  )
})

test('a payee that is not seen to get anything is not said to be sent to', async () => {
  const data = encode('swapExactTokensForTokens(uint256,uint256,address[],address,uint256)', [
    5n,
    0n,
    [usdc, weth],
    bob,
    1n,
  ])
  const { evidence, action } = await bound([call(router, data, step([moved(usdcAsset, -5n)]))])
  const readings = evidence.readings.map((each) => ({
    ...each,
    limits: each.limits.filter(({ kind }) => kind === 'send'),
  }))
  const more = { evidence: { ...evidence, readings }, action: { ...action, receive_min: [] } }
  expect((await blocksOf([], {}, more))[1]).toEqual([`For | ${bob} | ${stranger}`])
  expect((await blocksOf([transfer(bob, 5n)]))[1]).toEqual([`To | ${bob} | ${stranger}`])
})

test.each([
  ['USDC', 'USDC'],
  [' usdc', 'USDC'],
  ['Eth', 'ETH'],
  ['USDX', undefined],
])('an unlisted token that calls itself "%s" is warned of as not %s', async (symbol, real) => {
  const { warnings } = await cardOf([swap(terms)], {
    ...without(weth),
    tokens: new Map([[weth, { symbol, decimals: 18 }]]),
  })
  expect(warnings).toEqual(
    real ? [{ text: expect.stringContaining(`not the well-known ${real}.`), tone: 'danger' }] : [],
  )
})

test('an allowance reads as one sentence', async () => {
  expect(await blocksOf([approve(router, maxUint256)])).toEqual([
    ['You allow | Router | in your address book', 'to take | Unlimited USDC | until you revoke it'],
  ])
})

test("an approver's card does not say that the approver pays", async () => {
  const lines = await blocksOf([approve(router, terms.amountIn), swap(terms)], { isForApprover: true })
  expect(lines.flat().join()).toMatch(/They pay.*They get.*They allow/)
  expect(lines.flat().join()).not.toMatch(/You |To /)
})

test('every amount and party that is folded away has a line, or is the token of one', async () => {
  const card = await cardOf([approve(router, terms.amountIn), swap(terms), transfer(bob, 5n), transfer(carol, 7n)])
  const { blocks, details } = firstViewOf(card)
  const parties = blocks.flat().flatMap(({ party }) => party?.address ?? [])
  const folded = details.rows.filter(({ role }) => role === 'recipient' || role === 'spender')
  expect(folded.map(({ value }) => value.address)).toEqual([account, bob, carol, router])
  expect(parties).toEqual([account, bob, carol, router])
  expect(blocks.flat().filter(({ flow }) => flow)).toHaveLength(details.rows.filter(({ flow }) => flow).length)
})

test('a refused request is told by its calldata, or by its title alone if that is long or lacks a unit', async () => {
  async function askedFor(calls, display) {
    const { title, blocks } = askedOf({ ...context, ...display }, account, (await bound(calls)).evidence.readings)
    return [title, ...blocks.flat().map(textOf)]
  }
  expect(await askedFor([swap(terms)])).toEqual([
    'Swap',
    'You pay | 1,000 USDC',
    'You get | at least 0.42 WETH',
    'To | Main | your account',
  ])
  expect(await askedFor([swap(terms)], without(weth))).toEqual(['Swap'])
  expect(await askedFor([transfer(bob, 1n), transfer(carol, 2n), transfer(bob, 3n)])).toEqual(['Send 3 payments'])
})

test('a fee far above the going rate says by how much', async () => {
  const warningsAt = async (price) => (await cardOf([transfer(bob, 1n)], {}, { market: { price } })).warnings
  expect(await warningsAt(10_000_001n)).toEqual([
    { text: 'The fee is 99 times the going rate: 1 gwei for each unit of gas.', tone: 'danger' },
  ])
  expect((await warningsAt(0n))[0].text).toContain('far above the going rate')
})

test('the fee is what the simulated gas costs at the going price, and then its limit', async () => {
  const feeOf = async (more) => textOf(firstViewOf(await cardOf([transfer(bob, 1n)], {}, more)).fee)
  const market = { price: 1n, baseFee: 500_000_000n }
  expect(await feeOf({ market, gasUsed: 50_000n })).toBe('Network fee | about 0.000075 ETH | at most 0.0002 ETH')
  expect(await feeOf({ market })).toBe('Network fee | at most 0.0002 ETH')
  expect(await feeOf({ market, gasUsed: 50_000n, dataFee: 10n ** 13n })).toBe(
    'Network fee | about 0.000085 ETH | up to about 0.00021 ETH',
  )
})
