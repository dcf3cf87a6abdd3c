import { DataType, ETHSignature, EthSignRequest } from '@keystonehq/bc-ur-registry-eth'
import { TypedDataEncoder } from 'ethers'
import { maxUint256, minInt256, serializeTransaction, stringToHex } from 'viem'
import { describe, expect, test } from 'vitest'
import { readSignature, signatureCode, writeSignRequest } from '../../../components/devices/qr/sign-request.ts'
import { typedDataJson } from '../../../components/devices/qr/typed-data.ts'
import * as ur from '../../../components/devices/qr/ur.ts'
import { digestOfStep, verifiedSignature } from '../../../lib/core/action/device-steps.ts'
import { struct } from '../../../lib/core/action/hash.ts'
import { toJson } from '../../../lib/core/action/json.ts'
import { parseTypedData } from '../../../lib/core/decode/payload.ts'
import { framesOf, keystone, readRequest } from '../../support/keystone.js'

const device = keystone()
const id = '0b1deb4d-3b7d-4bad-9bdd-2b0d7b3dcb6d'
const { signer } = device.account
const write = (step, more) =>
  writeSignRequest({
    ...{ request: id, account: device.address, chainId: step.chainId ?? 1, device: signer, step: toJson(step) },
    ...more,
  })
const scan = (item) => readSignature(framesOf(item).map(ur.frameReader(signatureCode)).at(-1))

const text = (bytes) => ({ kind: 'text', bytes })
function transaction(type, chainId) {
  const fees = type === 'legacy' ? { gasPrice: 7n } : { maxFeePerGas: 7n, maxPriorityFeePerGas: 1n }
  const fields = { type, chainId, nonce: 0, gas: 90_000n, to: device.address, data: `0x${'ab'.repeat(500)}`, ...fees }
  return { kind: 'transaction', type, chainId, unsigned: serializeTransaction(fields) }
}
const typed = (data) => ({ kind: 'typedData', typedData: parseTypedData(data, 'v4').typedData })
const awkward = typed({
  types: {
    Order: struct(
      'uint256 most,uint64 odd,int256 least,int24[2] ticks,bytes empty,bytes4 tag,string note,Leg[][] legs',
    ),
    Leg: struct('address to,bool isLast,string digits'),
  },
  primaryType: 'Order',
  domain: { name: 'Café ☕', chainId: '0x1', salt: `0x00${'11'.repeat(31)}` },
  message: {
    ...{ most: String(maxUint256), odd: '9007199254740993', least: String(minInt256), ticks: [-10, 10] },
    ...{ empty: '0x', tag: '0x0000AB00', note: '"\\\n\u2028 𝄞' },
    legs: [[], [{ to: device.address, isLast: false, digits: '0x1234' }]],
  },
})

describe("Keystone's libraries read the request, and the worker accepts their answer", () => {
  test.each([
    ['a legacy transaction on chain 1', transaction('legacy', 1), DataType.transaction],
    ['a legacy transaction with a long v', transaction('legacy', 11_297_108_109), DataType.transaction],
    ['a typed transaction', transaction('eip1559', 1), DataType.typedTransaction],
    ['text', text(stringToHex('Grüße\r\n')), DataType.personalMessage],
    ['bytes', text('0x00ff80'), DataType.personalMessage],
    ['no bytes', text('0x'), DataType.personalMessage],
    ['typed data', awkward, DataType.typedData],
    ['a domain alone', typed({ types: {}, primaryType: 'EIP712Domain', domain: { chainId: 1 } }), DataType.typedData],
    [
      'a chain id above 2^53',
      typed({ types: { A: [] }, primaryType: 'A', domain: { chainId: '9007199254740993' } }),
      DataType.typedData,
    ],
  ])('%s', async (_, step, dataType) => {
    const request = await readRequest(ur.framesOf(write(step), 200).next)
    expect(request.getDataType()).toBe(dataType)
    expect(request.getChainId()).toBe(step.chainId ?? 1)
    const answer = scan(device.sign(request))
    expect(answer.request).toBe(id)
    expect(verifiedSignature(step, device.address, answer.signature)).toBeDefined()
  })
})

test("a request has the very bytes that Keystone's library would write", () => {
  const step = transaction('eip1559', 1)
  const theirs = EthSignRequest.constructETHRequest(
    ...[Buffer.from(step.unsigned.slice(2), 'hex'), DataType.typedTransaction, signer.path, '73c5da0a'],
    ...[id, 1, device.address, 'Countersign'],
  )
  const ours = ur.framesOf(write(step), 200)
  const frames = framesOf(theirs, { bytes: 200, extra: 20 })
  expect(frames.map(ours.next)).toEqual(frames)
})

test('a device that gave no fingerprint is sent none', async () => {
  const resource = write(text('0x01'), { device: { ...signer, fingerprint: '0x00000000' } })
  expect((await readRequest(ur.framesOf(resource, 200).next)).getSourceFingerprint()).toBeUndefined()
})

test('typed data keeps every digit, and ethers hashes it the same', () => {
  const { types, domain, message } = JSON.parse(typedDataJson(toJson(awkward.typedData)))
  expect(domain.chainId).toBe(1)
  expect(message).toMatchObject({ most: String(maxUint256), odd: '9007199254740993', ticks: ['-10', '0xa'] })
  const { EIP712Domain: _, ...structs } = types
  expect(TypedDataEncoder.hash(domain, structs, message)).toBe(digestOfStep(awkward))
})

test('a device that misses every plain frame still reads the request', async () => {
  const step = text(`0x${'5a'.repeat(3000)}`)
  const { parts, next } = ur.framesOf(write(step), 70)
  for (let missed = 0; missed < parts; missed++) next()
  expect(`0x${(await readRequest(next)).getSignData().toString('hex')}`).toBe(step.bytes)
})

test('the largest message is carried whole', async () => {
  const step = text(`0x${'61'.repeat(128 * 1024)}`)
  const request = await readRequest(ur.framesOf(write(step), 200).next)
  expect(verifiedSignature(step, device.address, scan(device.sign(request)).signature)).toBeDefined()
})

test('an answer need not repeat the id, but must hold a signature', () => {
  expect(scan(new ETHSignature(Buffer.alloc(65, 1)))).toEqual({ request: undefined, signature: `0x${'01'.repeat(65)}` })
  expect(() => scan(new ETHSignature(Buffer.alloc(32)))).toThrow('holds no signature')
  expect(() => scan(device.hdKey())).toThrow('“crypto-hdkey”, which is not an Ethereum signature')
  const read = ur.frameReader(signatureCode)
  expect(() => read(ur.framesOf(write(text('0x01')), 200).next())).toThrow('the request, and not its signature')
})
