import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { TypedDataEncoder } from 'ethers'
import { keccak256, maxUint256 } from 'viem'
import { expect, test } from 'vitest'
import { countersign } from '../../support/command.js'
import { account, bob, encode, nft } from '../decode/support.js'

const mainnetUsdc = '0xA0b86991c6218b36c1d19D4a2e9Eb0cE3606eB48'
const data = encode('transfer(address,uint256)', [bob, 1_234_500_000n])
const transfer = { chainId: 1, to: mainnetUsdc, data }
const unknown = { ...transfer, data: '0x12345678' }

const members = (list) => Object.entries(list).map(([name, type]) => ({ name, type }))
const permit = {
  types: {
    Permit: members({ owner: 'address', spender: 'address', value: 'uint256', nonce: 'uint256', deadline: 'uint256' }),
  },
  primaryType: 'Permit',
  domain: { name: 'USD Coin', version: '2', chainId: 1, verifyingContract: mainnetUsdc },
  message: { owner: account, spender: bob, value: '9007199254740993', nonce: 0, deadline: 1_800_000_000 },
}
const note = (message) => ({
  types: { Note: Object.keys(message).map((name) => ({ name, type: 'string' })) },
  primaryType: 'Note',
  domain: { name: 'Notes' },
  message,
})

const explainText = (text, ...flags) => countersign(['explain', '-', ...flags], text)
const explain = (value, ...flags) => explainText(JSON.stringify(value), ...flags)

function explained(value, status = 0) {
  const outcome = explain(value, '--json')
  expect(outcome).toMatchObject({ status, stderr: '' })
  return JSON.parse(outcome.stdout)
}

test('explains a call, with the symbol and decimals of a listed token', () => {
  expect(explained(transfer)).toEqual({
    intent: 'Send',
    target: mainnetUsdc,
    method: 'transfer(address,uint256)',
    fields: [
      { label: 'Amount', value: '1,234.5 USDC' },
      { label: 'Recipient', value: bob },
    ],
    unexplained: [],
    warnings: [],
    source: 'Built-in ERC-20 decoder',
    digest: keccak256(data),
  })
})

test('prints text by default, with trailing bytes apart', () => {
  const stdout = `Send
  Amount: 1,234.5 USDC
  Recipient: ${bob}
Unexplained
  Trailing bytes: 0xc0ffee
Target: ${mainnetUsdc}
Method: transfer(address,uint256)
Source: Built-in ERC-20 decoder
Digest: ${keccak256(`${data}c0ffee`)}
`
  expect(explain({ ...transfer, data: `${data}c0ffee` })).toEqual({ status: 0, stdout, stderr: '' })
})

test('claims no unit and no standard that it cannot know offline', () => {
  const approve = (to, amount) => ({ chainId: 1, to, data: encode('approve(address,uint256)', [bob, amount]) })
  const pay = (chainId) => ({ chainId, to: bob, value: '0xde0b6b3a7640000' })
  const results = explained([
    { ...transfer, chainId: 10 },
    approve(mainnetUsdc, maxUint256),
    approve(nft, 0n),
    ...[1, 137, 987_654_321_987].map(pay),
  ])
  expect(results.map(({ fields, warnings }) => [fields[0].value, ...warnings])).toEqual([
    [`1,234,500,000 base units (unlisted token ${mainnetUsdc})`],
    [`Unlimited USDC (${maxUint256} base units)`, `Unlimited: ${bob} could take any amount.`],
    [`0 base units (unlisted token ${nft})`, expect.stringContaining('An ERC-721 takes the same bytes')],
    ['1 ETH'],
    ['1 POL'],
    ['1,000,000,000,000,000,000 base units of the native asset'],
  ])
})

test('explains typed data, as an object or as JSON text, with the digest that ethers computes', () => {
  const [result, fromText] = explained([permit, JSON.stringify(permit)])
  expect(result).toMatchObject({
    intent: 'Authorize spending of tokens',
    warnings: [],
    digest: TypedDataEncoder.hash(permit.domain, permit.types, permit.message),
  })
  expect(result.fields).toContainEqual({ label: 'Max spending amount', value: '9007199254.740993 USDC' })
  expect(result.fields).toContainEqual({ label: 'Valid until', value: '2027-01-15 08:00:00Z' })
  expect(fromText).toEqual(result)
})

test('reads a file as people save it', () => {
  const saved = [
    { ...transfer, chainId: '0x1', to: mainnetUsdc.toLowerCase(), data: `0x${data.slice(2).toUpperCase()}` },
    { chainId: '1', to: mainnetUsdc, input: data, from: account, value: null, gas: '0x10000', nonce: 4, type: '0x2' },
    permit,
  ]
  const text = JSON.stringify(saved, null, '\t').replace('"9007199254740993"', '9007199254740993')
  const { stdout } = explainText(`\ufeff${text.replaceAll('\n', '\r\n')}\r\n\r\n`, '--json')
  expect(JSON.parse(stdout)).toEqual(explained([transfer, transfer, permit]))
})

