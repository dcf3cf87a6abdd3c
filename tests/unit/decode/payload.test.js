import { TypedDataUtils } from '@metamask/eth-sig-util'
import fc from 'fast-check'
import { bytesToHex, hashMessage, stringToHex } from 'viem'
import { describe, expect, test } from 'vitest'
import { struct } from '../../../lib/core/action/hash.ts'
import { stringify } from '../../../lib/core/action/json.ts'
import { RpcError } from '../../../lib/core/action/rpc-error.ts'
import {
  parsePersonalMessage,
  parseTypedData,
  payloadChainId,
  payloadDigest,
} from '../../../lib/core/decode/payload.ts'
import { bob } from './support.js'

const invalid = (words) => expect.objectContaining({ code: -32602, message: expect.stringContaining(words) })
const note = (changes) => ({
  types: { Note: struct('string text') },
  primaryType: 'Note',
  domain: { name: 'App', chainId: 137 },
  message: { text: 'hi' },
  ...changes,
})
const one = (type, value, types) => note({ types: { Note: [{ name: 'x', type }], ...types }, message: { x: value } })

/** The digest, once both of the signer's hashers agree on it. */
function digest(input) {
  const payload = structuredClone(parseTypedData(input, 'v4'))
  expect(bytesToHex(TypedDataUtils.eip712Hash(payload.typedData, 'V4'))).toBe(payloadDigest(payload))
  return payloadDigest(payload)
}

describe('a personal message', () => {
  test.each([
    ['0x48C3A9', '0x48c3a9'],
    ['Hé', '0x48c3a9'],
    ['cafe', stringToHex('cafe')],
    ['0x123', stringToHex('0x123')],
    ['', '0x'],
  ])('%j is the bytes %s', (input, bytes) => {
    expect(parsePersonalMessage(input)).toEqual({ scheme: 'eip191', bytes })
  })

  test('has the EIP-191 digest', () => {
    expect(payloadDigest(parsePersonalMessage('hello'))).toBe(hashMessage('hello'))
  })

  test('is at most 128 KiB of well-formed text', () => {
    expect(parsePersonalMessage(`0x${'61'.repeat(131_072)}`).bytes).toHaveLength(262_146)
    expect(() => parsePersonalMessage('é'.repeat(65_537))).toThrow(invalid('message: must be at most 128 KiB'))
    expect(() => parsePersonalMessage('\ud800')).toThrow(invalid('message: must be well-formed Unicode'))
  })
})

