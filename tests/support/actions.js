import { hashStruct, hashTypedData } from 'viem'

// Hashes as an outside requester would, from the protocol's text and not from the wallet's code.

export const struct = (members) =>
  members.split(/,\s*/).map((member) => ({ type: member.split(' ')[0], name: member.split(' ')[1] }))

export const types = {
  Action: struct(`string intent_id, string requester, uint256 chain_id, address account, uint64 nonce, Call[] calls,
    uint256 max_fee_per_gas, uint256 max_priority_fee_per_gas, Send[] send_max, Receive[] receive_min,
    Grant[] grant_max, string quote_id, uint16 slippage_bps, uint64 state_block, bytes32 state_block_hash,
    string policy_version, bytes32 simulation_hash, uint64 expires_at`),
  Call: struct('address target, uint256 value, string method, bytes calldata, uint64 gas_limit'),
  Send: struct('string asset, uint256 amount'),
  Receive: struct('string asset, uint256 amount, address recipient'),
  Grant: struct('string asset, address spender, uint256 amount'),
}

export function hashOf(action) {
  const domain = { name: 'Countersign', version: '1', chainId: action.chain_id }
  return hashTypedData({ domain, types, primaryType: 'Action', message: action })
}

const simulationTypes = {
  Simulation: struct('Step[] steps'),
  Step: struct('Movement[] movements, Grant[] grants'),
  Movement: struct('string asset, address holder, int256 change'),
  Grant: types.Grant,
}

export const hashOfSteps = (steps) => hashStruct({ types: simulationTypes, primaryType: 'Simulation', data: { steps } })

/** A bound action with some fields changed, and a hash that is true of the result. */
export function rehash({ action }, changes = {}) {
  const changed = { ...action, ...changes }
  return { action: changed, review_hash: hashOf(changed) }
}

export const withCall = ({ action }, changes, index = 0) => ({
  calls: action.calls.with(index, { ...action.calls[index], ...changes }),
})

export const secondsFromNow = (seconds) => Math.floor(Date.now() / 1000) + seconds

const expiries = [
  'EXPIRED',
  'POLICY_CHANGED',
  'STATE_STALE',
  'NONCE_CHANGED',
  'SUPERSEDED',
  'CANCELLED',
  'STATE_CHANGED',
]

/** For `rejects.toMatchObject`. */
export const refused = (reason, data) => ({
  code: -32003,
  data: { outcome: expiries.includes(reason) ? 'EXPIRE' : 'BLOCK', reason, ...data },
})
