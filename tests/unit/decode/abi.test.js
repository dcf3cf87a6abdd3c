import { concat, encodeAbiParameters, parseAbiParameters, toHex } from 'viem'
import { expect, test } from 'vitest'
import { decodeCanonical } from '../../../lib/decode/abi.ts'

const words = (...numbers) => concat(numbers.map((number) => toHex(number, { size: 32 })))

test.each([
  ['bytes[]', [['0x', '0x01', `0x${'02'.repeat(33)}`]]],
  ['uint256[2], string', [[1n, 2n], 'é']],
  ['string[2], int256', [['a', ''], -1n]],
  ['(uint256, bytes)[][], bool', [[[[1n, '0x01']], []], true]],
  ['(bool, (uint256, uint256))[], bytes2', [[[true, [1n, 2n]]], '0x0102']],
])('%s ends where its encoding does', (types, values) => {
  const parameters = parseAbiParameters(types)
  const data = concat([encodeAbiParameters(parameters, values), '0xff'])
  expect(decodeCanonical(parameters, data)).toEqual({ values, trailing: '0xff' })
})

test.each([
  ['a gap before the tail', 'bytes', words(64, 0, 0)],
  ['two offsets to one value', 'bytes, bytes', words(64, 64, 0, 0)],
  ['dirty padding after bytes', 'bytes', words(32, 1, 1)],
  ['a number above its type', 'uint8', words(256)],
  ['a number far above its type', 'uint48', words(2n ** 255n)],
  ['a number that is not sign-extended', 'int8', words(255)],
  ['text that is not UTF-8', 'string', words(32, 1, 0xffn << 248n)],
  [
    '2,000 offsets to the same 64 kB',
    'bytes[]',
    words(32, 2000, ...Array(2000).fill(64_000), 64_000, ...Array(2000).fill(1)),
  ],
])('%s is not canonical', (_, types, data) => {
  expect(decodeCanonical(parseAbiParameters(types), data)).toBeUndefined()
})
