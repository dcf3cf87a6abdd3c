import { formatUnits, maxUint256, parseUnits } from 'viem'
import { describe, expect, test } from 'vitest'
import { parseAddress, parseAmount } from '../../../lib/core/action/user-input.ts'

const refusal = (words) => expect.objectContaining({ code: -32602, message: expect.stringContaining(words) })

describe('parseAddress', () => {
  const clean = '0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed'

  test.each([
    ['as it is', clean],
    ['with spaces round it', `  ${clean}\t`],
    ['in groups', clean.replace(/.{4}/g, '$& ')],
    ['over two lines', `${clean.slice(0, 20)}\r\n${clean.slice(20)}\n`],
    ['with invisible marks', `\u200e${clean}\u200b\u00a0`],
    ['without 0x', clean.slice(2)],
    ['in lower case', clean.toLowerCase()],
    ['in capitals', clean.toUpperCase()],
    ['as a link', `ethereum:${clean}`],
    ['as a link in capitals', `ethereum:pay-${clean}`.toUpperCase()],
  ])('reads an address %s', (_, text) => expect(parseAddress(text)).toBe(clean))

  test.each([
    [' ', 'Enter an address'],
    [clean.replace('aA', 'Aa'), 'wrong checksum'],
    [clean.slice(0, -1), 'this has 39'],
    [`${clean}0`, 'this has 41'],
    [clean.replace('0', 'O'), 'only the digits'],
    [`ethereum:${clean}/transfer?address=${clean}&uint256=1`, 'payment link'],
    [`ethereum:${clean}@10`, 'payment link'],
    [`arb1:${clean}`, "chain's prefix"],
    [clean.repeat(7), 'too long'],
  ])('refuses %j', (text, words) => expect(() => parseAddress(text)).toThrow(refusal(words)))
})

describe('parseAmount', () => {
  test.each([
    ['0', '0'],
    [' 12 \n', '12'],
    ['007', '7'],
    ['.5', '0.5'],
    [',5', '0.5'],
    ['5.', '5'],
    ['1,5', '1.5'],
    ['1,50', '1.5'],
    ['1.234', '1.234'],
    ['0,125', '0.125'],
    ['0.100', '0.1'],
    ['1234,567', '1234.567'],
    ['1,000.50', '1000.5'],
    ['1.000,50', '1000.5'],
    ['1,000,000', '1000000'],
    ['1.000.000', '1000000'],
    ['1 000', '1000'],
    ['1\u202f000,250', '1000.25'],
    ['1’000.5', '1000.5'],
    ['1_000', '1000'],
    ['12,34,567.8', '1234567.8'],
    ['0.000 001', '0.000001'],
    ['1.50000000000', '1.5'],
  ])('reads %j as %s', (text, amount) => expect(parseAmount(text, 6)).toBe(parseUnits(amount, 6)))

  test.each([
    ['1,000', 'mean 1000 or 1?'],
    ['1.000', 'mean 1000 or 1?'],
    ['100,000', 'mean 100000 or 100?'],
    ['12,345', 'mean 12345 or 12.345?'],
    ['2.500', 'mean 2500 or 2.5?'],
    ['', 'Enter an amount'],
    ['-1', 'negative'],
    ['0.0000001', 'has 6 decimal places, and the amount has 7'],
    ['9'.repeat(78), 'larger than any'],
    ['1'.repeat(300), 'too long'],
    ...['.', '1e3', '0x10', '1 5', '1.2.3', '1,00,0', '1,5.0', '1.5 2', '1,000 000.5', '$5', '5 ETH'].map((text) => [
      text,
      'in digits',
    ]),
  ])('refuses %j', (text, words) => expect(() => parseAmount(text, 6)).toThrow(refusal(words)))

  test('takes only whole units of an asset without decimals', () => {
    expect(parseAmount('3.0', 0)).toBe(3n)
    expect(() => parseAmount('3.5', 0)).toThrow(refusal('whole units'))
  })

  test('reads back every amount that the wallet writes into a field', () => {
    for (const decimals of [0, 3, 6, 18, 77]) {
      for (const amount of [0n, 1n, 1000n, 1234n, 1500n, 1_234_000n, maxUint256]) {
        expect(parseAmount(formatUnits(amount, decimals), decimals)).toBe(amount)
      }
    }
  })
})
