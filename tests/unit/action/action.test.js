import { expect, test } from 'vitest'
import { actionSchema, maxFeeOf } from '../../../lib/core/action/action.ts'
import { hashAction } from '../../../lib/core/action/hash.ts'
import { toJson } from '../../../lib/core/action/json.ts'
import { parse } from '../../../lib/core/action/parse.ts'
import { planSequential } from '../../../lib/core/action/plan.ts'
import { actions } from './review-hash.json'

const [{ action, review_hash }] = actions
const read = (json) => parse(actionSchema, json, 'action')
const capitals = (hex) => `0x${hex.slice(2).toUpperCase()}`
const token = action.send_max[0].asset
const nft = token.replace('erc20', 'erc721')

/** The action with the value at a path such as `calls[0].value` replaced. */
function withValue(path, value) {
  const copy = structuredClone(action)
  const keys = path.match(/\w+/g)
  const last = keys.pop()
  keys.reduce((parent, key) => parent[key], copy)[last] = value
  return copy
}

test('the JSON form of a parsed action is the canonical one', () => {
  expect(toJson(read(action))).toEqual(action)
})

test.each([
  ['max_fee_per_gas', 3_000_000_000],
  ['max_fee_per_gas', '0xb2d05e00'],
  ['max_fee_per_gas', '0xB2D05E00'],
  ['chain_id', '31337'],
  ['chain_id', '0x7a69'],
  ['nonce', '0x0'],
  ['slippage_bps', '50'],
  ['calls[0].gas_limit', '0x493e0'],
  ['calls[0].value', 0],
  ['account', action.account.toLowerCase()],
  ['account', capitals(action.account)],
  ['receive_min[0].recipient', action.account.toLowerCase()],
  ['calls[1].calldata', capitals(action.calls[1].calldata)],
  ['state_block_hash', capitals(action.state_block_hash)],
])('form %#, of %s, gives the same hash', (path, value) => {
  expect(hashAction(read(withValue(path, value)))).toBe(review_hash)
})

test('the order of keys does not matter', () => {
  expect(hashAction(read(Object.fromEntries(Object.entries(action).reverse())))).toBe(review_hash)
})

const notWhole = [1.5, '1.5', -1, '-1', 2 ** 53, '1e3', '1,000', ' 1', '', '0x', '0b11', null, true, ['1']]

test.each([
  ...notWhole.map((value) => ['calls[1].value', value, 'must be a whole number']),
  ['send_max[0].amount', `${2n ** 256n}`, 'must be at most'],
  ['nonce', `${2n ** 53n}`, 'must be at most 9007199254740991'],
  ['slippage_bps', 65536, 'must be at most 65535'],
  ['chain_id', 0, 'must be above 0'],
  ['account', action.account.replace('f39F', 'F39F'), 'has a wrong checksum'],
  ['account', action.account.slice(2), 'must be an address'],
  ['grant_max[0].spender', 'router.eth', 'must be an address'],
  ['calls[0].calldata', '0x095ea7b', 'must have an even number of hex digits'],
  ['calls[0].calldata', '095ea7b3', 'must be hex that starts with 0x'],
  ['calls[0].calldata', `0x${'00'.repeat(128 * 1024 + 1)}`, 'must be at most 128 KiB'],
  ['calls[0].method', 'approve\ud800', 'must be well-formed Unicode'],
  ['calls[0].gas_limit', undefined, 'is missing'],
  ['calls[0]', { ...action.calls[0], data: '0x' }, 'has the unknown key "data"'],
  ['calls', [], 'must be a list of 1 to 64 items'],
  ['calls', Array(65).fill(action.calls[0]), 'must be a list of 1 to 64 items'],
  ['simulation_hash', '0x00', 'must be 32 bytes'],
  ['intent_id', '', 'must be 1 to 128'],
  ['intent_id', 'swap-1\n', 'must be 1 to 128'],
  ['intent_id', 'a'.repeat(129), 'must be 1 to 128'],
  ['quote_id', 'quote 1', 'must be empty, or up to 128'],
  ['send_max[0].asset', 'USDC', 'must be native, or'],
  ['send_max[0].asset', `erc20:${action.calls[0].target}`, 'must be native, or'],
  ...[`${token}/1`, `${nft}/01`, `${nft}/0x1`, `${nft}/${2n ** 256n}`, `${nft}/one`, `${nft}/1.5`].map((asset) => [
    'send_max[0].asset',
    asset,
    'must be native, or',
  ]),
  ['send_max[0].asset', token.replace('erc20', 'permit2'), 'can be permit2: only in grant_max'],
  ['grant_max[0].asset', 'native', 'cannot be native'],
  ['send_max[1]', { asset: token, amount: '1' }, 'is a duplicate bound'],
  ['receive_min[1]', { ...action.receive_min[0], recipient: action.account.toLowerCase() }, 'is a duplicate bound'],
  ['grant_max[1]', { ...action.grant_max[0], amount: '1' }, 'is a duplicate bound'],
])('bad form %# is refused, naming %s', (path, value, cause) => {
  const message = expect.stringContaining(`action.${path}: ${cause}`)
  expect(() => read(withValue(path, value))).toThrow(expect.objectContaining({ code: -32602, message }))
})

test.each(Object.keys(action))('an action without %s is refused', (key) => {
  const { [key]: _, ...rest } = action
  expect(() => read(rest)).toThrow(`action.${key}: is missing`)
})

test('a misspelt key is named, rather than the one that it stands for', () => {
  const { chain_id, ...rest } = action
  expect(() => read({ ...rest, chainId: chain_id })).toThrow('action: has the unknown key "chainId"')
})

test('transactions take consecutive nonces, and are legacy only where there is no base fee', () => {
  const parsed = read(withValue('nonce', 5))
  const common = parsed.calls.map(({ target, calldata }, index) => ({
    chainId: 31337,
    nonce: 5 + index,
    to: target,
    value: 0n,
    data: calldata,
    gas: 300_000n,
  }))
  const fees = { type: 'eip1559', maxFeePerGas: 3_000_000_000n, maxPriorityFeePerGas: 1_000_000_000n }
  expect(planSequential(parsed, { baseFee: 0n }).transactions).toEqual(common.map((each) => ({ ...each, ...fees })))
  expect(planSequential(parsed, { baseFee: undefined }).transactions).toEqual(
    common.map((each) => ({ ...each, type: 'legacy', gasPrice: 3_000_000_000n })),
  )
  expect(maxFeeOf(parsed)).toBe(600_000n * 3_000_000_000n)
})
