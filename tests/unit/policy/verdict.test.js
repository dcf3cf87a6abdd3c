import { expect, test } from 'vitest'
import { struct } from '../../../lib/core/action/hash.ts'
import { readMessage } from '../../../lib/core/decode/message.ts'
import { parsePersonalMessage, parseTypedData } from '../../../lib/core/decode/payload.ts'
import { rulesFor } from '../../../lib/core/policy/document.ts'
import { actionFacts, messageFacts, requireAllowed } from '../../../lib/core/policy/verdict.ts'
import { execTransaction } from '../../support/protocol-calls.js'
import { actionOf, approve, call, evidenceOf, now, step, swap, transfer, usdcAsset } from '../action/support.js'
import { account, bob, context, router, multi as safe, usdc } from '../decode/support.js'

const directory = new Map([
  [account, { source: 'account', name: 'Main' }],
  [router, { source: 'book', name: 'Router' }],
  [usdc, { source: 'token', name: 'USD Coin', token: { symbol: 'USDC', decimals: 6 } }],
])

/** The rule that denies, or 'allowed'. */
function verdict(facts, sites) {
  try {
    requireAllowed(facts, rulesFor({ version: 1, sites }, 'https://app.example'), directory)
    return 'allowed'
  } catch (error) {
    expect(error.reason).toBe('POLICY_DENIED')
    return error.rule
  }
}

async function onCalls(rules, calls, claims) {
  const evidence = await evidenceOf(...calls)
  return verdict(actionFacts(actionOf(calls, evidence, claims), evidence, now), rules)
}

const onMessage = async (rules, payload) =>
  verdict(messageFacts(await readMessage(payload, { account }, context), 300), rules)

function typed(primaryType, members, message) {
  const domain = { name: 'USD Coin', chainId: 1, verifyingContract: usdc }
  return parseTypedData({ types: { [primaryType]: struct(members) }, primaryType, domain, message }, 'v4')
}

const permit = (spender, value) =>
  typed('Permit', 'address owner,address spender,uint256 value,uint256 nonce,uint256 deadline', {
    ...{ owner: account, spender, value },
    ...{ nonce: 0, deadline: now },
  })

const unlimited = 2n ** 128n
const secretlyGranting = (spender, amount) => ({
  ...swap(),
  measured: step(swap().measured.movements, [{ asset: usdcAsset, spender, amount }]),
})

test('known_addresses_only reads the calldata, the simulation and the claims', async () => {
  const rule = 'known_addresses_only'
  const on = (...args) => onCalls({ [rule]: true }, ...args)
  expect(await on([approve(router, 1000n), swap()])).toBe('allowed')
  expect(await on([approve(bob, 0n)]), 'revoking a stranger').toBe('allowed')
  expect(await on([transfer(bob, 1n)])).toBe(rule)
  expect(await on([swap({ to: bob })])).toBe(rule)
  expect(await on([approve(bob, 1n)])).toBe(rule)
  expect(await on([{ ...swap(), target: bob }])).toBe(rule)
  expect(await on([transfer(usdc, 1n)]), 'a listed token is known as a target only').toBe(rule)
  expect(await on([secretlyGranting(bob, 1n)])).toBe(rule)
  expect(await on([swap()], { receive_min: [{ asset: usdcAsset, amount: 0n, recipient: bob }] })).toBe(rule)
  expect(await onMessage({ [rule]: true }, permit(router, 1n))).toBe('allowed')
  expect(await onMessage({ [rule]: true }, permit(bob, 1n))).toBe(rule)
  expect(await onCalls({}, [transfer(bob, 1n)])).toBe('allowed')
})

test('allow_unlimited_grants starts at 2^128, however the grant is made', async () => {
  const rule = 'allow_unlimited_grants'
  const on = (...args) => onCalls({ [rule]: false }, ...args)
  expect(await on([approve(router, unlimited - 1n)])).toBe('allowed')
  expect(await on([approve(router, unlimited)])).toBe(rule)
  expect(await on([approve(router, unlimited), approve(router, 0n)])).toBe(rule)
  expect(await on([secretlyGranting(router, unlimited)])).toBe(rule)
  expect(await on([swap()], { grant_max: [{ asset: usdcAsset, spender: router, amount: unlimited }] })).toBe(rule)
  expect(await onMessage({ [rule]: false }, permit(router, unlimited))).toBe(rule)
  expect(await onMessage({}, permit(router, unlimited))).toBe('allowed')
})

test('allow_undescribed_typed_data counts as false under known_addresses_only, and spares text', async () => {
  const rule = 'allow_undescribed_typed_data'
  const order = typed('Order', 'uint256 price', { price: 1 })
  expect(await onMessage({}, order)).toBe('allowed')
  expect(await onMessage({ [rule]: false }, order)).toBe(rule)
  expect(await onMessage({ [rule]: true, known_addresses_only: true }, order)).toBe(rule)
  expect(await onMessage({ [rule]: false }, parsePersonalMessage('Hello'))).toBe('allowed')
})

test('max_slippage_bps judges the calldata, whatever the action claims', async () => {
  const rule = 'max_slippage_bps'
  const on = (...args) => onCalls({ [rule]: 50 }, ...args)
  expect(await on([swap({ least: 995n })], { slippage_bps: 50 })).toBe('allowed')
  expect(await on([swap({ least: 994n })], { slippage_bps: 0 })).toBe(rule)
  expect(await on([swap({ least: 1000n })], { slippage_bps: 51 })).toBe('allowed')
})

test('max_trailing_bytes is for each call', async () => {
  const tagged = (bytes) => ({ ...swap(), calldata: swap().calldata + 'ab'.repeat(bytes) })
  expect(await onCalls({ max_trailing_bytes: 8 }, [tagged(8), tagged(8)])).toBe('allowed')
  expect(await onCalls({ max_trailing_bytes: 8 }, [swap(), tagged(9)])).toBe('max_trailing_bytes')
})

test('max_lifetime_seconds holds to the second', async () => {
  expect(await onCalls({}, [swap()], { expires_at: now + 600 })).toBe('allowed')
  expect(await onCalls({}, [swap()], { expires_at: now + 601 })).toBe('max_lifetime_seconds')
})

test.each([
  [0n, 'max_slippage_bps'],
  [1n, 'allowed'],
])('a transaction that has a Safe swap for at least %s: %s', async (least, expected) => {
  const calldata = execTransaction({ to: router, data: swap({ least, to: safe }).calldata })
  expect(await onCalls({}, [call(safe, calldata, step([]))])).toBe(expected)
})
