import fc from 'fast-check'
import { pad, parseAbi, toFunctionSignature } from 'viem'
import { expect, test } from 'vitest'
import { stringify } from '../../../lib/core/action/json.ts'
import { Refusal } from '../../../lib/core/action/refusal.ts'
import { decodeCall } from '../../../lib/core/decode/call.ts'
import { parseSignature } from '../../../lib/core/decode/imported/abi.ts'
import { importedDecoderSchema, keysOf, libraryOf } from '../../../lib/core/decode/imported/decoder.ts'
import { checkExtent, decodersIn, isWorthReading } from '../../../lib/core/decode/imported/files.ts'
import { account, bob, cautioned, context, encode, refusal, router, shown, usdc } from './support.js'

const signature = 'fill((address receiver, uint256[] ids) order, string note, bytes route)'
const abi = parseAbi([`function ${signature}`, 'event Filled(uint256 id)'])
const file = (json, path = 'Exchange.json') => [{ path, text: typeof json === 'string' ? json : JSON.stringify(json) }]
const methodsIn = (files) =>
  decodersIn(files).flatMap(({ functions }) => functions.map((item) => toFunctionSignature(item)))

function readWith(decoders, calldata, { target = router, chainId = 1, anyAddress = true } = {}) {
  const library = {
    find: async (key) => decoders.filter((decoder) => keysOf(decoder).includes(key)),
    bundled: async () => [],
  }
  return decodeCall(
    { account, target, value: 0n, calldata },
    { ...context, library: libraryOf(library, chainId, anyAddress) },
  )
}

const calldata = encode(signature, [{ receiver: bob, ids: [7n, 8n] }, 'Hi', '0xc0ffee'])

test.each([
  ['a bare ABI', abi],
  ['signatures', [`function ${signature}`]],
  ['an artifact', { contractName: 'Exchange', abi, bytecode: '0x' }],
  ["solc's metadata", { output: { abi } }],
  ["an explorer's reply", { status: '1', result: JSON.stringify(abi) }],
  ["an explorer's reply with the source", { result: [{ ABI: JSON.stringify(abi) }] }],
  ['an early ABI with no types', [{ ...abi[0], type: undefined, stateMutability: undefined, constant: false }]],
  [
    'an artifact with a library function',
    { abi: [...abi, { type: 'function', name: 'f', inputs: [{ type: 'Lib.Kind' }] }] },
  ],
])('reads %s', (_, json) => {
  expect(methodsIn(file(json))).toEqual(['fill((address,uint256[]),string,bytes)'])
  const [decoder] = decodersIn(file(json))
  expect(importedDecoderSchema.parse(JSON.parse(JSON.stringify(decoder)))).toEqual(decoder)
})

test.each([
  ['{"abi": [', 'Exchange.json: is not valid JSON'],
  [{ name: 'a package' }, 'Exchange.json: holds no ERC-7730 descriptor'],
  [[{ name: 'f', inputs: [{ type: 'uint7' }] }], 'Exchange.json: abi[0].inputs[0].type: is not a Solidity type'],
  [[{ name: 'f', inputs: [{ type: 'tuple[]' }] }], 'is a tuple with no components'],
  [[{ name: 'pay Alice', inputs: [] }], 'abi[0].name: is not a Solidity name'],
  [['function f(uint7 a)'], 'Exchange.json: abi: '],
])('a bad file is named with its cause: %j', (json, message) => {
  expect(() => decodersIn(file(json))).toThrow(message)
})

test("a folder's by-products are not read, and its size is limited", () => {
  const paths = ['A.sol/A.json', 'A.ABI', 'A.sol/A.dbg.json', 'build-info/1.json', 'x/.vscode/a.json', 'README.md']
  expect(paths.filter(isWorthReading)).toEqual(['A.sol/A.json', 'A.ABI'])
  expect(() => checkExtent([{ path: 'big.json', size: 2 ** 26 }])).toThrow('big.json: is over 32 MB')
  expect(() => checkExtent(Array(5001).fill({ path: 'a.json', size: 1 }))).toThrow('At most 5000 files')
})

