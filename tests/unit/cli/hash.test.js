import { mkdtempSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { run } from '../../../lib/cli/commands/hash.ts'
import { countersign } from '../../support/command.js'
import { actions, proposals } from '../action/review-hash.json'

const [{ action, review_hash }, other] = actions
const text = JSON.stringify(action, null, 2)
const hash = (input) => countersign(['hash', '-'], input)
const printed = (digest) => ({ status: 0, stdout: `${digest}\n`, stderr: '' })

test.each(actions)('prints the hash of "$name"', (vector) => {
  expect(hash(JSON.stringify(vector.action))).toEqual(printed(vector.review_hash))
})

test('prints the hash of a proposal, alone or beside a claimed one', () => {
  const [{ proposal, proposal_hash }] = proposals
  expect(hash(JSON.stringify(proposal))).toEqual(printed(proposal_hash))
  expect(hash(JSON.stringify({ proposal, proposal_hash: review_hash }))).toMatchObject({
    status: 1,
    stdout: `${proposal_hash}\n`,
  })
})

function saved(contents) {
  const folder = mkdtempSync(join(tmpdir(), 'countersign-'))
  onTestFinished(() => rmSync(folder, { recursive: true }))
  const file = join(folder, 'my action.json')
  writeFileSync(file, contents)
  return file
}

test('reads a file as Windows saves it', () => {
  const file = saved(`\ufeff${text.replaceAll('\n', '\r\n')}\r\n`)
  expect(countersign(['hash', file])).toEqual(printed(review_hash))
})

test('accepts a submission with its notes and its hash in capitals', () => {
  const submission = { action, review_hash: `0x${review_hash.slice(2).toUpperCase()}`, instruction: 'Swap' }
  expect(hash(JSON.stringify(submission))).toEqual(printed(review_hash))
})

test('prints the true hash, and exits 1, when the claimed one differs', () => {
  expect(hash(JSON.stringify({ action, review_hash: other.review_hash }))).toEqual({
    status: 1,
    stdout: `${review_hash}\n`,
    stderr: expect.stringContaining('HASH_MISMATCH'),
  })
})

const withFee = (json) => text.replace('"3000000000"', json)

test.each([
  ['an unsafe number', withFee('9007199254740993'), 'action.max_fee_per_gas: must be a whole number'],
  ['a fraction', text.replace(': 300000', ': 0.5'), 'action.calls[0].gas_limit: must be a whole number'],
  ['a fraction that rounds to an integer', withFee('3000000000.00000001'), 'action.max_fee_per_gas: must be a whole'],
  ['a key with two values', withFee('"1", "max_fee_per_gas": "2"'), "Duplicate key 'max_fee_per_gas'"],
  ['an unknown key', withFee('"1", "__proto__": {}'), 'action: has the unknown key "__proto__"'],
  ['a misspelt review_hash', JSON.stringify({ action, reviewHash: review_hash }), 'review_hash: is missing'],
  ['nothing', '', 'my action.json as JSON'],
  ['UTF-16', Buffer.from(`\ufeff${text}`, 'utf16le'), 'utf-8'],
  ['deep nesting', '['.repeat(500_000), 'nested too deeply'],
  ['oversized input', text.padEnd(2 ** 20 + 1), 'larger than 1 MiB'],
])('refuses %s', async (_, input, message) => {
  await expect(run([saved(input)])).rejects.toThrow(message)
})

test('names a file that it cannot open', () => {
  expect(countersign(['hash', 'absent.json'])).toEqual({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining('Cannot read absent.json'),
  })
})
