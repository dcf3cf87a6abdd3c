import fc from 'fast-check'
import {
  bytesToHex,
  concat,
  decodeAbiParameters,
  encodeAbiParameters,
  hexToBytes,
  parseAbiParameters,
  toHex,
} from 'viem'
import { expect, test } from 'vitest'
import { decodeCanonical } from '../../../lib/core/decode/abi.ts'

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

/** What viem decodes, if encoding it again gives the same bytes. */
function byViem(parameters, data) {
  try {
    const values = decodeAbiParameters(parameters, data)
    const encoded = encodeAbiParameters(parameters, values)
    return data.startsWith(encoded) ? { values, trailing: `0x${data.slice(encoded.length)}` } : undefined
  } catch {
    return undefined
  }
}

test.each([
  [
    'address, bool, uint8, uint48, uint56, int24, int256, bytes3',
    [`0x${'ab'.repeat(20)}`, true, 7, 8, 9n, -1, -2n, '0x010203'],
  ],
  [
    '(address to, bytes data, int8[2] pair)[] calls, string note',
    [[{ to: `0x${'cd'.repeat(20)}`, data: '0x01', pair: [-1, 1] }], 'note'],
  ],
  [
    '(uint256 a, bool)[2], bytes[][], bytes32',
    [
      [
        [1n, true],
        [2n, false],
      ],
      [['0x', '0x0102'], []],
      words(5),
    ],
  ],
])('%s is read as viem reads it, with any byte changed or cut off', (types, values) => {
  const parameters = parseAbiParameters(types)
  const bytes = hexToBytes(encodeAbiParameters(parameters, values))
  const byte = fc.oneof(fc.constantFrom(0, 1, 32, 255), fc.nat(255))
  const property = fc.property(fc.nat(bytes.length - 1), byte, fc.constantFrom(0, 0, 0, 1, 32), (index, value, cut) => {
    const data = bytesToHex(bytes.with(index, value).slice(0, bytes.length - cut))
    expect(decodeCanonical(parameters, data)).toEqual(byViem(parameters, data))
  })
  fc.assert(property, { seed: 4, numRuns: 1500 })
})
