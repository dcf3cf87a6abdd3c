import { expect, test } from 'vitest'
import { diffTerms, noDiff } from '../../../lib/core/card/diff.ts'
import { actionTerms, messageTerms } from '../../../lib/core/card/terms.ts'
import { plainText } from '../../../lib/core/card/values.ts'
import { readMessage } from '../../../lib/core/decode/message.ts'
import { parsePersonalMessage, payloadDigest } from '../../../lib/core/decode/payload.ts'
import { approve, now, swap, transfer, wethAsset } from '../action/support.js'
import { account, bob, offline, router, usdc } from '../decode/support.js'
import { bound, context } from './support.js'

async function termsOf(calls, fields, display = context) {
  const { action, evidence } = await bound(calls, fields)
  return actionTerms(display, action, evidence)
}

const lines = (changes) => changes.map(({ label, before, after }) => [label, ...[before, after].map(textOf)])
const textOf = (value) => value && plainText(value)
const labels = (changes) => changes.map(({ label }) => label)
const diff = async (before, after, fields) => diffTerms(await termsOf(before), await termsOf(after, fields))

test('the same action has no diff, even when an address has been renamed', async () => {
  const directory = new Map(context.directory).set(router, { source: 'book', name: 'Exchange' })
  expect(diffTerms(await termsOf([swap()]), await termsOf([swap()], {}, { ...context, directory }))).toEqual(noDiff)
})

test('nonce, block, expiry, fees and the policy version are quiet', async () => {
  const fields = { nonce: 1, state_block: 8, expires_at: now + 400, max_fee_per_gas: 3n, max_priority_fee_per_gas: 1n }
  const { changes, quiet } = await diff([swap()], [swap()], { ...fields, policy_version: '2-00000000' })
  expect(changes).toEqual([])
  expect(labels(quiet)).toEqual(['Policy version', 'Expiry', 'Nonce', 'Block', 'Tip', 'Network fee'])
})

test('another recipient is shown once, in full, and marked as a stranger', async () => {
  const { changes } = await diff([swap()], [swap({ to: bob })])
  const recipients = changes.filter(({ label }) => label === 'Recipient')
  expect(lines(recipients)).toEqual([['Recipient', `Main ${account}`, bob]])
  expect(recipients[0].remarks).toEqual([{ text: 'first time in Countersign', tone: 'caution' }])
})

test('a payment that was of nothing is not said to have had no limit', async () => {
  const { changes } = await diff([transfer(bob, 0n)], [transfer(bob, 5_000_000n)])
  expect(lines(changes)).toContainEqual(['Send at most', 'nothing sent', '5 USDC'])
})

test("a bound that is tighter than the call's own limit is told apart from it", async () => {
  const tightened = (least, amount) =>
    termsOf([swap({ least })], { receive_min: [{ asset: wethAsset, amount, recipient: account }] })
  const { changes } = diffTerms(await tightened(1n, 995n), await tightened(2n, 900n))
  expect(labels(changes).slice(0, 2)).toEqual(['Receive at least', 'Receive at least, as the call asks'])
})

test('a difference of one base unit shows', async () => {
  const { changes } = await diff([approve(router, 1_000_000_000n)], [approve(router, 1_000_000_001n)])
  expect(lines(changes)).toEqual([['Allow', '1,000 USDC', '1,000.000001 USDC']])
})

test('an unlimited allowance that is lowered is one change, in a word', async () => {
  const { changes } = await diff([approve(router, 2n ** 256n - 1n)], [approve(router, 5_000_000n)])
  expect(lines(changes)).toEqual([['Allow', 'Unlimited USDC', '5 USDC']])
})

test('two unlimited amounts are told apart', async () => {
  const { changes } = await diff([approve(router, 2n ** 128n)], [approve(router, 2n ** 255n)])
  expect(lines(changes).some(([, before, after]) => before !== after)).toBe(true)
})

test.each([
  ['Chain', [swap()], { chain_id: 10 }],
  ['Account', [swap()], { account: bob }],
  ['Quote', [swap()], { quote_id: 'other' }],
  ['Widest gap to a bound', [swap()], { slippage_bps: 51 }],
  ['Target', [{ ...swap(), target: usdc }]],
  ['Method', [transfer(bob, 1000n)]],
  ['Deadline', [swap({ deadline: 1n })]],
  ['Trailing bytes', [{ ...swap(), calldata: `${swap().calldata}01` }]],
  ['Send at most', [swap({ amountIn: 1001n })]],
  ['Receive at least', [swap({ least: 1n })]],
  ['Expected to receive', [swap({ out: 1010n })]],
  ['Spender', [swap(), approve(bob, 1n)]],
  ['Call 2: Method', [swap(), approve(bob, 0n)]],
  ['Simulation hash', [swap()], { simulation_hash: `0x${'ff'.repeat(32)}` }],
])('a change of %s is highlighted, whichever card came first', async (label, calls, fields) => {
  const [one, other] = [await termsOf([swap()]), await termsOf(calls, fields)]
  expect(labels(diffTerms(one, other).changes)).toContain(label)
  expect(labels(diffTerms(other, one).changes)).toContain(label)
})

test('a changed message shows its text, not its digest', async () => {
  async function terms(text) {
    const payload = parsePersonalMessage(text)
    const message = { chain_id: 1, account, policy_version: '1', expires_at: now, digest: payloadDigest(payload) }
    return messageTerms(context, message, await readMessage(payload, {}, offline))
  }
  expect(lines(diffTerms(await terms('Yes'), await terms('No')).changes)).toEqual([['Message', 'Yes', 'No']])
})