test('a refusal is a result, and exits 1', () => {
  const message = expect.stringContaining('selector 0x12345678')
  expect(explained(unknown, 1)).toEqual({ refused: { reason: 'OPAQUE_PAYLOAD', message } })
  expect(explain(unknown)).toEqual({ status: 1, stdout: expect.stringMatching(/^Refused \(OPAQUE/), stderr: '' })
})

test('a list exits 0, with a result for each item in its place', () => {
  const cases = [
    [unknown, 'OPAQUE_PAYLOAD', 'selector'],
    [{ chainId: 1, data: '0x6080' }, 'OPAQUE_PAYLOAD', 'deploys'],
    [{ ...transfer, data: data.slice(0, -2) }, 'OPAQUE_PAYLOAD', 'canonical'],
    [{ ...transfer, authorizationList: [{}] }, 'OPAQUE_PAYLOAD', 'EIP-7702'],
    [{ ...transfer, blobVersionedHashes: [keccak256(data)] }, 'OPAQUE_PAYLOAD', 'blobs'],
    [{ ...note({ text: 'Yes' }), domain: { name: 'Countersign' } }, 'OPAQUE_PAYLOAD', 'own domain'],
    [{ ...transfer, valeu: '1' }, 'INVALID_PARAMS', 'unknown key "valeu"'],
    [{ ...transfer, value: 0.5 }, 'INVALID_PARAMS', 'call.value: must be a whole number'],
    [{ ...transfer, input: '0x' }, 'INVALID_PARAMS', 'data and input differ'],
    [{ ...transfer, to: mainnetUsdc.replace('A0', 'a0') }, 'INVALID_PARAMS', 'call.to: has a wrong checksum'],
    [{ ...transfer, to: `0x${'0'.repeat(40)}` }, 'INVALID_PARAMS', 'call.to: must not be the zero address'],
    [{ chainId: 1 }, 'INVALID_PARAMS', 'call.to: is missing'],
    [{ ...transfer, ...permit }, 'INVALID_PARAMS', 'both'],
    [{ ...permit, message: {} }, 'INVALID_PARAMS', 'message.owner: is missing'],
    [[transfer], 'INVALID_PARAMS', 'Expected a call'],
    [null, 'INVALID_PARAMS', 'Expected a call'],
  ]
  expect(explained([...cases.map(([item]) => item), transfer])).toEqual([
    ...cases.map(([, reason, cause]) => ({ refused: { reason, message: expect.stringContaining(cause) } })),
    expect.objectContaining({ intent: 'Send' }),
  ])
  expect(explained([])).toEqual([])
  expect(explain([unknown, transfer]).stdout).toMatch(/^1\. Refused .*\n\n2\. Send\n/)
})

test('foreign text cannot steer the terminal or forge a line, and JSON keeps it exactly', () => {
  const text = 'a\u001b[2J\u009b\u202e\u2028\u{e0041}\r\nDigest: 0x00'
  const { stdout } = explain(note({ text }))
  expect(stdout).toContain(String.raw`  text: a\u{1b}[2J\u{9b}\u{202e}\u{2028}\u{e0041}\u{d}\u{a}Digest: 0x00`)
  expect(stdout).toContain('Warning: Effects unknown')
  expect(stdout).toContain('Warning: Valid on any chain')
  const json = explain(note({ text }), '--json').stdout
  expect(json).toMatch(/^[\n -~]+$/)
  expect(JSON.parse(json).fields[0]).toEqual({ label: 'text', value: text })
})

test.each([
  ['a call without its chain', JSON.stringify({ to: bob }), [], 'call.chainId: is missing'],
  ['two values', '{}\n{}', [], 'standard input as JSON'],
  ['oversized input', ' '.repeat(16 * 2 ** 20 + 1), [], 'larger than 16 MiB'],
  ['--abi', JSON.stringify(transfer), ['--abi', 'out'], 'Cannot import out'],
  ['--descriptors', JSON.stringify(transfer), ['--descriptors=registry'], 'Cannot import registry'],
])('%s: exit 2, a message and no result', (_, input, flags, message) => {
  const stderr = expect.stringContaining(message)
  expect(explainText(input, '--json', ...flags)).toEqual({ status: 2, stdout: '', stderr })
})

test('--abi and --descriptors teach it what the wallet can be taught', ({ onTestFinished }) => {
  const folder = mkdtempSync(join(tmpdir(), 'countersign-explain-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const method = 'stakeForDays(uint256 lockDays)'
  const call = { chainId: 1, to: nft, data: encode(method, [30n]) }
  const explained = (...flags) => JSON.parse(explain(call, '--json', ...flags).stdout)
  writeFileSync(join(folder, 'Staking.json'), JSON.stringify([`function ${method}`]))
  const display = {
    formats: { [method]: { intent: 'Stake', fields: [{ path: 'lockDays', label: 'Days', format: 'raw' }] } },
  }
  const context = { contract: { deployments: [{ chainId: 1, address: nft }] } }
  writeFileSync(join(folder, 'calldata-Staking.json'), JSON.stringify({ context, display }))

  expect(explained()).toMatchObject({ refused: { reason: 'OPAQUE_PAYLOAD' } })
  expect(explained('--abi', join(folder, 'Staking.json'))).toMatchObject({
    intent: 'Call stakeForDays',
    fields: [{ label: 'lockDays', value: '30' }],
  })
  expect(explained('--descriptors', folder)).toMatchObject({
    intent: 'Stake',
    fields: [{ label: 'Days', value: '30' }],
  })
})