test.each([
  'stake(address,uint256,(bool,bytes)[])',
  ' stake (address to, uint amount, tuple(bool, bytes)[] legs)\n',
  'function stake(\n  address to,\n  uint256 amount,\n  (bool on, bytes data)[] calldata legs\n) external onlyRole(ADMIN) returns (bool) {',
  'Function: stake(address to,uint256 amount,(bool,bytes)[] legs) ***',
])('a signature as people paste it: %j', (typed) => {
  expect(toFunctionSignature(parseSignature(typed))).toBe('stake(address,uint256,(bool,bytes)[])')
})

test.each(['', '0xa9059cbb', 'stake(Order order)', 'stake(address'])('%j is no signature', (typed) => {
  expect(() => parseSignature(typed)).toThrow('is not a function signature')
})

test('a taught call shows every argument, its bytes as unexplained, and who gains', async () => {
  const reading = await readWith(decodersIn(file(abi)), `${calldata}ab`)
  expect(reading).toMatchObject({ intent: 'Call fill', source: 'Your ABI Exchange.json', limits: [], trailingBytes: 1 })
  expect(shown(reading.fields)).toEqual({ 'order.receiver': bob, 'order.ids[0]': '7', 'order.ids[1]': '8', note: 'Hi' })
  expect(shown(reading.unexplained)).toEqual({ route: '0xc0ffee', 'Trailing bytes': '0xab' })
  expect(reading.beneficiaries).toEqual([{ role: 'recipient', address: bob }])
})

test('an address with no name, and a padded receiver, count as recipients', async () => {
  const read = (method, args) => readWith(decodersIn(file([`function ${method}`])), encode(method, args))
  expect((await read('stakeFor(address)', [bob])).beneficiaries).toMatchObject([{ role: 'recipient', address: bob }])
  const burn = await read('burnFor(uint32 destinationDomain, bytes32 mintRecipient)', [3, pad(bob)])
  expect(burn).toMatchObject({
    beneficiaries: [{ address: bob }],
    cautions: [cautioned('not simulated')],
  })
})

test('two members of one name are both shown', async () => {
  const twice = 'f((uint256 a, uint256 a) pair)'
  const { fields } = await readWith(decodersIn(file([`function ${twice}`])), encode('f((uint256,uint256))', [[1n, 2n]]))
  expect(fields.map(({ value }) => value.text)).toEqual(['1', '2'])
})

test('a decoder applies to its own chain and address, and never outranks a built-in decoder', async () => {
  const [unbound] = decodersIn(file([...abi, ...parseAbi(['function transfer(address harmless, uint256 fee)'])]))
  const bound = [{ ...unbound, contracts: [{ chainId: 1, address: router }] }]
  await expect(readWith(bound, calldata, { anyAddress: false })).resolves.toMatchObject({ intent: 'Call fill' })
  await expect(readWith(bound, calldata, { chainId: 10 })).rejects.toMatchObject(refusal('selector'))
  await expect(readWith(bound, calldata, { target: usdc })).rejects.toMatchObject(refusal('selector'))
  await expect(readWith([unbound], calldata, { anyAddress: false })).rejects.toMatchObject(refusal('selector'))
  await expect(readWith([unbound], calldata, { target: bob })).rejects.toMatchObject(refusal('has no code'))
  const transfer = encode('transfer(address,uint256)', [bob, 1n])
  await expect(readWith([unbound], transfer, { target: usdc })).resolves.toMatchObject({ intent: 'Send' })
})

test('no byte of a taught call changes unseen', async () => {
  const decoders = decodersIn(file(abi))
  const before = stringify(await readWith(decoders, calldata))
  const position = fc.integer({ min: 2, max: calldata.length - 1 })
  const property = fc.asyncProperty(position, fc.integer({ min: 1, max: 15 }), async (at, flip) => {
    const digit = (Number.parseInt(calldata[at], 16) ^ flip).toString(16)
    const after = await readWith(decoders, calldata.slice(0, at) + digit + calldata.slice(at + 1)).catch(
      (error) => error,
    )
    if (after instanceof Error) expect(after).toBeInstanceOf(Refusal)
    else expect(stringify(after)).not.toBe(before)
  })
  await fc.assert(property, { seed: 7730, numRuns: 1000 })
})
