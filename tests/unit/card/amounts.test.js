import fc from 'fast-check'
import { maxUint256, parseUnits } from 'viem'
import { expect, test } from 'vitest'
import { actionCard } from '../../../lib/core/card/action-card.ts'
import { amountValue, ceilingValue, fieldValue, formatAmount, plainText } from '../../../lib/core/card/values.ts'
import { approve, swap, transfer, usdcAsset } from '../action/support.js'
import { account, asset, bob, nft, router, usdc, weth } from '../decode/support.js'
import { bound, context } from './support.js'

test.each([
  [0n, 18, '0'],
  [1n, 18, '0.000000000000000001'],
  [999n, 0, '999'],
  [1000n, 0, '1,000'],
  [1_234_567_891_234n, 6, '1,234,567.891234'],
  [10n ** 39n, 18, '1,000,000,000,000,000,000,000'],
  [-123_456_500_000n, 6, '-123,456.5'],
])('%s with %i decimals is %s', (amount, decimals, text) => {
  expect(formatAmount(amount, decimals)).toBe(text)
})

test('any amount reads back exactly, and has no exponent', () => {
  const property = fc.property(fc.bigInt(0n, maxUint256), fc.nat(77), (amount, decimals) => {
    const text = formatAmount(amount, decimals)
    expect(text).toMatch(/^\d{1,3}(,\d{3})*(\.\d*[1-9])?$/)
    expect(parseUnits(text.replaceAll(',', ''), decimals)).toBe(amount)
  })
  fc.assert(property, { seed: 18, numRuns: 500 })
})

const reporting = (contract, facts) => ({ ...context, tokens: new Map([[contract, facts]]) })

test.each([
  [{ symbol: 'USDC', decimals: 2 }, '15 USDC'],
  [{ symbol: 'PTS', decimals: 0 }, '1,500 PTS'],
  [{ symbol: 'OLD' }, '1,500 base units of OLD'],
  [{ decimals: 3 }, '1.5 tokens'],
  [{}, '1,500 base units'],
])('a token that reports %j is marked as unlisted', (facts, text) => {
  expect(plainText(amountValue(reporting(bob, facts), asset('erc20', bob), 1500n))).toBe(
    `${text} (unlisted token ${bob})`,
  )
})

test("a list's symbol and decimals outrank the contract's", () => {
  expect(plainText(amountValue(reporting(usdc, { symbol: 'X', decimals: 0 }), usdcAsset, 1500n))).toBe('0.0015 USDC')
})

test('a ceiling is "Unlimited" from 2^128, and an argument keeps its number too', () => {
  const least = 2n ** 128n
  expect(ceilingValue(context, usdcAsset, least - 1n).number).toBe('340,282,366,920,938,463,463,374,607,431,768.211455')
  expect(plainText(ceilingValue(context, usdcAsset, least))).toBe('Unlimited USDC')
  const argument = fieldValue(context, { type: 'amount', asset: usdcAsset, amount: least })
  expect(plainText(argument)).toBe(`Unlimited USDC (${least} base units)`)
})

test.each([
  [{}, 'tokens'],
  [{ symbol: 'OLD' }, 'OLD'],
])('an unlimited amount of a token that reports %j has no base units', (facts, unit) => {
  expect(ceilingValue(reporting(bob, facts), asset('erc20', bob), maxUint256)).toMatchObject({
    number: 'Unlimited',
    unit,
  })
})

test.each([
  [0n, 1n, '1', 'ART #0'],
  [undefined, 2n, '2', 'ART of any id'],
  [undefined, maxUint256, 'All', 'ART items'],
])('NFT id %s, amount %s', (id, amount, number, unit) => {
  expect(ceilingValue(reporting(nft, { symbol: 'ART' }), asset('erc721', nft, id), amount)).toMatchObject({
    number,
    unit,
  })
})

async function cardOf(calls, display = context) {
  const dossier = {
    ...(await bound(calls)),
    notes: {},
    witnesses: { answered: 2, proven: true },
    market: { price: 10n ** 9n },
    dataFee: 0n,
  }
  const { rows, warnings } = actionCard(display, dossier)
  const line = ({ label, value, remarks = [] }) => [label, plainText(value), ...remarks.map(({ text }) => text)]
  return { rows: rows.map(line), warnings: warnings.map(({ text }) => text) }
}

const trade = swap({ amountIn: 1_000_000_000n, least: 420_000_000_000_000_000n, out: 422_100_000_000_000_000n })

test('a swap shows its bounds, what is expected, and the most that its fee can be', async () => {
  const { rows } = await cardOf([trade])
  expect(rows.slice(0, 4)).toEqual([
    ['Send', '1,000 USDC', 'enforced by the contract'],
    ['Receive at least', '0.42 WETH', 'enforced by the contract'],
    ['Expected', '0.4221 WETH', 'slippage at most 0.50%'],
    ['Recipient', `Main ${account}`, 'your account'],
  ])
  expect(rows).toContainEqual(['Network fee', 'at most 0.0002 ETH'])
})

test.each([router, weth])('a bound is not guaranteed when %s is on no list', async (contract) => {
  const directory = new Map([...context.directory].filter(([address]) => address !== contract))
  const { rows } = await cardOf([trade], { ...context, directory })
  expect(rows.slice(0, 3).map((row) => [row[0], row[2]])).toEqual([
    ['Send', 'not guaranteed'],
    ['Receive about', contract === router ? 'not guaranteed: unknown contract' : 'not guaranteed'],
    ['The call asks for at least', 'if that is kept, slippage of up to 0.50%'],
  ])
})

test('a tax is a warning, and the rounding of a rebasing token is not', async () => {
  const taxed = await cardOf([transfer(bob, 100_000_000n, 97_000_000n)])
  expect(taxed.rows).toContainEqual(['Recipient gets', '97 USDC', 'not guaranteed'])
  expect(taxed.warnings).toEqual(['The call names 100 USDC for the recipient, who keeps only 97 USDC.'])
  expect((await cardOf([transfer(bob, 100_000_000n, 99_999_999n)])).warnings).toEqual([])
})

test('an unlimited allowance is a word and a warning', async () => {
  const { rows, warnings } = await cardOf([approve(router, maxUint256)])
  expect(rows[0]).toEqual(['Allow', 'Unlimited USDC', 'until you revoke it'])
  expect(warnings).toEqual(['Router could take all your USDC, now or later, without asking again.'])
})
