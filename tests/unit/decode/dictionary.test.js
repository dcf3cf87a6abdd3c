import { readFileSync } from 'node:fs'
import {
  concat,
  encodeFunctionData,
  pad,
  parseAbiItem,
  stringToHex,
  toFunctionSelector,
  toFunctionSignature,
} from 'viem'
import { expect, test } from 'vitest'
import { decodeCall } from '../../../lib/core/decode/call.ts'
import { bundledDictionary } from '../../../lib/core/decode/dictionary.ts'
import { libraryOf } from '../../../lib/core/decode/imported/decoder.ts'
import { listedFunctions } from '../../../scripts/dictionary.mjs'

const [account, target, stranger] = ['11', '22', '33'].map((byte) => `0x${byte.repeat(20)}`)
const readBuilt = (path) => readFileSync(`dist/extension/${path}`, 'utf8')
const bundled = bundledDictionary(async (path) => JSON.parse(readBuilt(path)))
const itemOf = (signature) => parseAbiItem(`function ${signature}`)
const encode = (signature, ...args) => encodeFunctionData({ abi: [itemOf(signature)], args })
const holding =
  (...signatures) =>
  async () =>
    signatures.map((signature) => ({ item: itemOf(signature), source: 'A list', voucher: 'dictionary' }))

function read(calldata, dictionary = bundled, call = {}) {
  const library = libraryOf({ find: async () => [], bundled: async () => [], dictionary }, 1, false)
  const context = {
    library,
    tokenFacts: async () => ({ standard: 'none', hasCode: true, links: {} }),
    implementationOf: async () => ({ address: target, codeHash: pad('0x01') }),
  }
  return decodeCall({ account, target, value: 0n, calldata, ...call }, context)
}
const opaque = { reason: 'OPAQUE_PAYLOAD' }
const labelsOf = ({ fields }) => fields.map(({ label }) => label)

test('every listed signature is found by its selector, and the worker holds none of them', async () => {
  for (const item of listedFunctions()) {
    const found = await bundled(toFunctionSelector(item))
    expect(found.map(({ item }) => toFunctionSignature(item))).toContain(toFunctionSignature(item))
  }
  expect(readBuilt('background.js')).not.toMatch(/enterStaking|excerciseOption/)
})

test("a maker's signature has its argument names, and a bare one has none", async () => {
  const made = await read(encode('buyVoucher(uint256, uint256)', 5n, 4n))
  expect(made).toMatchObject({ intent: 'Call buyVoucher', voucher: 'dictionary' })
  expect(labelsOf(made)).toEqual(['amount', 'minSharesToMint'])
  expect(labelsOf(await read(encode('receiveICOcoins(uint256, uint256)', 5n, 4n)))).toEqual([
    'Argument 1',
    'Argument 2',
  ])
})

test('an address is a party even where the dictionary calls it a token', async () => {
  const reading = await read(encode('rescue(address)', stranger), holding('rescue(address token)'))
  expect(reading.beneficiaries).toEqual([{ role: 'unknown', address: stranger }])
})

test('of two signatures with one selector, a call is read only if just one fits', async () => {
  const colliding = ['burn(uint256)', 'collate_propagate_storage(bytes16)']
  expect(new Set(colliding.map(toFunctionSelector)).size).toBe(1)
  const dictionary = holding(...colliding)
  expect((await read(encode('burn(uint256)', 1n), dictionary)).method).toBe('burn(uint256)')
  await expect(read(encode('burn(uint256)', 1n << 200n), dictionary)).rejects.toMatchObject({
    ...opaque,
    message: expect.stringContaining('Several known functions share that selector'),
  })
})

test('a signature with another selector reads nothing', async () => {
  await expect(read(encode('grind(uint256)', 1n), holding('polish(uint256)'))).rejects.toMatchObject(opaque)
})

test('a signature must explain at least half of a call, apart from its attribution tag', async () => {
  const [none, one] = [encode('checkIn()'), encode('enterStaking(uint256)', 1n)]
  const tag = concat([stringToHex('bc_abcdefgh'), '0x0b00', `0x${'8021'.repeat(8)}`])
  expect((await read(concat([none, tag]))).trailingBytes).toBe(29)
  expect((await read(concat([one, pad('0x07')]))).trailingBytes).toBe(32)
  const overlongTag = concat(['0xff00', `0x${'8021'.repeat(8)}`])
  for (const parts of [
    [none, pad(stranger)],
    [none, pad(stranger), tag],
    [none, overlongTag],
    [one, pad('0x07', { size: 64 })],
  ])
    await expect(read(concat(parts))).rejects.toMatchObject(opaque)
})

test("a router's command that cannot be read does not pass as bytes under the function's name", async () => {
  const calldata = encode('execute(bytes, bytes[], uint256)', '0x3f', ['0x'], 1n)
  await expect(read(calldata)).rejects.toMatchObject({ ...opaque, message: expect.stringContaining('command 0x3f') })
})

test.each([
  ['a delegatecall', encode('transfer(address, uint256)', stranger, 0n), { delegated: true }],
  ['a call to the sender itself', encode('execute(bytes32, bytes)', pad('0x01'), '0x1234'), { target: account }],
  [
    'on a rollup',
    encode('depositTransaction(address, uint256, uint64, bool, bytes)', stranger, 0n, 1n, false, '0x12'),
    {},
  ],
])('a name is not enough for %s', async (words, calldata, call) => {
  expect(await bundled(calldata.slice(0, 10))).not.toEqual([])
  await expect(read(calldata, bundled, call)).rejects.toMatchObject({
    ...opaque,
    message: expect.stringContaining(words),
  })
})

test("a token's function on a contract that is no token is read by its name, with its power", async () => {
  const reading = await read(encode('setApprovalForAll(address, bool)', stranger, true))
  expect(reading).toMatchObject({ voucher: 'dictionary', beneficiaries: [{ address: stranger, power: 'agency' }] })
})
