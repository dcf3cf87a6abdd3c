import { assetSchema } from './asset.ts'
import {
  address,
  bytes32,
  calldata,
  chainId,
  hashedText,
  intentId,
  listOf,
  quoteId,
  uint16,
  uint64,
  uint256,
  uniqueLists,
} from './primitives.ts'
import { z } from './zod.ts'

export const maxCalls = 64
const maxBounds = 256

const boundList = uniqueLists(maxBounds, 'is a duplicate bound')

const movable = assetSchema.refine(
  (asset): boolean => !asset.startsWith('permit2:'),
  'can be permit2: only in grant_max',
)
const grantable = assetSchema.refine(
  (asset): boolean => asset !== 'native',
  'cannot be native, which has no allowances',
)

const send = z.strictObject({ asset: movable, amount: uint256 })
const receive = z.strictObject({ asset: movable, amount: uint256, recipient: address })
const grant = z.strictObject({ asset: grantable, spender: address, amount: uint256 })

export const callSchema = z.strictObject({
  target: address,
  value: uint256,
  method: hashedText(4096),
  calldata,
  gas_limit: uint64,
})

export const actionSchema = z.strictObject({
  intent_id: intentId,
  requester: hashedText(512),
  chain_id: chainId,
  account: address,
  nonce: uint64,
  calls: listOf(callSchema, 1, maxCalls),
  max_fee_per_gas: uint256,
  max_priority_fee_per_gas: uint256,
  send_max: boundList(send, ({ asset }) => asset),
  receive_min: boundList(receive, ({ asset, recipient }) => asset + recipient),
  grant_max: boundList(grant, ({ asset, spender }) => asset + spender),
  quote_id: quoteId,
  slippage_bps: uint16,
  state_block: uint64,
  state_block_hash: bytes32,
  policy_version: hashedText(128),
  simulation_hash: bytes32,
  expires_at: uint64,
})

export type Action = z.output<typeof actionSchema>
export type Call = z.output<typeof callSchema>
export type Send = z.output<typeof send>
export type Receive = z.output<typeof receive>
export type Grant = z.output<typeof grant>
export type Bounds = Pick<Action, 'send_max' | 'receive_min' | 'grant_max'>
export type Fees = Pick<Action, 'max_fee_per_gas' | 'max_priority_fee_per_gas'>

/** The most that the calls can cost in fees. */
export function maxFeeOf({ calls, max_fee_per_gas }: Pick<Action, 'calls' | 'max_fee_per_gas'>): bigint {
  return calls.reduce((total, { gas_limit }) => total + BigInt(gas_limit) * max_fee_per_gas, 0n)
}
