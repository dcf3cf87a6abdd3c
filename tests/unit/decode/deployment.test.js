import { concat, encodeAbiParameters, getContractAddress, zeroAddress, zeroHash } from 'viem'
import { expect, test } from 'vitest'
import { decodeCall } from '../../../lib/core/decode/call.ts'
import { create2Deployer } from '../../../lib/core/decode/deployment.ts'
import { importedDecoderSchema, keysOf, libraryOf } from '../../../lib/core/decode/imported/decoder.ts'
import { decodersIn } from '../../../lib/core/decode/imported/files.ts'
import { cautioned } from './support.js'

const [account, heir, library] = ['1', '2', '3'].map((digit) => `0x${digit.repeat(40)}`)
const inputs = [
  { name: 'heir', type: 'address' },
  { name: 'setup', type: 'bytes' },
]
const abi = [{ type: 'constructor', inputs }]
const placeholder = `__$${'ab'.repeat(17)}$__`
const template = `608073${placeholder}5073${placeholder}50`
const args = encodeAbiParameters(inputs, [heir, '0xc0ffee'])
const linked = (first, second = first) => `0x608073${first.slice(2)}5073${second.slice(2)}50`
const code = concat([linked(library), args])

const filesOf = (json) => [{ path: 'out/Will.json', text: JSON.stringify(json) }]

function read(call, { json = { abi, bytecode: `0x${template}` }, isDevelopment = false, hasCode = true } = {}) {
  // Parsed twice, as on its way to the worker and out of the database.
  const decoders = decodersIn(filesOf(json)).map((decoder) =>
    importedDecoderSchema.parse(importedDecoderSchema.parse(decoder)),
  )
  const find = async (key) => decoders.filter((decoder) => keysOf(decoder).includes(key))
  const library = libraryOf({ find, bundled: async () => [] }, 1, isDevelopment, isDevelopment)
  return decodeCall(
    { account, target: zeroAddress, value: 0n, nonce: 7, ...call },
    { library, tokenFacts: async () => ({ standard: 'none', hasCode }) },
  )
}

test.each([
  ['Hardhat', { abi, bytecode: `0x${template}` }],
  ['Foundry', { abi, bytecode: { object: `0x${template}` } }],
  ['solc', { abi, evm: { bytecode: { object: template.toUpperCase() } } }],
])("%s's artifact explains its deployment, libraries and arguments", async (_, json) => {
  expect(await read({ calldata: code }, { json })).toMatchObject({
    method: '',
    target: undefined,
    source: 'Your artifact Will.json',
    creates: { name: 'Will', address: getContractAddress({ from: account, nonce: 7n }) },
    beneficiaries: [{ address: library }, { address: heir }],
    unexplained: [{ label: 'setup', value: { hex: '0xc0ffee' } }],
    cautions: [],
  })
})

test.each([
  ['one other byte', code.replace('6080', '6081')],
  ['two addresses for one library', concat([linked(library, heir), args])],
  ['no arguments', linked(library)],
  ['a byte after the arguments', `${code}00`],
  ['only the start of the code', '0x6080'],
  ['no code', '0x'],
])('%s is opaque, except on a development chain', async (_, calldata) => {
  await expect(read({ calldata })).rejects.toMatchObject({ reason: 'OPAQUE_PAYLOAD' })
  expect((await read({ calldata }, { isDevelopment: true })).cautions).toEqual([cautioned('no artifact')])
})

test('the CREATE2 deployer is read in the same way, where it exists', async () => {
  const call = { target: create2Deployer, calldata: concat([zeroHash, code]) }
  const address = getContractAddress({ opcode: 'CREATE2', from: create2Deployer, salt: zeroHash, bytecode: code })
  expect(await read(call)).toMatchObject({
    method: '',
    creates: { address },
    cautions: [cautioned('CREATE2')],
  })
  await expect(read(call, { hasCode: false })).rejects.toMatchObject({ reason: 'OPAQUE_PAYLOAD' })
  await expect(read({ ...call, calldata: zeroHash })).rejects.toMatchObject({ reason: 'OPAQUE_PAYLOAD' })
  await expect(read({ ...call, calldata: `${call.calldata}00` })).rejects.toMatchObject({ reason: 'OPAQUE_PAYLOAD' })
})

test('an interface teaches no deployment, and bad bytecode names its file', () => {
  const functions = [{ type: 'function', name: 'claim', inputs: [] }]
  expect(decodersIn(filesOf({ abi: functions, bytecode: '0x' }))[0].creation).toBeUndefined()
  expect(() => decodersIn(filesOf({ abi: functions, bytecode: '0xzz' }))).toThrow('out/Will.json: bytecode')
})
