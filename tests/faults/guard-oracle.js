import assert from 'node:assert/strict'
import { decodeFunctionData, parseAbi, zeroAddress } from 'viem'

// Reads a guarded or delegating transaction from its bytes, with none of the wallet's code.

const [delegate, timeEnforcer, tokenEnforcer, nativeEnforcer] = [
  '0x4cd241e8d1510e30b2076397afc7508ae59c66c9',
  '0x1046bb45c8d673d4ea75321280db34899413c069',
  '0xcdf6ab796408598cea671d79506d7d48e97a5437',
  '0xbd7b277507723490cd50b12eaafe87c616be6880',
]

const abi = parseAbi([
  'function executeBatch((address target, uint256 value, bytes data)[])',
  'function beforeHook(bytes, bytes, bytes32, bytes, bytes32, address, address)',
  'function afterHook(bytes, bytes, bytes32, bytes, bytes32, address, address)',
])

function hookOf({ target, value, data }, name) {
  const { functionName, args } = decodeFunctionData({ abi, data })
  assert.deepEqual([functionName, value], [name, 0n], 'a step around the calls is not a check')
  return { enforcer: target.toLowerCase(), terms: args[0], key: args[4] }
}

/** The least change that a check allows, by "asset holder". */
function floorOf({ enforcer, terms }) {
  assert([tokenEnforcer, nativeEnforcer].includes(enforcer), 'a check goes to an unknown contract')
  const asset = enforcer === tokenEnforcer ? `erc20:0x${terms.slice(4, 44)}` : 'native'
  const amount = BigInt(`0x${terms.slice(-64)}`)
  return [`${asset} 0x${terms.slice(-104, -64)}`, terms.startsWith('0x01') ? -amount : amount]
}

export const isGuardedBatch = ({ to, data = '0x' }, { account }) => to === account.toLowerCase() && data !== '0x'

/** Checks that the calldata is the action's calls between checks of its expiry and bounds, and gives those checks. */
export function checkBatch(data, bound, { clock_offset }) {
  const [time, ...steps] = decodeFunctionData({ abi, data }).args[0]
  const expiry = hookOf(time, 'beforeHook')
  assert.deepEqual([expiry.enforcer, Number(expiry.terms)], [timeEnforcer, bound.expires_at + clock_offset])
  const count = (steps.length - bound.calls.length) / 2
  assert.deepEqual(
    steps.slice(count, steps.length - count).map(({ target, value, data }) => [target, String(value), data]),
    bound.calls.map(({ target, value, calldata }) => [target, value, calldata]),
    'the guarded calls are not those that were approved',
  )
  const before = steps.slice(0, count).map((step) => hookOf(step, 'beforeHook'))
  const after = steps.slice(steps.length - count).map((step) => hookOf(step, 'afterHook'))
  assert.deepEqual(after, before, 'a check is opened and not closed')
  const floors = new Map(before.map(floorOf))
  const bounds = [
    ...bound.send_max.map(({ asset, amount }) => [asset, bound.account, -BigInt(amount)]),
    ...bound.receive_min.map(({ asset, amount, recipient }) => [asset, recipient, BigInt(amount)]),
  ]
  // A call's own value already fixes what it pays of the native asset.
  for (const [asset, holder, least] of bounds.filter(([asset]) => asset !== 'native'))
    assert(floors.get(`${asset} ${holder.toLowerCase()}`) >= least, `the bound on ${asset} is not checked`)
  return floors
}

export function checkAuthorizations({ authorizationList = [] }, bound, guard) {
  const signed = authorizationList.map(({ address, chainId, nonce }) => [address.toLowerCase(), chainId, nonce])
  const approved = guard?.delegate ? [[guard.delegate.toLowerCase(), bound.chain_id, bound.nonce + 1]] : []
  assert.deepEqual(signed, approved, 'the authorisation is not the one that was approved')
  for (const [address] of signed)
    assert(bound.requester === 'owner' && [delegate, zeroAddress].includes(address), 'a forbidden delegation')
}