describe('typed data', () => {
  test('has one digest for each spelling of a chain id, as an object or as text', () => {
    const inputs = [137, '137', '0x89'].map((chainId) => note({ domain: { name: 'App', chainId } }))
    expect(new Set([...inputs, ...inputs.map((input) => JSON.stringify(input))].map(digest)).size).toBe(1)
    expect(payloadChainId(parseTypedData(inputs[2], 'v3'))).toBe(137n)
  })

  test('infers the type of the domain in the standard order, and drops what that leaves out', () => {
    const { typedData, dropped } = parseTypedData(note({ domain: { chainId: 1, url: 'x', name: 'App' } }), 'v4')
    expect(typedData.types.EIP712Domain).toEqual(struct('string name,uint256 chainId'))
    expect([typedData.domain, dropped]).toEqual([{ name: 'App', chainId: 1n }, ['domain.url']])
  })

  test('names no chain when the declared domain leaves it out', () => {
    const payload = parseTypedData(note({ types: { ...note().types, EIP712Domain: struct('string name') } }), 'v4')
    expect([payloadChainId(payload), payload.dropped]).toEqual([undefined, ['domain.chainId']])
  })

  test('drops keys that the type lacks, __proto__ among them', () => {
    const text = JSON.stringify(note({ message: 0 })).replace(':0', ':{"text":"hi","amount":1,"__proto__":{"a":1}}')
    for (const input of [text, JSON.parse(text)]) {
      expect(parseTypedData(input, 'v4').dropped).toEqual(['message.amount', 'message.__proto__'])
      expect(digest(input)).toBe(digest(note()))
    }
  })

  test('reads a JSON number above 2^53 exactly', () => {
    const text = JSON.stringify(one('uint256', 0)).replace('"x":0', '"x":9007199254740993')
    expect(parseTypedData(text, 'v4').typedData.message).toEqual({ x: 9_007_199_254_740_993n })
  })

  test('accepts an address with a wrong checksum', () => {
    expect(digest(one('address', `0x${'B0'.repeat(19)}b0`))).toBe(digest(one('address', bob)))
  })

  test.each([
    ['a string that looks like hex', one('string', '0xdeadbeef')],
    ['empty bytes', one('bytes', '0x')],
    ['an empty list', one('uint8[]', [])],
    ['the least int256', one('int256', `${-(2n ** 255n)}`)],
    ['an empty struct', one('Nothing', {}, { Nothing: [] })],
    ['a recursive type', one('Note[]', [{ x: [] }])],
    ['an empty domain', note({ domain: {} })],
    ['no domain', note({ domain: undefined })],
    ['a null in the domain', note({ domain: { name: 'App', salt: null } })],
    ['the domain as the primary type', note({ primaryType: 'EIP712Domain' })],
    ['a colon in the primary type', note({ types: { 'App:Note': struct('string text') }, primaryType: 'App:Note' })],
    ['a broken type that nothing uses', one('bool', true, { Unused: struct('Missing y') })],
    [
      'a member named constructor',
      note({ types: { Note: struct('bool constructor') }, message: { constructor: true } }),
    ],
  ])('hashes alike in both libraries with %s', (_, input) => {
    expect(digest(input)).toMatch(/^0x[0-9a-f]{64}$/)
  })

  const nested = (depth) => one(`bool${'[]'.repeat(depth)}`, JSON.parse(`${'['.repeat(depth)}${']'.repeat(depth)}`))
  const chain = Object.fromEntries(Array.from({ length: 20 }, (_, n) => [`T${n}`, struct(`T${n + 1}[] next`)]))
  const wide = Array.from({ length: 1000 }, (_, n) => ({ name: `member${n}`, type: 'bool' }))
  const member = (name) => note({ types: { Note: [{ name, type: 'bool' }] } })
  const named = (name) => `{"types":{"${name}":[]},"primaryType":"${name}"}`

  test('may be 16 deep', () => {
    expect(parseTypedData(nested(15), 'v4').dropped).toEqual([])
  })

  test.each([
    ['typedData: is not valid JSON', '{"types":'],
    ['Duplicate key', '{"primaryType":"A","primaryType":"B"}'],
    ['typedData: must be an object with types', [{ type: 'string', name: 'a', value: 'b' }]],
    ['typedData: is missing', undefined],
    ['typedData.primaryType: is missing', note({ primaryType: undefined })],
    ['typedData.primaryType: "toString" is not in types', note({ primaryType: 'toString' })],
    ['typedData.message.x: is missing', one('Inner', null, { Inner: [] })],
    ['typedData.message.valueOf: is missing', member('valueOf')],
    ['typedData.message.x: must be a whole number', one('uint256', 2 ** 53)],
    ['typedData.message.x: must be a whole number', one('uint256', '0b1111')],
    ['typedData.message.x: must be a whole number', one('uint256', '')],
    [
      'typedData.message.x: must be a whole number',
      stringify(one('uint8', 0)).replace(':0', ':1.00000000000000000001'),
    ],
    ['typedData.message.x: is out of range for uint8', one('uint8', 256)],
    ['typedData.message.x: is out of range for uint8', one('uint8', -1)],
    ['typedData.message.x: is out of range for int8', one('int8', 128)],
    ['typedData.message.x: must be true or false', one('bool', 'false')],
    ['typedData.message.x: must be a string', one('string', 1)],
    ['typedData.message.x: must be well-formed Unicode', one('string', '\ud800')],
    ['typedData.message.x: must be an address', one('address', BigInt(bob).toString())],
    ['typedData.message.x: must be hex', one('bytes', 'hello')],
    ['typedData.message.x: must be 32 bytes, not 1', one('bytes32', '0x01')],
    ['typedData.message.x: must have 2 items, not 1', one('bool[2]', [true])],
    ['typedData.message.x[1]: must be true or false', one('bool[]', [true, 1])],
    ['typedData.domain.verifyingContract: must be an address', note({ domain: { verifyingContract: 'cosmos' } })],
    ['has the unknown type "uint"', one('uint', 1)],
    ['has the unknown type "constructor"', one('constructor', {})],
    ['has two members named "a"', note({ types: { Note: struct('bool a,bool a') } })],
    ['cannot have a member named "__proto__"', member('__proto__')],
    ['cannot have a member named "a,address spender"', member('a,address spender')],
    ['"__proto__" is not in types', named('__proto__')],
    ['is not a name that a struct can have', named('uint256')],
    ['is not a name that a struct can have', named('constructor:A')],
    ['is not a name that a struct can have', named('A(bool b)C')],
    ['only if neither name has', one('A:B', {}, { 'A:B': [] })],
    ['EIP712Domain: cannot hold a struct', one('bool', true, { EIP712Domain: struct('Note a') })],
    ['must be at most 128 KiB', one('string', 'é'.repeat(65_536))],
    ['must be at most 128 KiB', ' '.repeat(131_073)],
    ['must be nested at most 16 deep', nested(16)],
    ['must be nested at most 16 deep', '['.repeat(100_000)],
    ['must be nested at most 16 deep', one('T0[]', [], { ...chain, T20: [] })],
    ['too many values', one('Item[]', Array(5000).fill({ a: [] }), { Item: struct('Wide[] a'), Wide: wide })],
  ])('is refused with: %s', (words, input) => {
    expect(() => parseTypedData(input, 'v4')).toThrow(invalid(words))
  })

  test('has no lists in version 3', () => {
    expect(() => parseTypedData(one('bool[]', []), 'v3')).toThrow(invalid('needs eth_signTypedData_v4'))
  })

  test('with any value anywhere is either refused by name or hashed alike by both libraries', () => {
    const names = [
      'Note',
      'Inner',
      'bytesLike',
      'interval',
      'function',
      'tuple',
      'A:B',
      '$',
      'toString',
      'EIP712Domain',
    ]
    const atoms = ['string', 'bytes', 'bytes1', 'bool', 'int8', 'uint256', 'address']
    const leaf = fc.constantFrom('0x', '0x01', '-1', '1', 0, -0, -128, true, '', bob, null, {})
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof({ maxDepth: 2 }, leaf, fc.array(tie('value'), { maxLength: 2 }), fc.record({ y: tie('value') })),
    }))
    const typeOf = (bases) =>
      fc.tuple(fc.constantFrom(...bases), fc.constantFrom('', '', '[]', '[1]')).map((parts) => parts.join(''))
    let hashed = 0
    const property = fc.property(
      fc.constantFrom(...names),
      typeOf(atoms),
      typeOf(['', '', ...atoms]),
      value,
      (name, inner, outer, x) => {
        const type = /^\w/.test(outer) ? outer : name + outer
        try {
          digest(one(type, x, { [name]: [{ name: 'y', type: inner }] }))
          hashed++
        } catch (error) {
          if (!(error instanceof RpcError)) throw error
        }
      },
    )
    fc.assert(property, { seed: 712, numRuns: 5000 })
    expect(hashed).toBeGreaterThan(200)
  })
})
